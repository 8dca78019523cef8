/* Turns copies of whole objects into loads and stores, in two steps. */
#include "compiler/nir/tf_nir.h"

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
 * Ensures:  no copy_deref or memcpy_deref remains. Reads of a private copy of a table go to the
 * table. */
bool
tf_nir_lower_copies(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_opt_memcpy);
   NIR_PASS(progress, nir, nir_split_var_copies);
   NIR_PASS(progress, nir, nir_opt_copy_prop_vars);
   NIR_PASS(progress, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   NIR_PASS(progress, nir, nir_lower_var_copies);
   NIR_PASS(progress, nir, nir_lower_memcpy);
   return progress;
}
