/* The arithmetic of indices and addresses. */
#include "shader.h"

#include "nir_range_analysis.h"

static nir_def *
at_most(nir_builder *b, uint32_t mask)
{
   return nir_u2u64(b, nir_iand_imm(b, tf_unknown(b, 1, 32), mask));
}

TF_TEST(a_truncated_sum_is_narrow)
{
   nir_builder *b = tf_new_kernel();
   nir_def *sum = nir_iadd(b, nir_i2i64(b, tf_unknown(b, 1, 32)), tf_unknown(b, 1, 64));
   nir_src *kept = tf_keep(b, nir_u2u32(b, sum));
   TF_CHECK(TF_RUN(b, tf_nir_narrow_integers));
   TF_CHECK_EQ(nir_src_as_alu(*kept)->op, nir_op_iadd);
   TF_CHECK(!nir_src_as_alu(*kept)->no_signed_wrap);
}

TF_TEST(a_sum_that_fits_is_narrow_and_does_not_wrap)
{
   nir_builder *b = tf_new_kernel();
   nir_src *kept = tf_keep(b, nir_iadd(b, at_most(b, INT32_MAX), at_most(b, 255)));
   TF_CHECK(TF_RUN(b, tf_nir_narrow_integers));
   nir_alu_instr *sum = nir_src_as_alu(nir_src_as_alu(*kept)->src[0].src);
   TF_CHECK(sum->def.bit_size == 32 && sum->no_unsigned_wrap && !sum->no_signed_wrap);
}

TF_TEST(what_may_not_fit_stays_wide)
{
   nir_builder *b = tf_new_kernel();
   nir_def *any = at_most(b, UINT32_MAX), *signed_value = nir_i2i64(b, tf_unknown(b, 1, 32));
   tf_keep(b, nir_iadd_imm(b, any, 1));
   tf_keep(b, nir_imul(b, at_most(b, 0x1ffff), at_most(b, 0xffff)));
   tf_keep(b, nir_udiv(b, signed_value, any));
   tf_keep(b, nir_b2i32(b, nir_ilt_imm(b, any, 5)));
   tf_keep(b, nir_u2u32(b, nir_ishl_imm(b, any, 33)));
   tf_keep(b, nir_u2u32(b, nir_imul(b, tf_unknown(b, 1, 64), tf_unknown(b, 1, 64))));
   TF_CHECK(!TF_RUN(b, tf_nir_narrow_integers));
}

/* Builds a[4 * i - 1] of floats, and returns the constant that ends its address, or zero. */
static int64_t
final_offset(bool no_signed_wrap, uint64_t reach)
{
   nir_builder *b = tf_new_kernel();
   nir_def *product = nir_imul(b, tf_unknown(b, 1, 32), nir_imm_int(b, 4));
   nir_def *index = nir_isub(b, product, nir_imm_int(b, 1));
   nir_def_as_alu(product)->no_signed_wrap = nir_def_as_alu(index)->no_signed_wrap = no_signed_wrap;
   nir_def *address = nir_iadd(b, tf_unknown(b, 1, 64), nir_imul_imm(b, nir_i2i64(b, index), 4));
   nir_intrinsic_instr *store = nir_store_global(b, nir_imm_int(b, 0), address);
   tf_nir_optimize(b->shader);
   TF_RUN(b, tf_nir_split_offsets, reach);
   nir_src last = nir_src_as_alu(store->src[1])->src[1].src;
   return nir_src_is_const(last) ? nir_src_as_int(last) : 0;
}

TF_TEST(a_constant_leaves_an_index_only_if_it_does_not_wrap)
{
   TF_CHECK_EQ(final_offset(true, UINT64_MAX), -4);
   TF_CHECK_EQ(final_offset(false, UINT64_MAX), 0);
}

TF_TEST(an_index_into_a_small_buffer_cannot_wrap)
{
   TF_CHECK_EQ(final_offset(false, UINT32_MAX), -4);
   TF_CHECK_EQ(final_offset(false, (uint64_t)8 << 30), 0);
}

TF_TEST(only_an_address_from_outside_leaves_its_branch)
{
   nir_builder *b = tf_new_kernel();
   nir_def *base = tf_unknown(b, 1, 64), *index = tf_unknown(b, 1, 32);
   nir_if *branch = nir_push_if(b, nir_ilt_imm(b, index, 9));
   nir_def *early = nir_iadd(b, base, nir_ishl_imm(b, nir_i2i64(b, index), 2));
   nir_def *late = nir_iadd(b, base, nir_i2i64(b, nir_load_global(b, 1, 32, early)));
   nir_store_global(b, index, late);
   nir_pop_if(b, branch);
   TF_CHECK(TF_RUN(b, tf_nir_hoist_addresses));
   TF_CHECK(nir_def_block(early) == nir_def_block(index));
   TF_CHECK(nir_def_block(late) == nir_if_first_then_block(branch));
}

/* for (i = start; i < end; i += step). Returns what its test then compares with. */
static nir_src *
end_of_counted_loop(nir_builder *b, nir_def *start, nir_def *end, unsigned step)
{
   nir_variable *variable = nir_local_variable_create(b->impl, glsl_int_type(), NULL);
   nir_store_var(b, variable, start, 1);
   nir_push_loop(b);
   nir_def *index = nir_load_var(b, variable);
   nir_if *exit = nir_push_if(b, nir_ige(b, index, end));
   nir_jump(b, nir_jump_break);
   nir_pop_if(b, NULL);
   tf_keep(b, index);
   nir_store_var(b, variable, nir_iadd_imm(b, index, step), 1);
   nir_pop_loop(b, NULL);
   tf_nir_tidy(b->shader);
   return TF_RUN(b, tf_nir_count_loops) ? &nir_src_as_alu(exit->condition)->src[1].src : NULL;
}

static nir_src *
end_of_strided_loop(int end, unsigned step)
{
   nir_builder *b = tf_new_kernel();
   return end_of_counted_loop(b, nir_iand_imm(b, tf_unknown(b, 1, 32), 63), nir_imm_int(b, end),
                              step);
}

TF_TEST(a_strided_loop_is_counted_if_every_start_gives_the_same_rounds)
{
   TF_CHECK_EQ(tf_constant(end_of_strided_loop(256, 64)), 4);
   TF_CHECK_EQ(tf_constant(end_of_strided_loop(200, 128)), 2);
   TF_CHECK(!end_of_strided_loop(255, 64));
   TF_CHECK(!end_of_strided_loop(256, 32));
   TF_CHECK(!end_of_strided_loop(-64, 64));
}

TF_TEST(a_run_is_counted_unless_its_end_may_wrap)
{
   for (unsigned may_wrap = 0; may_wrap < 2; may_wrap++) {
      nir_builder *b = tf_new_kernel();
      nir_def *start = tf_unknown(b, 1, 32), *length = tf_unknown(b, 1, 32);
      nir_def *end = nir_iadd(b, length, start);
      nir_def_as_alu(end)->no_signed_wrap = !may_wrap;
      nir_src *counted = end_of_counted_loop(b, start, end, 1);
      TF_CHECK(may_wrap ? !counted : counted && counted->ssa == length);
   }
}

static nir_def *
minus(nir_builder *b, nir_def *left, nir_def *right)
{
   return nir_iadd(b, left, nir_ineg(b, right));
}

TF_TEST(a_distance_is_an_absolute_value_only_where_that_cannot_overflow)
{
   nir_builder *b = tf_new_kernel();
   nir_def *x = nir_u2u32(b, tf_unknown(b, 1, 8)), *y = nir_u2u32(b, tf_unknown(b, 1, 8));
   nir_def *any = tf_unknown(b, 1, 32);
   nir_src *of_bytes = tf_keep(b, nir_bcsel(b, nir_ilt(b, x, y), minus(b, y, x), minus(b, x, y)));
   tf_keep(b, nir_bcsel(b, nir_uge(b, x, any), minus(b, x, any), minus(b, any, x)));
   nir_src *negative = tf_keep(b, nir_bcsel(b, nir_ilt(b, x, y), minus(b, x, y), minus(b, y, x)));
   TF_CHECK(TF_RUN(b, tf_nir_find_distances));
   TF_CHECK_EQ(nir_src_as_alu(*of_bytes)->op, nir_op_iabs);
   TF_CHECK_EQ(tf_count_alu(b->shader, nir_op_iabs), 1);
   TF_CHECK_EQ(nir_src_as_alu(*negative)->op, nir_op_bcsel);
}

TF_TEST(a_constant_that_leaves_a_loop_is_still_seen_to_be_one)
{
   nir_builder *b = tf_new_kernel();
   nir_push_loop(b);
   nir_def *constant = nir_imm_int(b, 8);
   nir_break_if(b, nir_ult(b, tf_unknown(b, 1, 32), constant));
   nir_pop_loop(b, NULL);
   nir_src *after = tf_keep(b, constant);
   nir_convert_to_lcssa(b->shader, false, false);
   TF_CHECK(TF_RUN(b, tf_nir_restore_constants));
   TF_CHECK_EQ(tf_constant(after), 8);
}

static uint32_t
bound_of(nir_builder *b, nir_def *value)
{
   return nir_unsigned_upper_bound(b->shader, _mesa_pointer_hash_table_create(b->shader),
                                   nir_get_scalar(value, 0));
}

TF_TEST(bounds_hold_for_products_that_wrap_and_for_signed_shifts)
{
   nir_builder *b = tf_new_kernel();
   nir_def *word = tf_unknown(b, 1, 32), *byte = tf_unknown(b, 1, 8);
   TF_CHECK_EQ(bound_of(b, nir_ushr_imm(b, nir_imul_imm(b, word, 2654435761u), 28)), 15);
   TF_CHECK_EQ(bound_of(b, nir_imul_imm(b, nir_u2u32(b, byte), 3)), 765);
   TF_CHECK_EQ(bound_of(b, nir_ishr_imm(b, byte, 4)), 255);
   TF_CHECK_EQ(bound_of(b, nir_ishr_imm(b, nir_iand_imm(b, byte, 127), 4)), 7);
   TF_CHECK_EQ(bound_of(b, nir_ishr(b, nir_ishl_imm(b, word, 31), word)), UINT32_MAX);
}
