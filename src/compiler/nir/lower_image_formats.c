/* Answers get_image_channel_data_type and get_image_channel_order from the input block.
 * Requires:  the image is a deref of its argument's variable.
 * Ensures:   each query reads its own argument's cl_image_format, and gives SPIR-V's number for it.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
lower(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   bool is_order = intr->intrinsic == nir_intrinsic_image_deref_order;
   if (!is_order && intr->intrinsic != nir_intrinsic_image_deref_format)
      return false;
   nir_variable *image = nir_intrinsic_get_var(intr, 0);
   if (!image)
      return false;

   uint32_t offset = is_order ? offsetof(cl_image_format, image_channel_order)
                              : offsetof(cl_image_format, image_channel_data_type);
   b->cursor = nir_before_instr(&intr->instr);
   nir_def *value =
      tf_nir_load_input(b, TF_INPUT_IMAGE_FORMAT, image->data.location, offset, 1, 32);
   /* SPIR-V lists both in OpenCL's order, but from zero. */
   value = nir_iadd_imm(b, value, is_order ? -CL_R : -CL_SNORM_INT8);
   nir_def_replace(&intr->def, nir_u2uN(b, value, intr->def.bit_size));
   return true;
}

bool
tf_nir_lower_image_formats(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, lower, nir_metadata_control_flow, NULL);
}
