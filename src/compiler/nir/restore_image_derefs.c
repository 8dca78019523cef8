/* Names images, textures and samplers by their variables again, for the drivers that ask for that.
 * Requires:  tf_nir_assign_image_slots has run.
 * Ensures:   the chosen kinds of instruction take derefs; the slots are the variables' bindings.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static nir_def *
deref_slot(nir_builder *b, enum glsl_base_type kind, unsigned slot)
{
   nir_foreach_variable_with_modes(var, b->shader, nir_var_uniform | nir_var_image) {
      if (glsl_get_base_type(var->type) == kind && var->data.driver_location == slot)
         return &nir_build_deref_var(b, var)->def;
   }
   UNREACHABLE("every slot has a variable");
}

static bool
restore_texture(nir_builder *b, nir_tex_instr *tex, void *data)
{
   b->cursor = nir_before_instr(&tex->instr);
   nir_tex_instr_add_src(tex, nir_tex_src_texture_deref,
                         deref_slot(b, GLSL_TYPE_TEXTURE, tex->texture_index));
   if (nir_tex_instr_need_sampler(tex)) {
      nir_tex_instr_add_src(tex, nir_tex_src_sampler_deref,
                            deref_slot(b, GLSL_TYPE_SAMPLER, tex->sampler_index));
   }
   tex->texture_index = tex->sampler_index = 0;
   return true;
}

static nir_intrinsic_op
deref_form(nir_intrinsic_op op)
{
   switch (op) {
   case nir_intrinsic_image_load:
      return nir_intrinsic_image_deref_load;
   case nir_intrinsic_image_store:
      return nir_intrinsic_image_deref_store;
   case nir_intrinsic_image_size:
      return nir_intrinsic_image_deref_size;
   default:
      return op;
   }
}

static bool
restore_image(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   nir_intrinsic_op op = deref_form(intr->intrinsic);
   if (op == intr->intrinsic)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_src_rewrite(&intr->src[0], deref_slot(b, GLSL_TYPE_IMAGE, nir_src_as_uint(intr->src[0])));

   /* The two forms keep their indices in different places. */
   nir_intrinsic_instr old = *intr;
   intr->intrinsic = op;
   memset(intr->const_index, 0, sizeof(intr->const_index));
   nir_intrinsic_set_image_dim(intr, nir_intrinsic_image_dim(&old));
   nir_intrinsic_set_image_array(intr, nir_intrinsic_image_array(&old));
   nir_intrinsic_set_format(intr, nir_intrinsic_format(&old));
   nir_intrinsic_set_access(intr, nir_intrinsic_access(&old));
   if (nir_intrinsic_has_src_type(intr))
      nir_intrinsic_set_src_type(intr, nir_intrinsic_src_type(&old));
   if (nir_intrinsic_has_dest_type(intr))
      nir_intrinsic_set_dest_type(intr, nir_intrinsic_dest_type(&old));
   return true;
}

bool
tf_nir_restore_image_derefs(nir_shader *nir, bool images, bool samplers)
{
   bool progress =
      samplers && nir_shader_tex_pass(nir, restore_texture, nir_metadata_control_flow, NULL);
   progress |=
      images && nir_shader_intrinsics_pass(nir, restore_image, nir_metadata_control_flow, NULL);
   return progress;
}
