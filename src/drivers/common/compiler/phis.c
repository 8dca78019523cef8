/* A phi is a slot that each incoming edge writes, under the mask where lanes take different edges.
 * LLVM turns the slots that are variables back into its own phis. */
#include "drivers/common/compiler/translator_private.h"
#include "util/u_dynarray.h"

/* How far to look through phis and choices for arithmetic that shows a value's type. */
#define TYPE_SEARCH_DEPTH 3

static bool
holds_float(nir_def *def, unsigned depth)
{
   nir_alu_instr *alu = nir_def_as_alu_or_null(def);
   if (alu && alu->op != nir_op_bcsel)
      return nir_alu_type_get_base_type(nir_op_infos[alu->op].output_type) == nir_type_float;
   if (depth && alu)
      return holds_float(alu->src[1].src.ssa, depth - 1) ||
             holds_float(alu->src[2].src.ssa, depth - 1);
   if (depth && nir_def_is_phi(def)) {
      nir_foreach_phi_src(src, nir_def_as_phi(def)) {
         if (holds_float(src->src.ssa, depth - 1))
            return true;
      }
   }
   return false;
}

void
tf_phis_create(struct tf_translator *t, nir_block *block, bool spans_chunks)
{
   nir_foreach_phi(phi, block) {
      nir_scalar value = nir_get_scalar(&phi->def, 0);
      const struct tf_shape *shape = tf_shape_of(t->shapes, value);
      LLVMTypeRef type = (holds_float(&phi->def, TYPE_SEARCH_DEPTH) ? tf_float_type : tf_int_type)(
         t, phi->def.bit_size);
      if (shape->level == TF_LANE)
         type = LLVMVectorType(type, t->lanes->width);
      struct tf_slot *slot = &tf_record_of(t, value)->incoming;
      *slot =
         tf_slot_create(t, type, tf_part_count(t, shape), spans_chunks && shape->level != TF_GROUP);
      if (slot->is_per_chunk)
         tf_findings_add(t->findings, TF_FOUND_KEPT_VALUE, &phi->instr, 0);
      /* Or the last pass through here would seem to matter. */
      for (unsigned i = 0; !slot->is_per_chunk && i < slot->variables.count; i++)
         LLVMBuildStore(t->builder, LLVMGetUndef(type), slot->variables.parts[i]);
   }
}

void
tf_phis_read(struct tf_translator *t, nir_block *block)
{
   nir_foreach_phi(phi, block) {
      struct tf_record *record = tf_record_of(t, nir_get_scalar(&phi->def, 0));
      if (record->incoming.is_per_chunk)
         record->saved = record->incoming;
      else
         tf_define(t, nir_get_scalar(&phi->def, 0), tf_slot_load(t, &record->incoming));
   }
}

/* A value that waits in memory for the phi anyway can wait in the phi's own entry, once no one
 * needs what that holds. This saves copying accumulators after a loop's last barrier. */
static bool
waits_in_phi(struct tf_translator *t, nir_phi_instr *phi, nir_block *from)
{
   nir_def *source = nir_phi_get_src_from_block(phi, from)->src.ssa;
   struct tf_record *record = tf_record_of(t, nir_get_scalar(source, 0));
   const struct tf_slot *slot = &tf_record_of(t, nir_get_scalar(&phi->def, 0))->incoming;
   if (record->saved.type || !slot->is_per_chunk)
      return slot->is_per_chunk && record->saved.is_per_chunk &&
             record->saved.offset == slot->offset;
   nir_block *home = nir_def_block(source);
   if (!record->block || record->chunk == t->chunk || !list_is_singular(&source->uses) ||
       tf_is_recomputed(t, nir_def_instr(source)) ||
       tf_shape_of(t->shapes, nir_get_scalar(source, 0))->level != TF_LANE ||
       home->cf_node.parent != from->cf_node.parent ||
       phi->instr.block->cf_node.parent != from->cf_node.parent ||
       phi->instr.block->index > home->index || exec_list_length(&phi->srcs) != 2)
      return false;
   nir_foreach_use_including_if(use, &phi->def) {
      if (nir_src_is_if(use))
         return false;
      /* A recomputed or moved user would read the phi later than it seems to. */
      nir_instr *user = nir_src_parent_instr(use);
      bool is_move =
         user->type == nir_instr_type_alu && nir_op_is_vec_or_mov(nir_instr_as_alu(user)->op);
      bool is_on_exit = user->type == nir_instr_type_phi && user->block->index > from->index;
      nir_block *reader =
         user->type == nir_instr_type_phi ? container_of(use, nir_phi_src, src)->pred : user->block;
      if (is_move ||
          (user->type == nir_instr_type_phi && !is_on_exit && reader->index >= home->index) ||
          reader->index > home->index ||
          (reader == home && (is_on_exit || user->index > nir_def_instr(source)->index)))
         return false;
   }
   record->saved = *slot;
   tf_store_behind_original(t, record, slot);
   return true;
}

bool
tf_phis_need_chunk(struct tf_translator *t, nir_block *from)
{
   bool needs = false;
   nir_foreach_phi(phi, from->successors[0]) {
      if (!waits_in_phi(t, phi, from))
         needs |= tf_shape_of(t->shapes, nir_get_scalar(&phi->def, 0))->level != TF_GROUP;
   }
   return needs;
}

/* The first edge to be taken need not keep what the other lanes hold. */
static bool
is_first_edge(nir_block *from, nir_block *to)
{
   nir_cf_node *before = nir_cf_node_prev(&to->cf_node);
   if (!before)
      return from->index < to->index;
   if (tf_is_rare_branch(before))
      return from == nir_if_last_else_block(nir_cf_node_as_if(before));
   return before->type == nir_cf_node_if &&
          from == nir_if_last_then_block(nir_cf_node_as_if(before));
}

static struct tf_value
blend(struct tf_translator *t, const struct tf_slot *slot, struct tf_value value)
{
   struct tf_value old = tf_slot_load(t, slot);
   for (unsigned i = 0; i < value.count; i++) {
      LLVMValueRef part = LLVMBuildBitCast(t->builder, value.parts[i], slot->type, "");
      value.parts[i] = LLVMBuildSelect(t->builder, t->mask.parts[i], part, old.parts[i], "");
   }
   return value;
}

void
tf_phis_write(struct tf_translator *t, nir_block *from)
{
   nir_block *to = from->successors[0];
   bool is_masked =
      t->shapes->merge_levels[to->index] == TF_LANE && t->mask.count && !is_first_edge(from, to);
   /* One phi can be another's source, so all are read before any is written. */
   struct util_dynarray values;
   util_dynarray_init(&values, NULL);
   nir_foreach_phi(phi, to) {
      nir_scalar source = nir_get_scalar(nir_phi_get_src_from_block(phi, from)->src.ssa, 0);
      const struct tf_shape *shape = tf_shape_of(t->shapes, nir_get_scalar(&phi->def, 0));
      struct tf_value value = {0};
      if (!nir_scalar_is_undef(source) && !waits_in_phi(t, phi, from))
         value = tf_reshape(t, source, shape);
      if (value.count && is_masked && shape->level == TF_LANE)
         value = blend(t, &tf_record_of(t, nir_get_scalar(&phi->def, 0))->incoming, value);
      util_dynarray_append_typed(&values, struct tf_value, value);
   }
   const struct tf_value *next = values.data;
   nir_foreach_phi(phi, to)
      tf_slot_store(t, &tf_record_of(t, nir_get_scalar(&phi->def, 0))->incoming, *next++);
   util_dynarray_fini(&values);
}
