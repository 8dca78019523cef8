/* Asks for loops to be unrolled when their counters index private arrays. The arrays can then live
 * in registers, which is worth far more code than a driver's usual limit allows.
 * Ensures:   such loops are marked, if their trip count is known and the result is not huge. NIR
 *            unrolls only innermost loops, so an outer one that stays marked is unrolled here. */
#include "compiler/nir/tf_nir.h"
#include "compiler/program_limits.h"
#include "nir_control_flow.h"

#define MAX_TRIP_COUNT 128
/* A loop that may end early becomes nested branches, each with a phi for every element. */
#define MAX_NESTED_TRIPS 32
#define MAX_UNROLLED_COST 12000
/* Beside more work than this, an access to memory is not worth a nest that exceeds that cost. */
#define MAX_WORK_PER_INDEX 64
#define MAX_INDEX_DEPTH 8
#define MAX_OUTER_LOOPS_AT_ONCE 16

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
indexes_private_array(nir_instr *instr, nir_loop *loop)
{
   nir_deref_instr *deref = instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
   bool uses_own_counter = false;
   return deref && nir_deref_mode_is(deref, nir_var_function_temp) &&
          nir_deref_instr_is_arr(deref) &&
          follows_counters(deref->arr.index.ssa, loop, 0, &uses_own_counter) && uses_own_counter;
}

/* Of one trip. */
struct cost {
   unsigned instructions;
   /* The same, and the indices that turn constant, once inner loops are unrolled too. */
   double unrolled, indices;
};

static double
copies_of(nir_block *block, nir_loop *outer)
{
   double copies = 1;
   for (nir_cf_node *node = block->cf_node.parent; node != &outer->cf_node; node = node->parent) {
      unsigned trips =
         node->type == nir_cf_node_loop ? nir_cf_node_as_loop(node)->info->max_trip_count : 0;
      copies *= trips && trips <= MAX_TRIP_COUNT ? trips : 1;
   }
   return copies;
}

static struct cost
cost_of(nir_loop *loop)
{
   struct cost cost = {0};
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      double copies = copies_of(block, loop);
      nir_foreach_instr(instr, block) {
         bool counts =
            instr->type != nir_instr_type_deref && instr->type != nir_instr_type_load_const;
         cost.instructions += counts;
         cost.unrolled += copies * counts;
         cost.indices += copies * indexes_private_array(instr, loop);
      }
   }
   return cost;
}

static bool
has_inner_loop(nir_loop *loop)
{
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      if (nir_block_get_following_loop(block))
         return true;
   }
   return false;
}

/* The loop's only exit, if that does nothing but break and is taken after a known count. */
static nir_if *
plain_exit(nir_loop *loop)
{
   if (!loop->info->exact_trip_count_known || loop->info->complex_loop ||
       !list_is_singular(&loop->info->loop_terminator_list))
      return NULL;
   nir_if *exit = loop->info->limiting_terminator->nif;
   unsigned instructions = 0;
   nir_foreach_block_in_cf_node(block, &exit->cf_node)
      instructions += exec_list_length(&block->instr_list);
   return instructions == 1 && !nir_block_ends_in_jump(nir_loop_last_block(loop)) ? exit : NULL;
}

/* Registers carry the values from one copy of the body to the next. */
static void
unroll_outer_loop(nir_function_impl *impl, nir_loop *loop, nir_if *exit)
{
   unsigned trips = loop->info->max_trip_count;
   nir_rematerialize_derefs_in_use_blocks_impl(impl);
   nir_convert_loop_to_lcssa(loop);
   nir_lower_phis_to_regs_block(nir_loop_first_block(loop), false);
   nir_lower_phis_to_regs_block(nir_cf_node_cf_tree_next(&exit->cf_node), false);
   nir_lower_phis_to_regs_block(nir_cf_node_cf_tree_next(&loop->cf_node), true);

   nir_block *breaking = loop->info->limiting_terminator->break_block;
   nir_block *staying = loop->info->limiting_terminator->continue_from_block;
   nir_instr_remove(nir_block_last_instr(breaking));
   nir_cf_list head, way_on, tail, way_out;
   nir_cf_extract(&way_out, nir_before_block(breaking), nir_after_block(breaking));
   nir_cf_extract(&way_on, nir_before_block(staying), nir_after_block(staying));
   nir_cf_extract(&head, nir_before_cf_list(&loop->body), nir_before_cf_node(&exit->cf_node));
   nir_cf_extract(&tail, nir_after_cf_node(&exit->cf_node), nir_after_cf_list(&loop->body));

   struct hash_table *copies = _mesa_pointer_hash_table_create(NULL);
   nir_cf_list *const round[] = {&head, &way_on, &tail};
   for (unsigned i = 0; i <= 3 * trips; i++)
      nir_cf_list_clone_and_reinsert(round[i % 3], loop->cf_node.parent,
                                     nir_before_cf_node(&loop->cf_node), copies);
   nir_cf_list_clone_and_reinsert(&way_out, loop->cf_node.parent,
                                  nir_before_cf_node(&loop->cf_node), copies);
   _mesa_hash_table_destroy(copies, NULL);
   nir_cf_node_remove(&loop->cf_node);
   nir_cf_delete(&way_out);
   for (unsigned i = ARRAY_SIZE(round); i-- > 0;)
      nir_cf_delete(round[i]);
   nir_progress(true, impl, nir_metadata_none);
   nir_lower_reg_intrinsics_to_ssa_impl(impl);
}

static bool
is_worth_unrolling(nir_loop *loop)
{
   unsigned trips = loop->info->max_trip_count;
   if (!trips || trips > (loop->info->exact_trip_count_known ? MAX_TRIP_COUNT : MAX_NESTED_TRIPS))
      return false;
   struct cost cost = cost_of(loop);
   return cost.indices > 0 && trips * cost.instructions <= MAX_UNROLLED_COST &&
          (trips * cost.unrolled <= MAX_UNROLLED_COST ||
           cost.unrolled <= MAX_WORK_PER_INDEX * cost.indices);
}

static void
analyze_loops(nir_function_impl *impl)
{
   const nir_shader_compiler_options *options = impl->function->shader->options;
   nir_metadata_require(impl, nir_metadata_loop_analysis, options->force_indirect_unrolling,
                        (int)options->force_indirect_unrolling_sampler);
}

/* Its inner loops have had their turn; those that remain may be waiting for its counter. */
static bool
unroll_an_outer_loop(nir_function_impl *impl)
{
   analyze_loops(impl);
   nir_foreach_block(block, impl) {
      nir_loop *loop = nir_block_get_following_loop(block);
      if (loop && loop->control == nir_loop_control_unroll && has_inner_loop(loop) &&
          plain_exit(loop) && is_worth_unrolling(loop)) {
         unroll_outer_loop(impl, loop, plain_exit(loop));
         return true;
      }
   }
   return false;
}

static bool
mark_loops(nir_function_impl *impl)
{
   if (exec_list_is_empty(&impl->locals))
      return nir_no_progress(impl);
   analyze_loops(impl);
   bool progress = false;
   unsigned size = 0;
   nir_foreach_block(block, impl) {
      nir_loop *loop = nir_block_get_following_loop(block);
      if (loop && loop->control == nir_loop_control_none && size <= TF_MAX_UNROLLED_SIZE &&
          is_worth_unrolling(loop)) {
         size = size ? size : tf_nir_count_instructions(impl->function->shader);
         size += loop->info->max_trip_count * cost_of(loop).instructions;
         loop->control = nir_loop_control_unroll;
         progress = true;
      }
   }
   if (progress)
      return nir_progress(true, impl, nir_metadata_all);

   /* One for each round of optimisation would use up the rounds on a triangular nest. */
   for (unsigned i = 0; i < MAX_OUTER_LOOPS_AT_ONCE &&
                        tf_nir_count_instructions(impl->function->shader) <= TF_MAX_UNROLLED_SIZE &&
                        unroll_an_outer_loop(impl);
        i++)
      progress = true;
   return progress || nir_no_progress(impl);
}

bool
tf_nir_unroll_private_indexing(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir)
      progress |= mark_loops(impl);
   return progress;
}
