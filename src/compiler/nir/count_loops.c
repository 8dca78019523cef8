/* Gives a counter from zero to loops that start elsewhere in each work-item, but whose length does
 * not depend on that. They can then be unrolled, and need no mask:
 *
 *    for (i = get_local_id(0); i < 1024; i += 256)
 *    for (i = start; i < start + n; i++)
 *
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"
#include "nir_range_analysis.h"

struct range {
   nir_scalar start, end;
   uint32_t step;
   bool is_signed;
};

/* The comparison `index < end`, or its opposite, by which the loop's first branch leaves it. */
static nir_alu_instr *
find_exit_test(nir_loop *loop)
{
   nir_if *exit = nir_block_get_following_if(nir_loop_first_block(loop));
   nir_alu_instr *test = exit ? nir_def_as_alu_or_null(exit->condition.ssa) : NULL;
   if (!test || test->def.num_components > 1)
      return NULL;
   if (test->op == nir_op_ilt || test->op == nir_op_ult)
      return nir_block_ends_in_break(nir_if_last_else_block(exit)) &&
                   exec_list_is_singular(&exit->else_list)
                ? test
                : NULL;
   return (test->op == nir_op_ige || test->op == nir_op_uge) &&
                nir_block_ends_in_break(nir_if_last_then_block(exit)) &&
                exec_list_is_singular(&exit->then_list)
             ? test
             : NULL;
}

/* If the sum is `known + other`, finds the other. */
static bool
split_sum(nir_scalar sum, nir_scalar known, nir_scalar *other)
{
   for (unsigned i = 0; i < 2 && nir_scalar_is_alu(sum) && nir_scalar_alu_op(sum) == nir_op_iadd;
        i++) {
      *other = tf_nir_operand(sum, 1 - i);
      if (nir_scalar_equal(tf_nir_operand(sum, i), known))
         return true;
   }
   return false;
}

static bool
find_range(nir_loop *loop, nir_alu_instr *test, struct range *range)
{
   nir_scalar result = nir_get_scalar(&test->def, 0), index = tf_nir_operand(result, 0), step;
   if (!nir_def_is_phi(index.def) || nir_def_block(index.def) != nir_loop_first_block(loop) ||
       index.def->bit_size != 32 || index.def->num_components > 1 ||
       exec_list_length(&nir_def_as_phi(index.def)->srcs) != 2)
      return false;
   *range = (struct range){.end = tf_nir_operand(result, 1),
                           .is_signed = test->op == nir_op_ilt || test->op == nir_op_ige};
   nir_foreach_phi_src(src, nir_def_as_phi(index.def)) {
      nir_scalar value = nir_scalar_resolved(src->src.ssa, 0);
      if (src->pred == nir_cf_node_cf_tree_prev(&loop->cf_node))
         range->start = value;
      else if (split_sum(value, index, &step) && nir_scalar_is_const(step))
         range->step = nir_scalar_as_uint(step);
   }
   return range->step && range->step <= INT32_MAX && !nir_scalar_is_const(range->start);
}

/* NULL if it depends on the start. It has the signedness of the range. */
static nir_def *
count_rounds(nir_builder *b, struct hash_table *bounds, const struct range *range)
{
   uint64_t step = range->step;
   uint64_t last_start = nir_unsigned_upper_bound(b->shader, bounds, range->start);
   if (nir_scalar_is_const(range->end)) {
      uint64_t end = nir_scalar_as_uint(range->end), rounds = DIV_ROUND_UP(end, step);
      bool is_fixed = last_start < end && end + step <= INT32_MAX &&
                      DIV_ROUND_UP(end - last_start, step) == rounds;
      return is_fixed ? nir_imm_int(b, (int)rounds) : NULL;
   }
   nir_scalar length;
   if (step > 1 || !split_sum(range->end, range->start, &length) ||
       (!nir_scalar_is_const(length) &&
        nir_def_block(length.def)->index > nir_cursor_current_block(b->cursor)->index))
      return NULL;
   bool cannot_wrap = (range->is_signed && nir_def_as_alu(range->end.def)->no_signed_wrap) ||
                      last_start + nir_unsigned_upper_bound(b->shader, bounds, length) <= INT32_MAX;
   if (!cannot_wrap)
      return NULL;
   return nir_scalar_is_const(length) ? nir_imm_int(b, (int)nir_scalar_as_int(length))
                                      : nir_mov_scalar(b, length);
}

static bool
count_loop(nir_builder *b, struct hash_table *bounds, nir_loop *loop)
{
   nir_alu_instr *test = find_exit_test(loop);
   struct range range;
   if (!test || !find_range(loop, test, &range))
      return false;
   b->cursor = nir_before_cf_node(&loop->cf_node);
   nir_def *rounds = count_rounds(b, bounds, &range);
   if (!rounds)
      return false;
   nir_def *zero = nir_imm_int(b, 0);
   nir_phi_instr *index = nir_def_as_phi(tf_nir_operand(nir_get_scalar(&test->def, 0), 0).def);
   nir_phi_instr *counter = nir_phi_instr_create(b->shader);
   nir_def_init(&counter->instr, &counter->def, 1, 32);
   nir_foreach_phi_src(src, index) {
      b->cursor = nir_after_block_before_jump(src->pred);
      nir_phi_instr_add_src(counter, src->pred,
                            src->pred == nir_def_block(zero) ? zero
                                                             : nir_iadd_imm(b, &counter->def, 1));
   }
   nir_instr_insert_before(&index->instr, &counter->instr);
   b->cursor = nir_before_instr(&test->instr);
   nir_def_replace(&test->def, nir_build_alu2(b, test->op, &counter->def, rounds));
   return true;
}

bool
tf_nir_count_loops(nir_shader *nir)
{
   struct hash_table *bounds = _mesa_pointer_hash_table_create(NULL);
   bool progress = false;
   nir_foreach_function_impl(impl, nir) {
      nir_metadata_require(impl, nir_metadata_block_index);
      nir_builder b = nir_builder_create(impl);
      bool changed = false;
      nir_foreach_block(block, impl) {
         nir_loop *loop = nir_block_get_following_loop(block);
         changed |= loop && count_loop(&b, bounds, loop);
      }
      progress |= nir_progress(changed, impl, nir_metadata_control_flow);
      _mesa_hash_table_clear(bounds, NULL);
   }
   _mesa_hash_table_destroy(bounds, NULL);
   return progress;
}
