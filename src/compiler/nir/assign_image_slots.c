/* Gives each image and sampler that is used a slot of Gallium's.
 * Requires: only the entry point uses them; format queries are lowered.
 * Ensures:  read-only images are textures. Instructions name constant slots, which ir maps to
 *           arguments. Equal samplers written in the source share one. The variables stay, for
 *           their types, with the slot as their binding.
 * Fails:    if the kernel chooses an image or a sampler as it runs, or uses too many images. */
#include "compiler/nir/tf_nir.h"
#include "util/u_dynarray.h"

struct slots {
   struct util_dynarray textures, images, samplers;
};

static bool
is_static(nir_src handle)
{
   nir_deref_instr *deref = nir_src_as_deref(handle);
   return deref && deref->deref_type == nir_deref_type_var;
}

static bool
has_dynamic_handle(nir_builder *b, nir_instr *instr, void *data)
{
   bool *found = data;
   if (instr->type == nir_instr_type_tex) {
      nir_tex_instr *tex = nir_instr_as_tex(instr);
      for (unsigned i = 0; i < tex->num_srcs; i++) {
         *found |= (tex->src[i].src_type == nir_tex_src_texture_deref ||
                    tex->src[i].src_type == nir_tex_src_sampler_deref) &&
                   !is_static(tex->src[i].src);
      }
   } else if (instr->type == nir_instr_type_intrinsic) {
      nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      *found |= nir_intrinsic_has_image_dim(intr) && !is_static(intr->src[0]);
   }
   return false;
}

static struct tf_sampler_slot
sampler_slot(const nir_variable *var)
{
   if (!var->data.sampler.is_inline_sampler)
      return (struct tf_sampler_slot){var->data.location};
   /* SPIR-V lists the modes in OpenCL's order, but from zero. */
   return (struct tf_sampler_slot){
      TF_NO_ARGUMENT,
      {var->data.sampler.normalized_coordinates,
       /* The source can give bits that name no mode. */
       MIN2(CL_ADDRESS_NONE + var->data.sampler.addressing_mode, CL_ADDRESS_MIRRORED_REPEAT),
       CL_FILTER_NEAREST + var->data.sampler.filter_mode},
   };
}

static void
assign(nir_shader *nir, struct slots *slots, nir_variable *var)
{
   unsigned slot;
   if (glsl_type_is_sampler(var->type)) {
      slot = util_dynarray_num_elements(&slots->samplers, struct tf_sampler_slot);
      util_dynarray_append_typed(&slots->samplers, struct tf_sampler_slot, sampler_slot(var));
   } else {
      struct util_dynarray *list =
         var->data.mode == nir_var_image ? &slots->images : &slots->textures;
      slot = util_dynarray_num_elements(list, uint32_t);
      util_dynarray_append_typed(list, uint32_t, var->data.location);
   }
   var->data.binding = (int)slot;
   var->data.driver_location = slot;
}

static unsigned
take_slot(nir_tex_instr *tex, nir_tex_src_type type)
{
   nir_deref_instr *deref = nir_steal_tex_deref(tex, type);
   return deref ? deref->var->data.binding : 0;
}

static bool
use_slots(nir_builder *b, nir_instr *instr, void *data)
{
   if (instr->type == nir_instr_type_tex) {
      nir_tex_instr *tex = nir_instr_as_tex(instr);
      tex->texture_index = take_slot(tex, nir_tex_src_texture_deref);
      tex->sampler_index = take_slot(tex, nir_tex_src_sampler_deref);
      return true;
   }
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (!intr || !nir_intrinsic_has_image_dim(intr))
      return false;

   /* A depth image gives a scalar, but drivers always load four components. */
   if (intr->intrinsic == nir_intrinsic_image_deref_load && intr->num_components == 1) {
      intr->def.num_components = intr->num_components = 4;
      b->cursor = nir_after_instr(instr);
      nir_def_rewrite_uses_after(&intr->def, nir_channel(b, &intr->def, 0));
   }
   b->cursor = nir_before_instr(instr);
   nir_rewrite_image_intrinsic(intr, nir_imm_int(b, nir_intrinsic_get_var(intr, 0)->data.binding),
                               nir_image_intrinsic_type_default);
   return true;
}

bool
tf_nir_assign_image_slots(nir_shader *nir, struct tf_kernel_ir *ir, char **log)
{
   const nir_variable_mode modes = nir_var_uniform | nir_var_image;
   bool is_dynamic = false;
   nir_shader_instructions_pass(nir, has_dynamic_handle, nir_metadata_all, &is_dynamic);
   if (is_dynamic) {
      ralloc_strcat(log, "error: an image or a sampler is chosen at run time\n");
      return false;
   }
   nir_remove_dead_derefs(nir);
   nir_remove_dead_variables(nir, modes, NULL);
   nir_dedup_inline_samplers(nir);
   nir_lower_readonly_images_to_tex(nir, true);

   struct slots slots;
   util_dynarray_init(&slots.textures, nir);
   util_dynarray_init(&slots.images, nir);
   util_dynarray_init(&slots.samplers, nir);
   nir_foreach_variable_with_modes(var, nir, modes)
      assign(nir, &slots, var);
   nir_shader_instructions_pass(nir, use_slots, nir_metadata_control_flow, NULL);
   nir_remove_dead_derefs(nir);

   ir->textures = slots.textures.data;
   ir->images = slots.images.data;
   ir->samplers = slots.samplers.data;
   ir->texture_count = util_dynarray_num_elements(&slots.textures, uint32_t);
   ir->image_count = util_dynarray_num_elements(&slots.images, uint32_t);
   ir->sampler_count = util_dynarray_num_elements(&slots.samplers, struct tf_sampler_slot);
   if (ir->texture_count > TF_MAX_TEXTURES || ir->image_count > TF_MAX_IMAGES) {
      ralloc_strcat(log, "error: more images are used than the device takes\n");
      return false;
   }
   return true;
}
