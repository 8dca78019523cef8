/* OpenCL C 1.2 has no atomic addition of floats, so programs make one of swaps, which they repeat
 * while others get in between. Work-items that run in step always do. Each such attempt here
 * becomes the atomic operation, and a swap that has succeeded; the optimiser then removes the
 * repetition. */
#include "compiler/nir/tf_nir.h"

struct update {
   nir_intrinsic_instr *swap;
   nir_def *old; /* What the program takes the place to hold. */
   nir_alu_instr *sum;
   nir_def *term;
   nir_atomic_op op;
};

static nir_intrinsic_instr *
as_atomic(nir_def *def, nir_atomic_op op)
{
   nir_intrinsic_instr *intr = nir_def_as_intrinsic_or_null(def);
   return intr && nir_intrinsic_has_atomic_op(intr) && nir_def_is_deref(intr->src[0].ssa) &&
                nir_intrinsic_atomic_op(intr) == op
             ? intr
             : NULL;
}

static nir_def *
place_of(const nir_intrinsic_instr *intr)
{
   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   while (deref->deref_type == nir_deref_type_cast && nir_src_as_deref(deref->parent))
      deref = nir_src_as_deref(deref->parent);
   return deref->deref_type == nir_deref_type_cast ? deref->parent.ssa : &deref->def;
}

/* Fills in the sum, the term and the operation. */
static bool
match_sum(struct update *update, nir_def *value)
{
   nir_alu_instr *sum = update->sum = nir_def_as_alu_or_null(value);
   if (!sum || (sum->op != nir_op_fadd && sum->op != nir_op_fmin && sum->op != nir_op_fmax) ||
       value->bit_size < 32)
      return false;
   update->op = sum->op == nir_op_fadd   ? nir_atomic_op_fadd
                : sum->op == nir_op_fmin ? nir_atomic_op_fmin
                                         : nir_atomic_op_fmax;
   unsigned other = sum->src[0].src.ssa == update->old;
   update->term = sum->src[other].src.ssa;
   return sum->src[!other].src.ssa == update->old && update->term != update->old &&
          update->term->num_components == 1;
}

static bool
match_swap(struct update *update, nir_def *found)
{
   update->swap = as_atomic(found, nir_atomic_op_cmpxchg);
   if (!update->swap)
      return false;
   update->old = update->swap->src[1].ssa;
   return match_sum(update, update->swap->src[2].ssa);
}

/* A test of two values for equality. */
struct test {
   nir_alu_instr *alu;
   nir_def *values[2];
   struct exec_list *if_equal, *otherwise;
};

static bool
match_test(struct test *test, nir_if *branch, nir_op equal, nir_op unequal)
{
   nir_alu_instr *alu = nir_def_as_alu_or_null(branch->condition.ssa);
   if (!alu || (alu->op != equal && alu->op != unequal))
      return false;
   *test = (struct test){alu,
                         {alu->src[0].src.ssa, alu->src[1].src.ssa},
                         alu->op == equal ? &branch->then_list : &branch->else_list,
                         alu->op == equal ? &branch->else_list : &branch->then_list};
   return true;
}

static bool
match_tested_swap(struct update *update, struct test *test, nir_if *branch)
{
   bool is_test = match_test(test, branch, nir_op_ieq, nir_op_ine) ||
                  match_test(test, branch, nir_op_feq, nir_op_fneu);
   for (unsigned i = 0; is_test && i < 2; i++) {
      if (match_swap(update, test->values[i]) && update->old == test->values[!i])
         return update->swap->instr.block == nir_cf_node_cf_tree_prev(&branch->cf_node);
   }
   return false;
}

static nir_block *
only_block(struct exec_list *list)
{
   return exec_list_is_singular(list)
             ? nir_cf_node_as_block(exec_node_data(nir_cf_node, exec_list_get_head(list), node))
             : NULL;
}

static void *
base_of(nir_deref_instr *deref)
{
   while (nir_deref_instr_parent(deref))
      deref = nir_deref_instr_parent(deref);
   return deref->deref_type == nir_deref_type_cast ? (void *)deref->parent.ssa : deref->var;
}

/* A load that sees the place could make the term depend on what the swap checks. Through another
 * pointer that would be a data race, unless the load comes while an exchange has emptied the place.
 */
static bool
is_harmless(nir_intrinsic_instr *intr, const struct update *update)
{
   if (intr == update->swap || nir_instr_def(&intr->instr) == update->old)
      return true;
   if (intr->intrinsic != nir_intrinsic_load_deref)
      return nir_intrinsic_can_reorder(intr);
   nir_deref_instr *read = nir_src_as_deref(intr->src[0]);
   nir_deref_instr *place = nir_src_as_deref(update->swap->src[0]);
   return !(nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_ATOMIC)) &&
          nir_intrinsic_atomic_op(update->swap) != nir_atomic_op_xchg &&
          (!(read->modes & place->modes) || base_of(read) != base_of(place));
}

/* Whether the block does nothing that can be seen, but for getting the old value and swapping. */
static bool
has_no_other_effect(nir_block *block, const struct update *update)
{
   if (!block)
      return false;
   nir_foreach_instr(instr, block) {
      if (instr->type == nir_instr_type_call || instr->type == nir_instr_type_jump ||
          (instr->type == nir_instr_type_intrinsic &&
           !is_harmless(nir_instr_as_intrinsic(instr), update)))
         return false;
   }
   return true;
}

/* Whether the loop is one block with the update, and goes on unless the test finds equal values. */
static bool
only_retries(nir_loop *loop, const struct test *test, const struct update *update)
{
   nir_block *exit = only_block(test->if_equal);
   return exec_list_length(&loop->body) == 3 && exit && nir_block_ends_in_break(exit) &&
          has_no_other_effect(nir_loop_first_block(loop), update) &&
          has_no_other_effect(only_block(test->otherwise), update) &&
          has_no_other_effect(nir_loop_last_block(loop), update);
}

/* Whether the loop carries nothing but the value that the phi gets from `next`; or nothing at all,
 * if the phi is not its own. */
static bool
carries_only(nir_loop *loop, nir_def *phi, nir_def *next)
{
   nir_foreach_phi(carried, nir_loop_first_block(loop)) {
      if (&carried->def != phi ||
          nir_phi_get_src_from_block(carried, nir_loop_last_block(loop))->src.ssa != next)
         return false;
   }
   return true;
}

/* Whether, up to the swap, the value goes into nothing but the sum. */
static bool
is_unused_before(nir_def *value, const struct update *update)
{
   nir_foreach_use(use, value) {
      nir_instr *user = nir_src_parent_instr(use);
      if (user->block == update->swap->instr.block && user != &update->sum->instr &&
          user->type != nir_instr_type_phi && user->index < update->swap->instr.index)
         return false;
   }
   return true;
}

static bool
is_fresh(const struct update *update)
{
   nir_intrinsic_instr *load = nir_def_as_intrinsic_or_null(update->old);
   return nir_def_block(update->old) == update->swap->instr.block &&
          (nir_def_is_phi(update->old) || (load && load->intrinsic == nir_intrinsic_load_deref &&
                                           place_of(load) == place_of(update->swap)));
}

/* Returns what the place held. The swap has yet to be replaced. */
static nir_def *
build_update(nir_builder *b, const struct tf_target *target, const struct update *update)
{
   b->cursor = nir_before_instr(&update->swap->instr);
   b->fp_math_ctrl = nir_fp_no_fast_math;
   return tf_nir_update_atomically(b, target, nir_src_as_deref(update->swap->src[0]), update->op,
                                   update->term);
}

static void
rebuild_sum(nir_builder *b, const struct update *update, nir_def *old)
{
   nir_def_rewrite_uses(update->old, old);
   nir_def_replace(&update->sum->def, nir_build_alu2(b, update->sum->op, old, update->term));
}

static void
settle(nir_builder *b, const struct test *test, bool are_equal)
{
   bool asks_if_equal = test->alu->op == nir_op_ieq || test->alu->op == nir_op_feq;
   nir_def_replace(&test->alu->def, nir_imm_bool(b, asks_if_equal == are_equal));
}

/* do { old = found; found = cmpxchg(p, old, old + term); } while (found != old); */
static bool
replace_swapping(nir_builder *b, const struct tf_target *target, nir_loop *loop, nir_if *branch)
{
   struct update update;
   struct test test;
   if (!match_tested_swap(&update, &test, branch) || !is_fresh(&update) ||
       !only_retries(loop, &test, &update) || !carries_only(loop, update.old, &update.swap->def) ||
       !is_unused_before(update.old, &update) || !is_unused_before(&update.sum->def, &update))
      return false;
   nir_def *old = build_update(b, target, &update);
   rebuild_sum(b, &update, old);
   settle(b, &test, true);
   nir_def_replace(&update.swap->def, old);
   return true;
}

static bool
is_zero(nir_def *value)
{
   nir_scalar scalar = nir_get_scalar(value, 0);
   return value->num_components == 1 && nir_scalar_is_const(scalar) && !nir_scalar_as_uint(scalar);
}

/* do term = xchg(p, xchg(p, 0) + term); while (term != 0); */
static bool
replace_exchanging(nir_builder *b, const struct tf_target *target, nir_loop *loop, nir_if *branch)
{
   struct test test;
   if (!match_test(&test, branch, nir_op_feq, nir_op_fneu))
      return false;
   unsigned zero = is_zero(test.values[1]);
   struct update update = {as_atomic(test.values[!zero], nir_atomic_op_xchg)};
   nir_alu_instr *sum = update.swap ? nir_def_as_alu_or_null(update.swap->src[1].ssa) : NULL;
   if (!is_zero(test.values[zero]) || !sum || sum->op != nir_op_fadd)
      return false;
   update.old = sum->src[nir_def_is_phi(sum->src[0].src.ssa)].src.ssa;
   nir_intrinsic_instr *take = as_atomic(update.old, nir_atomic_op_xchg);
   nir_block *body = nir_loop_first_block(loop);
   if (!take || take->instr.block != body || update.swap->instr.block != body ||
       !is_zero(take->src[1].ssa) || place_of(take) != place_of(update.swap) ||
       !match_sum(&update, &sum->def) || !only_retries(loop, &test, &update) ||
       !is_unused_before(update.old, &update) || !is_unused_before(&sum->def, &update))
      return false;
   rebuild_sum(b, &update, build_update(b, target, &update));
   nir_def_replace(&update.swap->def, nir_imm_zero(b, 1, update.term->bit_size));
   nir_instr_remove(&take->instr);
   return true;
}

/* The loop may have been unrolled by hand: if (cmpxchg(p, old, old + term) != old) add(p, term); */
static bool
drop_first_attempt(nir_builder *b, nir_if *branch)
{
   struct update update;
   struct test test;
   if (!match_tested_swap(&update, &test, branch) || !only_block(test.otherwise) ||
       !nir_cf_list_is_empty_block(test.if_equal) || !list_is_singular(&update.swap->def.uses) ||
       !list_is_singular(&test.alu->def.uses))
      return false;
   nir_intrinsic_instr *atomic = NULL;
   nir_foreach_instr(instr, only_block(test.otherwise)) {
      if (!atomic && nir_instr_def(instr))
         atomic = as_atomic(nir_instr_def(instr), update.op);
   }
   if (!atomic || atomic->src[1].ssa != update.term || place_of(atomic) != place_of(update.swap) ||
       !has_no_other_effect(only_block(test.otherwise), &(struct update){atomic, &atomic->def}))
      return false;
   for (nir_instr *next = &update.swap->instr; (next = nir_instr_next(next));) {
      if (next->type == nir_instr_type_intrinsic || next->type == nir_instr_type_call)
         return false;
   }
   nir_foreach_phi(merged, nir_cf_node_cf_tree_next(&branch->cf_node))
      return false;
   b->cursor = nir_before_instr(&update.swap->instr);
   settle(b, &test, false);
   nir_instr_remove(&update.swap->instr);
   return true;
}

static bool
recognize_in(nir_function_impl *impl, const struct tf_target *target)
{
   nir_builder b = nir_builder_create(impl);
   nir_index_instrs(impl);
   struct util_dynarray branches = UTIL_DYNARRAY_INIT;
   nir_foreach_block(block, impl) {
      nir_if *branch = nir_block_get_following_if(block);
      if (branch)
         util_dynarray_append(&branches, branch);
   }
   bool progress = false;
   util_dynarray_foreach(&branches, nir_if *, found) {
      nir_if *branch = *found;
      nir_loop *loop = branch->cf_node.parent->type == nir_cf_node_loop
                          ? nir_cf_node_as_loop(branch->cf_node.parent)
                          : NULL;
      progress |= (loop && (replace_swapping(&b, target, loop, branch) ||
                            replace_exchanging(&b, target, loop, branch))) ||
                  drop_first_attempt(&b, branch);
   }
   util_dynarray_fini(&branches);
   return nir_progress(progress, impl, nir_metadata_none);
}

/* Requires: memory is reached through derefs, and the shader is optimised. So it should be again.
 */
bool
tf_nir_recognize_atomics(nir_shader *nir, const struct tf_target *target)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir)
      progress |= target->adds_floats_atomically && recognize_in(impl, target);
   return progress;
}
