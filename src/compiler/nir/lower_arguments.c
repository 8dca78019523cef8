/* Reads a kernel's arguments from the input block.
 * Requires:  the entry point is as spirv_to_nir made it: it loads or copies each argument from a
 *            uniform variable, whose location is the argument's index.
 * Ensures:   only the variables of images and samplers are still used. A struct is copied into
 *            private memory whole, padding included, since it may be a union.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"
#include "nir_deref.h"

/* The high half of a local pointer in nir_address_format_62bit_generic. */
#define LOCAL_TAG (1 << 30)

static void
copy_argument(nir_builder *b, nir_deref_instr *destination, uint32_t index, uint32_t size)
{
   unsigned piece = 1u << (ffs((int)(size | sizeof(uint32_t))) - 1);
   nir_deref_instr *pieces = nir_build_deref_cast(b, &destination->def, destination->modes,
                                                  glsl_uintN_t_type(piece * 8), piece);
   for (uint32_t offset = 0; offset < size; offset += piece) {
      nir_store_deref(b, nir_build_deref_ptr_as_array(b, pieces, nir_imm_int64(b, offset / piece)),
                      tf_nir_load_input(b, TF_INPUT_ARGUMENT, index, offset, 1, piece * 8), 1);
   }
}

static bool
lower(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct tf_signature *kernel = data;
   bool is_copy = intr->intrinsic == nir_intrinsic_copy_deref;
   if (!is_copy && intr->intrinsic != nir_intrinsic_load_deref)
      return false;
   nir_deref_instr *source = nir_src_as_deref(intr->src[is_copy]);
   if (!b->impl->function->is_entrypoint || !nir_deref_mode_is(source, nir_var_uniform) ||
       glsl_contains_opaque(source->type))
      return false;
   uint32_t index = nir_deref_instr_get_variable(source)->data.location;
   const struct tf_argument *argument = &kernel->arguments[index];

   b->cursor = nir_before_instr(&intr->instr);
   if (is_copy) {
      copy_argument(b, nir_src_as_deref(intr->src[0]), index,
                    MIN2(argument->size, glsl_get_cl_size(source->type)));
      nir_instr_remove(&intr->instr);
      return true;
   }
   unsigned offset = nir_deref_instr_get_const_offset(source, glsl_get_cl_type_size_align);
   unsigned bit_size = argument->kind == TF_ARGUMENT_LOCAL ? 32 : intr->def.bit_size;
   nir_def *value =
      tf_nir_load_input(b, TF_INPUT_ARGUMENT, index, offset, intr->def.num_components, bit_size);
   if (argument->kind == TF_ARGUMENT_LOCAL)
      value = nir_pack_64_2x32_split(b, value, nir_imm_int(b, LOCAL_TAG));
   nir_def_replace(&intr->def, value);
   return true;
}

bool
tf_nir_lower_arguments(nir_shader *nir, const struct tf_signature *kernel)
{
   return nir_shader_intrinsics_pass(nir, lower, nir_metadata_control_flow, (void *)kernel);
}
