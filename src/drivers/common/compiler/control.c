/* Control flow. A branch on which the lanes agree stays a branch. Any other runs both sides under
 * masks, and skips a side that no lane takes.
 *
 * Control flow that holds a barrier runs once for the whole group. Between such places lie the
 * stretches, each a loop over the chunks. The same rules hold at both levels: outside a stretch, a
 * mask is one vector with a word for each piece of the group. So work-items that leave early, or
 * that disagree around a barrier, behave as they would in one very wide vector. */
#include "drivers/common/compiler/translator_private.h"

/* A side with no more arithmetic than this costs less than a mispredicted branch around it. */
#define MAX_UNGUARDED 8
/* Instructions of a loop that gets a second copy. */
#define MAX_COPIED_LOOP 200

struct loop {
   LLVMBasicBlockRef exit;
   enum tf_level
      agreement;           /* A jump is real if work-items differ no more than this in taking it. */
   struct tf_slot running; /* The lanes that have not left, if any can alone. */
   unsigned masked_jumps;  /* So far. */
   bool lanes_leave;
};

struct tf_flow {
   struct set *group_nodes;
   struct tf_cuts *cuts;
   struct loop *loop;
   /* The open stretch. */
   struct tf_value group_mask;
   LLVMBasicBlockRef head, next;
};

static void emit_list(struct tf_translator *t, struct exec_list *list,
                      LLVMBasicBlockRef when_empty);

static bool
is_control_barrier(const nir_instr *instr)
{
   return instr->type == nir_instr_type_intrinsic &&
          nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_barrier &&
          nir_intrinsic_execution_scope(nir_instr_as_intrinsic(instr)) >= SCOPE_WORKGROUP;
}

static struct set *
find_group_nodes(void *mem_ctx, nir_function_impl *impl)
{
   struct set *nodes = _mesa_pointer_set_create(mem_ctx);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         for (nir_cf_node *node = block->cf_node.parent; node && is_control_barrier(instr);
              node = node->parent)
            _mesa_set_add(nodes, node);
      }
   }
   /* So are the branches around a jump out of such a loop. */
   nir_foreach_block(block, impl) {
      nir_cf_node *loop = &block->cf_node;
      while (loop && loop->type != nir_cf_node_loop)
         loop = loop->parent;
      if (!nir_block_ends_in_jump(block) || !loop || !_mesa_set_search(nodes, loop))
         continue;
      for (nir_cf_node *node = block->cf_node.parent; node != loop; node = node->parent)
         _mesa_set_add(nodes, node);
   }
   return nodes;
}

static struct tf_value
combine(struct tf_translator *t, LLVMOpcode opcode, struct tf_value a, struct tf_value b)
{
   for (unsigned i = 0; b.count && i < a.count; i++)
      a.parts[i] = LLVMBuildBinOp(t->builder, opcode, a.parts[i], b.parts[i], "");
   return a.count ? a : b;
}

static struct tf_value
invert(struct tf_translator *t, struct tf_value mask)
{
   for (unsigned i = 0; i < mask.count; i++)
      mask.parts[i] = LLVMBuildNot(t->builder, mask.parts[i], "");
   return mask;
}

static LLVMTypeRef
piece_mask_type(struct tf_translator *t)
{
   return LLVMVectorType(tf_int_type(t, 1), t->lanes->width);
}

static LLVMTypeRef
group_mask_type(struct tf_translator *t)
{
   return LLVMVectorType(tf_int_type(t, TF_MAX_WIDTH), tf_chunk_count(t->lanes) * t->lanes->pieces);
}

static LLVMValueRef
word_address(struct tf_translator *t, LLVMValueRef group_mask, unsigned piece)
{
   LLVMValueRef first = LLVMBuildMul(t->builder, t->chunk, tf_int(t, 32, t->lanes->pieces), "");
   LLVMValueRef index = LLVMBuildAdd(t->builder, first, tf_int(t, 32, piece), "");
   return LLVMBuildGEP2(t->builder, tf_int_type(t, TF_MAX_WIDTH), group_mask, &index, 1, "");
}

static struct tf_value
present_lanes(struct tf_translator *t)
{
   return t->backend->present_lanes ? t->backend->present_lanes(t) : (struct tf_value){0};
}

static void
open_stretch(struct tf_translator *t)
{
   struct tf_flow *flow = t->flow;
   if (t->chunk)
      return;
   flow->group_mask = t->mask;
   LLVMValueRef words = t->mask.count ? tf_variable(t, group_mask_type(t)) : NULL;
   if (words)
      LLVMBuildStore(t->builder, t->mask.parts[0], words);
   LLVMBasicBlockRef before = LLVMGetInsertBlock(t->builder);
   flow->head = tf_new_block(t);
   flow->next = tf_new_block(t);
   tf_enter_block(t, flow->head);
   t->chunk = LLVMBuildPhi(t->builder, tf_int_type(t, 32), "chunk");
   LLVMAddIncoming(t->chunk, (LLVMValueRef[]){tf_int(t, 32, 0)}, &before, 1);
   tf_scope_open(t);

   t->mask = words ? (struct tf_value){t->lanes->pieces} : present_lanes(t);
   for (unsigned i = 0; words && i < t->mask.count; i++) {
      LLVMValueRef word =
         LLVMBuildLoad2(t->builder, tf_int_type(t, TF_MAX_WIDTH), word_address(t, words, i), "");
      t->mask.parts[i] = LLVMBuildBitCast(t->builder, tf_resize(t, word, t->lanes->width, false),
                                          piece_mask_type(t), "");
   }
   if (t->mask.count)
      tf_go_on_if(t, tf_any(t, t->mask), flow->next);
}

static void
close_stretch(struct tf_translator *t)
{
   struct tf_flow *flow = t->flow;
   if (!t->chunk)
      return;
   tf_scope_close(t);
   tf_enter_block(t, flow->next);
   LLVMValueRef next = LLVMBuildNUWAdd(t->builder, t->chunk, tf_int(t, 32, 1), "");
   LLVMAddIncoming(t->chunk, &next, &flow->next, 1);
   tf_go_on_if(
      t, LLVMBuildICmp(t->builder, LLVMIntEQ, next, tf_int(t, 32, tf_chunk_count(t->lanes)), ""),
      flow->head);
   t->chunk = NULL;
   t->mask = flow->group_mask;
}

/* The active lanes for which the condition has the value; all of them if there is no condition. */
static struct tf_value
lanes_where(struct tf_translator *t, nir_def *condition, bool value)
{
   LLVMValueRef words = t->chunk ? NULL : tf_variable(t, group_mask_type(t));
   if (words) {
      LLVMBuildStore(t->builder, LLVMConstNull(group_mask_type(t)), words);
      open_stretch(t);
   }
   struct tf_value mask = {t->lanes->pieces};
   for (unsigned i = 0; i < mask.count; i++)
      mask.parts[i] = condition ? tf_vector(t, nir_get_scalar(condition, 0), i)
                                : LLVMConstAllOnes(piece_mask_type(t));
   mask = combine(t, LLVMAnd, value ? mask : invert(t, mask), t->mask);
   if (!words)
      return mask;
   for (unsigned i = 0; i < mask.count; i++) {
      LLVMValueRef bits =
         LLVMBuildBitCast(t->builder, mask.parts[i], tf_int_type(t, t->lanes->width), "");
      LLVMBuildStore(t->builder, tf_resize(t, bits, TF_MAX_WIDTH, false),
                     word_address(t, words, i));
   }
   close_stretch(t);
   return tf_single(tf_read_variable(t, words));
}

static bool
is_group_node(struct tf_translator *t, const nir_cf_node *node)
{
   return t->flow->group_nodes &&
          (node->type == nir_cf_node_function || _mesa_set_search(t->flow->group_nodes, node));
}

static bool
is_cheap(struct exec_list *list)
{
   if (!exec_list_is_singular(list))
      return false;
   unsigned cost = 0;
   nir_foreach_instr(
      instr, nir_cf_node_as_block(exec_node_data(nir_cf_node, exec_list_get_head(list), node))) {
      if (instr->type == nir_instr_type_alu)
         cost++;
      else if (instr->type != nir_instr_type_load_const && instr->type != nir_instr_type_jump &&
               instr->type != nir_instr_type_undef)
         return false;
   }
   return cost <= MAX_UNGUARDED;
}

static void
emit_side(struct tf_translator *t, struct exec_list *list, LLVMBasicBlockRef end)
{
   emit_list(t, list, end);
   tf_enter_block(t, end);
}

static bool
ends_count(nir_if *branch)
{
   const nir_alu_instr *test = nir_def_as_alu_or_null(branch->condition.ssa);
   return test && nir_alu_instr_is_comparison(test) && nir_src_bit_size(test->src[0].src) >= 32 &&
          nir_alu_type_get_base_type(nir_op_infos[test->op].input_types[0]) != nir_type_float &&
          (nir_block_ends_in_break(nir_if_last_then_block(branch)) ||
           nir_block_ends_in_break(nir_if_last_else_block(branch)));
}

/* NIR computes both sides of && and ||, and LLVM lets an overflow in either spoil the result. But
 * `freeze` hides a loop's length, and a lone work-item's comparison has no such side. */
static LLVMValueRef
frozen_condition(struct tf_translator *t, nir_if *branch)
{
   LLVMValueRef condition = tf_scalar(t, nir_get_scalar(branch->condition.ssa, 0), 0);
   LLVMValueRef frozen = t->backend->freeze ? t->backend->freeze(t, branch, condition) : NULL;
   if (frozen)
      return frozen;
   return tf_lane_count(t->lanes) == 1 && ends_count(branch)
             ? condition
             : LLVMBuildFreeze(t->builder, condition, "");
}

static void
emit_if(struct tf_translator *t, nir_if *branch)
{
   struct exec_list *sides[] = {&branch->then_list, &branch->else_list};
   nir_scalar condition = nir_get_scalar(branch->condition.ssa, 0);
   tf_phis_create(t, nir_cf_node_cf_tree_next(&branch->cf_node), !t->chunk);
   struct tf_value outer = t->mask;

   if (tf_shape_of(t->shapes, condition)->level <= (t->chunk ? TF_CHUNK : TF_GROUP)) {
      LLVMBasicBlockRef otherwise = tf_new_block(t), end = tf_new_block(t);
      tf_go_on_if(t, frozen_condition(t, branch), otherwise);
      emit_side(t, sides[0], end);
      LLVMPositionBuilderAtEnd(t->builder, otherwise);
      t->mask = outer;
      emit_side(t, sides[1], end);
   } else {
      struct tf_value masks[2];
      for (unsigned i = 0; i < 2; i++)
         masks[i] = lanes_where(t, condition.def, i == 0);
      t->mask_depth++;
      t->max_mask_depth = MAX2(t->max_mask_depth, t->mask_depth);
      /* A rare side comes last, so that skipping it also skips the blends of its phis. */
      bool is_rare = tf_is_rare_branch(&branch->cf_node);
      for (unsigned step = 0; step < 2; step++) {
         unsigned i = step ^ is_rare;
         LLVMBasicBlockRef end = tf_new_block(t);
         t->mask = masks[i];
         if (is_rare && i == 0)
            tf_go_on_if(t, tf_call(t, "llvm.expect", tf_any(t, t->mask), tf_int(t, 1, false)), end);
         else if (!t->chunk || !is_cheap(sides[i]))
            tf_go_on_if(t, tf_any(t, t->mask), end);
         emit_side(t, sides[i], end);
      }
      t->mask_depth--;
   }
   t->mask = outer;
}

/* An innermost loop of modest size, with a load that a mask makes dearer. */
static bool
gains_from_no_mask(struct tf_translator *t, nir_loop *loop)
{
   unsigned size = 0;
   bool loads = false;
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      if (nir_block_get_following_loop(block))
         return false;
      nir_foreach_instr(instr, block) {
         size += instr->type != nir_instr_type_load_const;
         loads |= instr->type == nir_instr_type_intrinsic &&
                  nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_ssbo &&
                  tf_shape_of(t->shapes, nir_get_scalar(nir_instr_def(instr), 0))->level > TF_CHUNK;
      }
   }
   return loads && size <= MAX_COPIED_LOOP;
}

static void
emit_iterations(struct tf_translator *t, nir_loop *nir, struct loop *loop)
{
   struct loop *outer_loop = t->flow->loop;
   LLVMBasicBlockRef head = tf_new_block(t);
   tf_enter_block(t, head);
   if (loop->lanes_leave)
      t->mask = tf_slot_load(t, &loop->running);
   t->flow->loop = loop;
   emit_list(t, &nir->body, loop->exit);
   t->flow->loop = outer_loop;
   LLVMBuildBr(t->builder, head);
}

static void
emit_loop(struct tf_translator *t, nir_loop *nir)
{
   nir_block *after = nir_cf_node_cf_tree_next(&nir->cf_node);
   struct loop loop = {tf_new_block(t), t->chunk ? TF_CHUNK : TF_GROUP};
   loop.lanes_leave = t->shapes->merge_levels[after->index] > loop.agreement;
   tf_phis_create(t, after, !t->chunk);
   struct tf_value outer = t->mask;
   if (loop.lanes_leave) {
      struct tf_value all = lanes_where(t, NULL, true);
      loop.running = tf_slot_create(t, LLVMTypeOf(all.parts[0]), all.count, false);
      tf_slot_store(t, &loop.running, all);
   } else if (t->chunk && outer.count && !t->is_terse && gains_from_no_mask(t, nir)) {
      /* Most masks come from a test of bounds, which all lanes pass but at the range's edge. */
      LLVMBasicBlockRef masked = tf_new_block(t);
      tf_go_on_if(t, tf_call(t, "llvm.expect", tf_all(t, outer), tf_int(t, 1, true)), masked);
      t->mask = (struct tf_value){0};
      emit_iterations(t, nir, &loop);
      LLVMPositionBuilderAtEnd(t->builder, masked);
      t->mask = outer;
   }
   emit_iterations(t, nir, &loop);
   LLVMMoveBasicBlockAfter(loop.exit, LLVMGetInsertBlock(t->builder));
   LLVMPositionBuilderAtEnd(t->builder, loop.exit);
   t->mask = outer;
}

/* NIR has no other jump left: a `continue` needs a construct that spirv_to_nir lowers. */
static void
emit_break(struct tf_translator *t, nir_block *block)
{
   struct loop *loop = t->flow->loop;
   if (t->shapes->reach_levels[block->index] <= loop->agreement) {
      LLVMBuildBr(t->builder, loop->exit);
      LLVMPositionBuilderAtEnd(t->builder, tf_new_block(t));
      return;
   }
   tf_slot_store(t, &loop->running,
                 combine(t, LLVMAnd, tf_slot_load(t, &loop->running), invert(t, t->mask)));
   loop->masked_jumps++;
}

static bool
needs_chunk(struct tf_translator *t, nir_instr *instr)
{
   nir_def *def = nir_instr_def(instr);
   for (unsigned i = 0; def && i < def->num_components; i++) {
      if (tf_shape_of(t->shapes, nir_get_scalar(def, i))->level != TF_GROUP)
         return true;
   }
   return !def;
}

bool
tf_emits_nothing(nir_instr *instr)
{
   if (instr->type == nir_instr_type_alu)
      return nir_op_is_vec_or_mov(nir_instr_as_alu(instr)->op);
   return instr->type == nir_instr_type_phi || instr->type == nir_instr_type_load_const ||
          instr->type == nir_instr_type_undef || instr->type == nir_instr_type_jump;
}

static void
emit_block(struct tf_translator *t, nir_block *block)
{
   bool spans_chunks = is_group_node(t, block->cf_node.parent);
   tf_phis_read(t, block);
   tf_cut_if_due(t, t->flow->cuts, block, block->start_ip);
   nir_foreach_instr(instr, block) {
      if (tf_emits_nothing(instr) || (!t->chunk && tf_is_recomputed(t, instr)))
         continue;
      if (spans_chunks && is_control_barrier(instr)) {
         close_stretch(t);
         continue;
      }
      tf_cut_if_due(t, t->flow->cuts, block, instr->index);
      if (!t->chunk && needs_chunk(t, instr))
         open_stretch(t);
      tf_emit_instr(t, instr);
   }

   nir_cf_node *next = nir_cf_node_next(&block->cf_node);
   if (next && !is_group_node(t, next))
      open_stretch(t);
   if (next && next->type == nir_cf_node_loop)
      tf_phis_create(t, block->successors[0], is_group_node(t, next));
   if (!block->successors[1] && block->successors[0]) {
      if (tf_phis_need_chunk(t, block))
         open_stretch(t);
      tf_phis_write(t, block);
   }
   if (next ? is_group_node(t, next) : spans_chunks)
      close_stretch(t);
   if (nir_block_ends_in_jump(block))
      emit_break(t, block);
}

/* Branches to when_empty if jumps leave no lane for the rest of the list. */
static void
emit_list(struct tf_translator *t, struct exec_list *list, LLVMBasicBlockRef when_empty)
{
   struct loop *loop = t->flow->loop;
   tf_scope_open(t);
   foreach_list_typed(nir_cf_node, node, node, list) {
      unsigned jumps_before = loop ? loop->masked_jumps : 0;
      if (node->type == nir_cf_node_block) {
         emit_block(t, nir_cf_node_as_block(node));
      } else if (node->type == nir_cf_node_loop) {
         emit_loop(t, nir_cf_node_as_loop(node));
      } else {
         emit_if(t, nir_cf_node_as_if(node));
         if (loop && loop->masked_jumps != jumps_before) {
            struct tf_value running = tf_slot_load(t, &loop->running);
            t->mask = node->parent->type == nir_cf_node_loop
                         ? running
                         : combine(t, LLVMAnd, running, t->mask);
            tf_go_on_if(t, tf_any(t, t->mask), when_empty);
         }
      }
   }
   tf_scope_close(t);
}

void
tf_emit_body(struct tf_translator *t)
{
   nir_function_impl *impl = t->shapes->impl;
   struct tf_flow flow = {0};
   t->flow = &flow;
   t->records = rzalloc_array(NULL, struct tf_record, t->shapes->count);
   t->bounds = _mesa_pointer_hash_table_create(t->records);
   flow.cuts = tf_cuts_plan(t, nir_index_instrs(impl));
   if (!t->chunk && tf_chunk_count(t->lanes) > 1) {
      flow.group_nodes = find_group_nodes(t->records, impl);
   } else if (!t->chunk) {
      t->chunk = tf_int(t, 32, 0);
      t->mask = present_lanes(t);
   }
   emit_list(t, &impl->body, NULL);
   ralloc_free(t->records);
   t->flow = NULL;
}
