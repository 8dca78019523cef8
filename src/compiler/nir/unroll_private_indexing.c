/* Asks for loops to be unrolled when their counters index private arrays. The arrays can then live
 * in registers, which is worth far more code than a driver's usual limit allows.
 * Ensures:   such loops are marked, if their trip count is known and the result is not huge.
 * Preserves: all instructions. */
#include "compiler/nir/tf_nir.h"

#define MAX_TRIP_COUNT 128
#define MAX_UNROLLED_COST 12000
#define MAX_INDEX_DEPTH 8

/* Whether the value is computed from constants and loop counters alone. */
static bool
follows_counters(nir_def *value, nir_loop *loop, unsigned depth, bool *uses_own_counter)
{
   nir_instr *instr = nir_def_instr(value);
   if (instr->type == nir_instr_type_phi) {
      nir_cf_node *parent = instr->block->cf_node.parent;
      *uses_own_counter |= parent == &loop->cf_node;
      return parent->type == nir_cf_node_loop && nir_cf_node_is_first(&instr->block->cf_node) &&
             _mesa_hash_table_search(nir_cf_node_as_loop(parent)->info->induction_vars, value);
   }
   if (instr->type != nir_instr_type_alu || depth == MAX_INDEX_DEPTH)
      return instr->type == nir_instr_type_load_const;
   nir_alu_instr *alu = nir_instr_as_alu(instr);
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      if (!follows_counters(alu->src[i].src.ssa, loop, depth + 1, uses_own_counter))
         return false;
   }
   return true;
}

static bool
indexes_private_array(nir_loop *loop)
{
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_foreach_instr(instr, block) {
         if (instr->type != nir_instr_type_deref)
            continue;
         nir_deref_instr *deref = nir_instr_as_deref(instr);
         bool uses_own_counter = false;
         if (nir_deref_mode_is(deref, nir_var_function_temp) && nir_deref_instr_is_arr(deref) &&
             follows_counters(deref->arr.index.ssa, loop, 0, &uses_own_counter) && uses_own_counter)
            return true;
      }
   }
   return false;
}

static unsigned
count_instructions(nir_loop *loop)
{
   unsigned count = 0;
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_foreach_instr(instr, block)
         count += instr->type != nir_instr_type_deref && instr->type != nir_instr_type_load_const;
   }
   return count;
}

static bool
mark_loops(nir_function_impl *impl)
{
   if (exec_list_is_empty(&impl->locals))
      return nir_no_progress(impl);
   const nir_shader_compiler_options *options = impl->function->shader->options;
   nir_metadata_require(impl, nir_metadata_loop_analysis, options->force_indirect_unrolling,
                        (int)options->force_indirect_unrolling_sampler);
   bool progress = false;
   nir_foreach_block(block, impl) {
      nir_loop *loop = nir_block_get_following_loop(block);
      if (!loop || loop->control != nir_loop_control_none)
         continue;
      unsigned trips = loop->info->max_trip_count;
      if (trips && trips <= MAX_TRIP_COUNT &&
          trips * count_instructions(loop) <= MAX_UNROLLED_COST && indexes_private_array(loop)) {
         loop->control = nir_loop_control_unroll;
         progress = true;
      }
   }
   return nir_progress(progress, impl, nir_metadata_all);
}

bool
tf_nir_unroll_private_indexing(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir)
      progress |= mark_loops(impl);
   return progress;
}
