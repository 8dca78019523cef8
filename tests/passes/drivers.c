/* The passes that serve Mesa's drivers. */
#include "shader.h"

static bool
drops_fence(mesa_scope execution, mesa_scope memory)
{
   nir_builder *b = tf_new_kernel();
   nir_barrier(b, execution, memory, NIR_MEMORY_ACQ_REL, nir_var_mem_global);
   return TF_RUN(b, tf_nir_drop_group_fences);
}

TF_TEST(only_a_group_barrier_loses_its_fence)
{
   TF_CHECK(drops_fence(SCOPE_WORKGROUP, SCOPE_WORKGROUP));
   TF_CHECK(!drops_fence(SCOPE_WORKGROUP, SCOPE_DEVICE));
   TF_CHECK(!drops_fence(SCOPE_NONE, SCOPE_WORKGROUP));
}

static unsigned
bits_of_two_floats(unsigned alignment, bool on_host)
{
   nir_builder *b = tf_new_kernel();
   nir_def *address = tf_unknown(b, 1, 64);
   nir_def *first = nir_load_global(b, 1, 32, address, .align_mul = alignment);
   nir_def *second = nir_load_global(b, 1, 32, nir_iadd_imm(b, address, 4), .align_mul = 4);
   nir_src *kept = tf_keep(b, nir_fadd(b, first, second));
   TF_RUN(b, tf_nir_shape_accesses, on_host);
   tf_nir_tidy(b->shader);
   nir_def *source = nir_src_as_alu(*kept)->src[0].src.ssa;
   while (nir_def_is_alu(source))
      source = nir_def_as_alu(source)->src[0].src.ssa;
   return source->bit_size;
}

TF_TEST(neighbours_merge_where_alignment_allows)
{
   TF_CHECK_EQ(bits_of_two_floats(8, false), 64);
   TF_CHECK_EQ(bits_of_two_floats(4, false), 32);
   TF_CHECK_EQ(bits_of_two_floats(4, true), 64);
}

static bool
second_id_is_uniform(uint16_t width)
{
   nir_builder *b = tf_new_kernel();
   nir_src *kept = tf_keep(b, nir_channel(b, nir_load_local_invocation_id(b), 1));
   TF_RUN(b, tf_nir_fold_launch_facts, &(struct tf_launch_facts){{width, 4, 1}}, NULL, 0);
   TF_CHECK(TF_RUN(b, tf_nir_derive_local_ids, 8));
   TF_CHECK_EQ(tf_count_intrinsics(b->shader, nir_intrinsic_load_local_invocation_id), 0);
   tf_nir_tidy(b->shader);
   nir_divergence_analysis(b->shader);
   return !nir_src_is_divergent(kept);
}

TF_TEST(rows_of_whole_vectors_are_uniform)
{
   TF_CHECK(second_id_is_uniform(16));
   TF_CHECK(!second_id_is_uniform(12));
}

static void
replace_by(nir_builder *b, nir_intrinsic_op op, const int *values)
{
   nir_intrinsic_instr *load = tf_find_intrinsic(b->shader, op);
   b->cursor = nir_before_instr(&load->instr);
   nir_def *constant = nir_imm_ivec3(b, values[0], values[1], values[2]);
   nir_def_replace(&load->def, nir_trim_vector(b, constant, load->def.num_components));
}

TF_TEST(ids_follow_the_subgroups_in_a_group_of_any_size)
{
   nir_builder *b = tf_new_kernel();
   nir_def *id = nir_load_local_invocation_id(b);
   nir_src *kept[3];
   for (unsigned i = 0; i < 3; i++)
      kept[i] = tf_keep(b, nir_channel(b, id, i));
   TF_CHECK(TF_RUN(b, tf_nir_derive_local_ids, 32));
   replace_by(b, nir_intrinsic_load_workgroup_size, (int[3]){5, 6, 7});
   replace_by(b, nir_intrinsic_load_subgroup_id, (int[3]){3});
   replace_by(b, nir_intrinsic_load_subgroup_invocation, (int[3]){18});
   tf_nir_tidy(b->shader);
   /* 3 * 32 + 18 = 4 + 5 * (4 + 6 * 3) */
   TF_CHECK_EQ(tf_constant(kept[0]), 4);
   TF_CHECK_EQ(tf_constant(kept[1]), 4);
   TF_CHECK_EQ(tf_constant(kept[2]), 3);
}

static bool
guards_load(bool in_branch, bool is_uniform)
{
   nir_builder *b = tf_new_kernel();
   nir_def *id = is_uniform ? nir_load_workgroup_id(b) : nir_load_local_invocation_id(b);
   nir_def *offset = nir_channel(b, id, 0);
   if (in_branch)
      nir_push_if(b, nir_ult_imm(b, offset, 8));
   tf_keep(b, nir_load_shared(b, 1, 8, offset));
   return TF_RUN(b, tf_nir_guard_uniform_loads);
}

TF_TEST(only_uniform_loads_in_branches_are_guarded)
{
   TF_CHECK(guards_load(true, true));
   TF_CHECK(!guards_load(false, true));
   TF_CHECK(!guards_load(true, false));
}

TF_TEST(invariants_leave_a_loop_from_behind_its_exit)
{
   nir_builder *b = tf_new_kernel();
   nir_def *outside = tf_unknown(b, 1, 32);
   nir_push_loop(b);
   nir_def *inside = tf_unknown(b, 1, 32);
   nir_break_if(b, nir_i2b(b, inside));
   nir_def *invariant = nir_imul_imm(b, outside, 3), *varying = nir_iadd(b, invariant, inside);
   nir_pop_loop(b, NULL);
   TF_CHECK(TF_RUN(b, tf_nir_hoist_invariants));
   TF_CHECK(nir_def_block(invariant) == nir_def_block(outside));
   TF_CHECK(nir_def_block(varying) != nir_def_block(outside));
}
