/* Sub-groups run in turn, so one that waits in a loop for a later one would wait for ever.
 * Ensures:   each loop that may be such a wait starts with a nop, at which the others get a turn.
 * Preserves: control flow. */
#include "drivers/cpu/compiler/backend.h"

static bool reads_news(nir_cf_node *node);

/* Whether the instruction may tell what another sub-group has done meanwhile. */
static bool
brings_news(nir_instr *instr)
{
   if (instr->type == nir_instr_type_call)
      return reads_news(&nir_instr_as_call(instr)->callee->impl->cf_node);
   nir_def *def = nir_instr_def(instr);
   nir_intrinsic_instr *intr = def ? nir_def_as_intrinsic_or_null(def) : NULL;
   if (!intr || nir_def_is_unused(def))
      return false;
   return nir_intrinsic_has_atomic_op(intr) ||
          (nir_intrinsic_has_access(intr) &&
           nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC));
}

static bool
reads_news(nir_cf_node *node)
{
   nir_foreach_block_in_cf_node(block, node) {
      nir_foreach_instr(instr, block) {
         if (brings_news(instr))
            return true;
      }
   }
   return false;
}

struct search {
   nir_block *header;
   struct set *seen;
   bool has_counter;
};

/* Whether the value follows from what entered the loop by arithmetic alone. */
static bool
is_foreseeable(nir_src *src, void *data)
{
   struct search *search = data;
   nir_instr *instr = nir_def_instr(src->ssa);
   bool was_seen;
   _mesa_set_search_or_add(search->seen, instr, &was_seen);
   if (was_seen || instr->block->index < search->header->index)
      return true;
   bool is_counter = instr->type == nir_instr_type_phi && instr->block == search->header;
   search->has_counter |= is_counter;
   bool is_pure = instr->type == nir_instr_type_intrinsic
                     ? nir_intrinsic_can_reorder(nir_instr_as_intrinsic(instr))
                     : is_counter || instr->type != nir_instr_type_phi;
   return is_pure && nir_foreach_src(instr, is_foreseeable, search);
}

/* Whether a value is just what the loop last read. One that it has altered, as by clearing a lock's
 * bit, may never be found there. */
static bool
is_news(nir_def *def, nir_block *header)
{
   if (nir_def_block(def)->index < header->index)
      return false;
   if (!nir_def_is_phi(def) || nir_def_block(def) != header)
      return nir_def_is_intrinsic(def);
   nir_foreach_phi_src(src, nir_def_as_phi(def)) {
      if (src->pred->index >= header->index && !nir_def_is_intrinsic(src->src.ssa))
         return false;
   }
   return true;
}

/* The test of a swap that is tried again with what it found. It succeeds without anyone's help. */
static bool
is_retry(nir_def *condition, nir_block *header)
{
   nir_alu_instr *test = nir_def_as_alu_or_null(condition);
   if (test && test->op == nir_op_inot)
      return is_retry(test->src[0].src.ssa, header);
   for (unsigned i = 0; test && nir_op_infos[test->op].num_inputs == 2 && i < 2; i++) {
      nir_intrinsic_instr *swap = nir_def_as_intrinsic_or_null(test->src[i].src.ssa);
      nir_def *expected = test->src[1 - i].src.ssa;
      if (swap && nir_intrinsic_has_atomic_op(swap) &&
          nir_intrinsic_atomic_op(swap) == nir_atomic_op_cmpxchg &&
          nir_get_io_offset_src(swap)[1].ssa == expected)
         return is_news(expected, header);
   }
   return false;
}

static bool
ends_by_itself(nir_loop *loop)
{
   foreach_list_typed(nir_cf_node, node, node, &loop->body) {
      nir_if *branch = node->type == nir_cf_node_if ? nir_cf_node_as_if(node) : NULL;
      if (!branch || !(nir_block_ends_in_break(nir_if_last_then_block(branch)) ||
                       nir_block_ends_in_break(nir_if_last_else_block(branch))))
         continue;
      struct search search = {nir_loop_first_block(loop), _mesa_pointer_set_create(NULL)};
      bool is_counted = is_foreseeable(&branch->condition, &search) && search.has_counter;
      _mesa_set_destroy(search.seen, NULL);
      if (is_counted || is_retry(branch->condition.ssa, search.header))
         return true;
   }
   return false;
}

bool
tf_cpu_loop_may_wait(nir_loop *loop)
{
   return reads_news(&loop->cf_node) && !ends_by_itself(loop);
}

bool
tf_cpu_may_wait(nir_shader *nir)
{
   nir_foreach_function_impl(impl, nir) {
      nir_metadata_require(impl, nir_metadata_block_index);
      nir_foreach_block(block, impl) {
         nir_loop *loop = nir_block_get_following_loop(block);
         if (loop && tf_cpu_loop_may_wait(loop))
            return true;
      }
   }
   return false;
}

bool
tf_cpu_mark_waits(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir) {
      nir_metadata_require(impl, nir_metadata_block_index);
      bool changed = false;
      nir_foreach_block(block, impl) {
         nir_loop *loop = nir_block_get_following_loop(block);
         if (!loop || !tf_cpu_loop_may_wait(loop))
            continue;
         nir_builder b = nir_builder_at(nir_after_phis(nir_loop_first_block(loop)));
         nir_nop(&b);
         changed = true;
      }
      progress |= nir_progress(changed, impl, nir_metadata_control_flow);
   }
   return progress;
}
