/* Private variables, copies and the layout of memory. */
#include "shader.h"

static nir_deref_instr *
private_words(nir_builder *b, unsigned count)
{
   const glsl_type *type = glsl_array_type(glsl_uint_type(), count, 4);
   return nir_build_deref_var(b, nir_local_variable_create(b->impl, type, NULL));
}

static nir_def *
load_short(nir_builder *b, nir_deref_instr *array, nir_def *index)
{
   nir_deref_instr *shorts =
      nir_build_deref_cast(b, &array->def, array->modes, glsl_uint16_t_type(), 2);
   return nir_load_deref(b, nir_build_deref_ptr_as_array(b, shorts, index));
}

TF_TEST(a_punned_array_becomes_values)
{
   nir_builder *b = tf_new_kernel();
   nir_deref_instr *words = private_words(b, 2);
   nir_store_deref(b, nir_build_deref_array_imm(b, words, 1), nir_imm_int(b, 0x12345678), 1);
   nir_src *kept = tf_keep(b, load_short(b, words, nir_imm_int64(b, 3)));
   TF_CHECK(TF_RUN(b, tf_nir_split_private));
   tf_nir_tidy(b->shader);
   TF_CHECK_EQ(tf_constant(kept), 0x1234);
}

TF_TEST(other_arrays_stay_whole)
{
   nir_builder *b = tf_new_kernel();
   tf_keep(b, load_short(b, private_words(b, 2), tf_unknown(b, 1, 64)));
   tf_keep(b, load_short(b, private_words(b, 2), nir_imm_int64(b, 4)));
   nir_deref_instr *escaping = private_words(b, 2);
   tf_keep(b, load_short(b, escaping, nir_imm_int64(b, 0)));
   tf_keep(b, &escaping->def);
   TF_CHECK(!TF_RUN(b, tf_nir_split_private));
}

static uint32_t
private_size_after_loops(unsigned count, unsigned trips, bool counter_is_index)
{
   nir_builder *b = tf_new_kernel();
   nir_deref_instr *words = private_words(b, 64);
   nir_variable *counter = nir_local_variable_create(b->impl, glsl_uint_type(), NULL);
   for (unsigned loop = 0; loop < count; loop++) {
      nir_store_var(b, counter, nir_imm_int(b, 0), 1);
      nir_push_loop(b);
      nir_def *i = nir_load_var(b, counter), *value = tf_unknown(b, 1, 32);
      nir_break_if(b, nir_uge_imm(b, i, trips));
      nir_def *index = nir_u2u64(b, counter_is_index ? i : value);
      nir_store_deref(b, nir_build_deref_array(b, words, index), value, 1);
      nir_store_var(b, counter, nir_iadd_imm(b, i, 1), 1);
      nir_pop_loop(b, NULL);
      tf_keep(b, nir_load_deref(b, nir_build_deref_array_imm(b, words, 7)));
   }

   tf_nir_optimize(b->shader);
   TF_CHECK_EQ(tf_count_instructions(b->shader, nir_instr_type_jump), !counter_is_index);
   struct tf_kernel_ir ir = {0};
   TF_RUN(b, tf_nir_lower_memory, &ir);
   return ir.private_size;
}

TF_TEST(a_long_loop_is_unrolled_only_to_free_an_array)
{
   TF_CHECK_EQ(private_size_after_loops(1, 48, true), 0);
   TF_CHECK_EQ(private_size_after_loops(1, 48, false), 256);
}

TF_TEST(all_of_a_long_sequence_of_loops_is_unrolled)
{
   TF_CHECK_EQ(private_size_after_loops(40, 8, true), 0);
}

static bool
picks_from_array(unsigned constant_stores)
{
   nir_builder *b = tf_new_kernel();
   nir_deref_instr *words = private_words(b, 16);
   for (unsigned i = 0; i < constant_stores; i++)
      nir_store_deref(b, nir_build_deref_array_imm(b, words, i), tf_unknown(b, 1, 32), 1);
   tf_keep(b, nir_load_deref(b, nir_build_deref_array(b, words, tf_unknown(b, 1, 64))));
   return TF_RUN(b, tf_nir_pick_elements);
}

TF_TEST(an_element_is_chosen_only_if_that_spares_enough_accesses)
{
   TF_CHECK(picks_from_array(16));
   TF_CHECK(!picks_from_array(2));
}

TF_TEST(padding_is_copied_too)
{
   nir_builder *b = tf_new_kernel();
   const glsl_struct_field fields[] = {
      {glsl_uint8_t_type(), "a", .offset = 0},
      {glsl_uint_type(), "b", .offset = 4},
   };
   const glsl_type *type = glsl_struct_type(fields, 2, "pair", false);
   nir_deref_instr *source = private_words(b, 2);
   nir_store_deref(b, nir_build_deref_array_imm(b, source, 0), nir_imm_int(b, 0x12345678), 1);
   nir_deref_instr *copy = nir_build_deref_var(b, nir_local_variable_create(b->impl, type, NULL));
   nir_copy_deref(b, copy, nir_build_deref_cast(b, &source->def, source->modes, type, 0));
   nir_src *kept = tf_keep(b, load_short(b, copy, nir_imm_int64(b, 1)));

   TF_CHECK(TF_RUN(b, tf_nir_split_copies) && TF_RUN(b, tf_nir_lower_copies));
   tf_nir_tidy(b->shader);
   TF_RUN(b, tf_nir_split_private);
   tf_nir_optimize(b->shader);
   TF_CHECK_EQ(tf_constant(kept), 0x1234);
}

TF_TEST(used_variables_get_aligned_places)
{
   nir_builder *b = tf_new_kernel();
   tf_keep(b, nir_load_var(
                 b, nir_variable_create(b->shader, nir_var_mem_shared, glsl_uint8_t_type(), NULL)));
   nir_variable_create(b->shader, nir_var_mem_shared, glsl_vec4_type(), "unused");
   tf_keep(b, nir_load_var(
                 b, nir_variable_create(b->shader, nir_var_mem_shared, glsl_vec_type(3), NULL)));
   nir_variable *table =
      nir_variable_create(b->shader, nir_var_mem_constant, glsl_uint_type(), NULL);
   table->constant_initializer = rzalloc(b->shader, nir_constant);
   table->constant_initializer->values[0].u32 = 42;
   nir_src *known = tf_keep(b, load_short(b, nir_build_deref_var(b, table), nir_imm_int64(b, 0)));
   tf_keep(b, load_short(b, nir_build_deref_var(b, table), tf_unknown(b, 1, 64)));

   struct tf_kernel_ir ir = {0};
   TF_CHECK(TF_RUN(b, tf_nir_lower_memory, &ir));
   TF_CHECK_EQ(ir.local_size, 32);
   TF_CHECK_EQ(tf_constant(known), 42);
   TF_CHECK(ir.constant_data_size == 4 && *(const uint32_t *)ir.constant_data == 42);
   TF_RUN(b, tf_nir_pack_inputs, NULL, &ir);
   TF_CHECK(ir.input_count == 1 && ir.inputs[0].kind == TF_INPUT_CONSTANT_DATA);
}
