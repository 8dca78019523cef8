/* Turns copies of whole objects into loads and stores, in two steps. */
#include "compiler/nir/tf_nir.h"

#define MAX_UNROLLED_BYTES 1024

static unsigned
occupied_size(const glsl_type *type)
{
   if (glsl_type_is_array(type))
      return glsl_get_length(type) * occupied_size(glsl_get_array_element(type));
   if (!glsl_type_is_struct(type))
      return glsl_get_vector_elements(type) * glsl_get_cl_size(glsl_get_scalar_type(type));
   unsigned size = 0;
   for (unsigned i = 0; i < glsl_get_length(type); i++)
      size += occupied_size(glsl_get_struct_field(type, i));
   return size;
}

static bool
copy_padding(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_copy_deref)
      return false;
   nir_deref_instr *destination = nir_src_as_deref(intr->src[0]);
   unsigned size = glsl_get_cl_size(destination->type);
   if (glsl_type_is_vector_or_scalar(destination->type) || occupied_size(destination->type) == size)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_memcpy_deref_with_access(b, destination, nir_src_as_deref(intr->src[1]),
                                nir_imm_int64(b, size), nir_intrinsic_dst_access(intr),
                                nir_intrinsic_src_access(intr));
   nir_instr_remove(&intr->instr);
   return true;
}

static nir_deref_instr *
as_pieces(nir_builder *b, nir_deref_instr *deref, unsigned size)
{
   return nir_build_deref_cast(b, &deref->def, deref->modes, glsl_uintN_t_type(size * 8), size);
}

static unsigned
known_alignment(nir_deref_instr *deref)
{
   uint32_t multiple, offset;
   return nir_get_explicit_deref_align(deref, true, &multiple, &offset)
             ? nir_combined_align(multiple, offset)
             : 1;
}

static void
copy_in_loop(nir_builder *b, nir_intrinsic_instr *copy, nir_deref_instr *destination,
             nir_deref_instr *source, uint64_t size)
{
   unsigned piece = 1u << (ffsll((long long)(size | known_alignment(destination) |
                                             known_alignment(source) | sizeof(uint32_t))) -
                           1);
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint64_t_type(), NULL);
   nir_store_var(b, next, nir_imm_int64(b, 0), 1);
   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   nir_def *index = nir_load_var(b, next);
   nir_def *value = nir_load_deref_with_access(
      b, nir_build_deref_ptr_as_array(b, as_pieces(b, source, piece), index),
      nir_intrinsic_src_access(copy));
   nir_store_deref_with_access(
      b, nir_build_deref_ptr_as_array(b, as_pieces(b, destination, piece), index), value, 1,
      nir_intrinsic_dst_access(copy));
   nir_store_var(b, next, nir_iadd_imm(b, index, 1), 1);
   nir_break_if(b, nir_ieq_imm(b, index, size / piece - 1));
   nir_pop_loop(b, NULL);
}

/* The array that a deref covers with wildcards alone, or else the deref. */
static nir_deref_instr *
whole_array(nir_deref_instr *deref)
{
   while (deref->deref_type == nir_deref_type_array_wildcard)
      deref = nir_deref_instr_parent(deref);
   return deref;
}

static bool
has_wildcard(nir_deref_instr *deref)
{
   while (deref && deref->deref_type != nir_deref_type_array_wildcard)
      deref = nir_deref_instr_parent(deref);
   return deref != NULL;
}

static bool
roll_long_copy(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   bool is_memcpy = intr->intrinsic == nir_intrinsic_memcpy_deref;
   if (is_memcpy ? !nir_src_is_const(intr->src[2]) : intr->intrinsic != nir_intrinsic_copy_deref)
      return false;
   nir_deref_instr *destination = whole_array(nir_src_as_deref(intr->src[0]));
   nir_deref_instr *source = whole_array(nir_src_as_deref(intr->src[1]));
   uint64_t size = is_memcpy ? nir_src_as_uint(intr->src[2]) : glsl_get_cl_size(source->type);
   if (size <= MAX_UNROLLED_BYTES || has_wildcard(destination) || has_wildcard(source))
      return false;
   b->cursor = nir_instr_remove(&intr->instr);
   copy_in_loop(b, intr, destination, source, size);
   return true;
}

/* Ensures:   no copy_deref takes a struct, as nir_lower_vars_to_ssa demands. One with padding is
 *            copied as bytes, since a struct that is passed by value may be a union.
 * Preserves: control flow. */
bool
tf_nir_split_copies(nir_shader *nir)
{
   bool progress = nir_shader_intrinsics_pass(nir, copy_padding, nir_metadata_control_flow, NULL);
   NIR_PASS(progress, nir, nir_split_var_copies);
   return progress;
}

/* Requires: types have explicit layouts.
 * Ensures:  no copy_deref or memcpy_deref remains, and long copies are loops. Reads of a private
 * copy of a table go to the table. */
bool
tf_nir_lower_copies(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_opt_memcpy);
   NIR_PASS(progress, nir, nir_split_var_copies);
   NIR_PASS(progress, nir, tf_nir_forward_stores);
   NIR_PASS(progress, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   NIR_PASS(progress, nir, nir_shader_intrinsics_pass, roll_long_copy, nir_metadata_none, NULL);
   NIR_PASS(progress, nir, nir_lower_var_copies);
   NIR_PASS(progress, nir, nir_lower_memcpy);
   return progress;
}
