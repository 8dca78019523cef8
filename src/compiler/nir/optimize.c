/* The optimisation loops. They work before and after memory is lowered. */
#include "compiler/nir/tf_nir.h"
#include "compiler/program_limits.h"

/* Two passes that undo each other must not hang a build. */
#define MAX_ROUNDS 64

/* A pass is skipped if nothing has changed since it last ran. */
#define RUN(...) NIR_LOOP_PASS(progress, skip, nir, __VA_ARGS__)
#define RUN_AGAIN(...) NIR_LOOP_PASS_NOT_IDEMPOTENT(progress, skip, nir, __VA_ARGS__)

static bool
has_private_variables(const nir_shader *nir)
{
   nir_foreach_function_impl(impl, nir) {
      if (!exec_list_is_empty(&impl->locals))
         return true;
   }
   return false;
}

static bool
shield_derefs(nir_builder *b, nir_phi_instr *phi, void *data)
{
   bool progress = false;
   nir_foreach_phi_src(src, phi) {
      nir_def *def = src->src.ssa;
      if (!nir_def_is_deref(def) || nir_def_block(def) == src->pred)
         continue;
      b->cursor = nir_after_def(def);
      nir_src_rewrite(&src->src, nir_build_alu1(b, nir_op_mov, def));
      progress = true;
   }
   return progress;
}

/* Passes that copy loops lose a deref that leaves its loop for a phi further on, but do keep a move
 * of it. Each needs a function of its own, by whose address it is skipped. */
#define SHIELDED(name, ...)                                                                        \
   static bool name(nir_shader *nir)                                                               \
   {                                                                                               \
      bool has_moves = nir_shader_phi_pass(nir, shield_derefs, nir_metadata_control_flow, NULL);   \
      bool progress = __VA_ARGS__;                                                                 \
      if (has_moves)                                                                               \
         nir_opt_copy_prop(nir);                                                                   \
      return progress;                                                                             \
   }

SHIELDED(optimize_ifs, nir_opt_if(nir, nir_opt_if_optimize_phi_true_false))
SHIELDED(optimize_loops, nir_opt_loop(nir))
SHIELDED(unroll_first_loops, nir_opt_loop_unroll(nir))
SHIELDED(unroll_private_indexing, tf_nir_unroll_private_indexing(nir))

/* NIR's pass takes one loop of each sequence. A round for each would use up the rounds. */
static bool
unroll_loops(nir_shader *nir)
{
   unsigned passes = 0;
   while (passes < MAX_ROUNDS && tf_nir_count_instructions(nir) <= TF_MAX_UNROLLED_SIZE &&
          unroll_first_loops(nir))
      passes++;
   return passes;
}

static bool
tidy_round(nir_shader *nir, struct set *skip)
{
   bool progress = false;
   RUN(nir_opt_copy_prop);
   /* nir_opt_deref crashes on an unused load through a cast from a narrower type. */
   RUN(nir_opt_dce);
   RUN(tf_nir_inherit_spaces);
   RUN(tf_nir_widen_punned_loads);
   RUN_AGAIN(nir_opt_deref);
   if (has_private_variables(nir)) {
      RUN(nir_lower_vars_to_ssa);
      RUN(nir_remove_dead_variables, nir_var_function_temp, NULL);
      RUN(nir_opt_copy_prop);
   }
   RUN_AGAIN(nir_opt_remove_phis);
   RUN(nir_opt_constant_folding);
   RUN(nir_opt_dce);
   RUN_AGAIN(nir_opt_dead_cf);
   RUN(nir_opt_cse);
   return progress;
}

/* nir_lower_goto_ifs steers its branches with flags; these passes remove them. */
static bool
simplify_round(nir_shader *nir, struct set *skip)
{
   static const nir_opt_peephole_select_options select = {
      .limit = 8,
      .indirect_load_ok = true,
      .expensive_alu_ok = true,
   };
   bool progress = tidy_round(nir, skip);
   RUN_AGAIN(optimize_ifs);
   RUN_AGAIN(nir_opt_peephole_select, &select);
   RUN_AGAIN(optimize_loops);
   return progress;
}

static bool
optimize_round(nir_shader *nir, struct set *skip)
{
   bool progress = simplify_round(nir, skip);
   RUN_AGAIN(tf_nir_narrow_integers);
   RUN(tf_nir_keep_no_wrap);
   RUN(tf_nir_count_loops);
   RUN_AGAIN(nir_opt_algebraic);
   RUN(tf_nir_find_distances);
   if (nir->options->lower_to_scalar) {
      RUN(nir_lower_alu_to_scalar, NULL, NULL);
      RUN(nir_lower_all_phis_to_scalar);
   }
   RUN(nir_opt_undef);
   /* Only a loop that is fully simplified shows its trip count and its cost. */
   if (!progress && tf_nir_count_instructions(nir) <= TF_MAX_UNROLLED_SIZE) {
      RUN_AGAIN(unroll_private_indexing);
      RUN_AGAIN(unroll_loops);
   }
   return progress;
}

static void
repeat(nir_shader *nir, bool (*round)(nir_shader *, struct set *))
{
   struct set *skip = _mesa_pointer_set_create(NULL);
   for (unsigned i = 0; i < MAX_ROUNDS && round(nir, skip); i++)
      continue;
   _mesa_set_destroy(skip, NULL);
}

void
tf_nir_tidy(nir_shader *nir)
{
   repeat(nir, tidy_round);
}

void
tf_nir_simplify(nir_shader *nir)
{
   repeat(nir, simplify_round);
}

void
tf_nir_optimize(nir_shader *nir)
{
   if (nir->options->lower_to_scalar)
      NIR_PASS(_, nir, nir_lower_alu_to_scalar, NULL, NULL);
   repeat(nir, optimize_round);
}
