/* A struct that is passed by value may be a union, whose other members lie in its padding.
 * Ensures:   copies of types with padding are memcpy_deref.
 * Preserves: control flow. */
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
lower(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_copy_deref)
      return false;
   nir_deref_instr *destination = nir_src_as_deref(intr->src[0]);
   unsigned size = glsl_get_cl_size(destination->type);
   if (!glsl_type_is_struct(destination->type) || occupied_size(destination->type) == size)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_memcpy_deref_with_access(b, destination, nir_src_as_deref(intr->src[1]),
                                nir_imm_int64(b, size), nir_intrinsic_dst_access(intr),
                                nir_intrinsic_src_access(intr));
   nir_instr_remove(&intr->instr);
   return true;
}

bool
tf_nir_copy_padding(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, lower, nir_metadata_control_flow, NULL);
}
