/* Decides what the lanes stand for, and runs the passes that suit that choice. */
#include "drivers/cpu/compiler/backend.h"
#include "util/tf_debug.h"

#define SPREAD_PIECES 2
/* Values of a kernel that is worth preparing a second time. */
#define MAX_RETRIED_SIZE 8192
/* The cost of spread vectors over that of plain lanes: to be the guess, and to be a rival. */
#define CLEAR_GAIN 0.75
#define POSSIBLE_GAIN 1.5

static void
prepare_translation(nir_shader *nir)
{
   NIR_PASS(_, nir, tf_nir_split_partial_stores);
   tf_nir_prepare_translation(nir);
}

/* Addresses stay whole: LLVM cannot see through offsets that may wrap. */
static struct tf_cpu_plan
plan_scalar(nir_shader *nir)
{
   prepare_translation(nir);
   return (struct tf_cpu_plan){tf_cpu_lay_out(nir->info.workgroup_size, 0, 1, 1)};
}

static bool
is_small(nir_function_impl *impl)
{
   nir_index_ssa_defs(impl);
   return impl->ssa_alloc <= MAX_RETRIED_SIZE;
}

/* Work-items whose vectors lie apart do best with a piece each; others fill whole pieces. */
static bool
try_spreading_vectors(struct tf_variant_request *request, unsigned components,
                      struct tf_cpu_plan *plan)
{
   const struct tf_cpu_key *key = request->driver_key;
   nir_function_impl *impl = nir_shader_get_entrypoint(request->nir);
   if (!is_small(impl) || !tf_cpu_has_only_plain_effects(impl))
      return false;
   unsigned width = tf_cpu_vector_width(key->isa);
   struct tf_cpu_cost plain = tf_cpu_weigh_layout(request->nir, width);
   bool is_demanded = key->layout == TF_CPU_SPREAD_LAYOUT || tf_debug(TF_DEBUG_SPREAD);
   /* Only the accesses can get cheaper. */
   if (!is_demanded && plain.accesses < (1 - CLEAR_GAIN) * plain.all)
      return false;
   nir_shader *spread = nir_shader_clone(ralloc_parent(request->nir), request->nir);
   NIR_PASS(_, spread, tf_cpu_spread_vectors, components);
   tf_nir_tidy(spread);
   prepare_translation(spread);

   double apart = tf_cpu_weigh_layout(spread, components).all;
   double full = tf_cpu_weigh_layout(spread, width).all;
   double ratio = MIN2(apart, full) * components / plain.all;
   plan->may_spread_vectors = ratio < POSSIBLE_GAIN;
   if (!is_demanded && !(ratio < CLEAR_GAIN))
      return false;
   request->nir = spread;
   plan->components = components;
   plan->lanes = tf_cpu_choose_pieces(spread, apart < full ? components : width, key->isa);
   return true;
}

/* Returns false if plan_scalar would do better. */
static bool
plan_vectors(struct tf_variant_request *request, unsigned subgroup, struct tf_cpu_plan *plan)
{
   const struct tf_cpu_key *key = request->driver_key;
   nir_shader *nir = request->nir;
   const uint16_t *size = nir->info.workgroup_size;
   unsigned width = tf_cpu_vector_width(key->isa);
   bool may_spread = !subgroup && (!key->layout || key->layout == TF_CPU_SPREAD_LAYOUT);
   unsigned components = may_spread ? tf_cpu_usual_components(nir, width) : 0;
   /* Unrolling would change which lanes meet in an iteration. */
   if (!subgroup && key->layout != TF_CPU_SCALAR_LAYOUT && !request->key.is_brisk)
      NIR_PASS(_, nir, tf_cpu_unroll_walks);
   tf_variant_find_buffers(request);
   prepare_translation(nir);
   plan->spreads_loops =
      !subgroup && !key->layout && tf_cpu_spread_loops(request, SPREAD_PIECES * width);
   if (plan->spreads_loops)
      prepare_translation(nir);

   plan->lanes = tf_cpu_lay_out(size, subgroup, width, 1);
   if (subgroup && tf_chunk_count(&plan->lanes) > 1)
      NIR_PASS(plan->has_strands, nir, tf_cpu_mark_waits);
   NIR_PASS(_, nir, tf_cpu_join_accesses, &plan->lanes);
   if (components && !plan->spreads_loops && try_spreading_vectors(request, components, plan))
      return true;
   bool walks_lists = false;
   if (plan->spreads_loops)
      plan->lanes = tf_cpu_lay_out(size, 0, width, SPREAD_PIECES);
   else if (key->layout == TF_CPU_SCALAR_LAYOUT && !subgroup)
      plan->lanes = tf_cpu_lay_out(size, 0, 1, 1);
   else if (key->layout >= TF_CPU_VECTOR_LAYOUT && !subgroup)
      plan->lanes = tf_cpu_lay_out(size, 0, width, 1 << (key->layout - TF_CPU_VECTOR_LAYOUT));
   else if (!plan->has_strands)
      plan->lanes = tf_cpu_choose_lanes(nir, subgroup, key->isa, &walks_lists);
   return !walks_lists && size[0] * size[1] > 1;
}

static bool
may_turn_scalar(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   if (nir->info.uses_control_barrier || !is_small(impl))
      return false;
   nir_foreach_block(block, impl) {
      if (nir_block_get_following_loop(block))
         return true;
   }
   return false;
}

struct tf_cpu_plan
tf_cpu_plan_lanes(struct tf_variant_request *request, unsigned subgroup)
{
   const struct tf_cpu_key *key = request->driver_key;
   nir_shader *nir = request->nir;
   bool may_retry = !subgroup && may_turn_scalar(nir);
   bool is_lone = nir->info.workgroup_size[0] * nir->info.workgroup_size[1] == 1;
   if (!subgroup && (request->key.is_draft || (is_lone && !may_retry) || tf_cpu_takes_locks(nir) ||
                     (!key->layout && !tf_debug(TF_DEBUG_SPREAD) && tf_cpu_vectorizes_within(nir))))
      return plan_scalar(nir);

   nir_shader *untouched = may_retry ? nir_shader_clone(ralloc_parent(nir), nir) : NULL;
   struct tf_cpu_plan plan = {0};
   if (plan_vectors(request, subgroup, &plan) || !untouched)
      return plan;
   request->nir = untouched;
   return plan_scalar(untouched);
}
