/* nir_opt_deref turns a load through a cast of a vector into a load of that vector, which it then
 * reinterprets whole. It does so even if that gives more components than NIR allows, as for a byte
 * of a float8. This pass rewrites those loads first.
 * Ensures:   no load goes through a cast of a vector that its own components cannot represent.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
keeps_address(const nir_deref_instr *deref)
{
   return deref->deref_type == nir_deref_type_cast ||
          (deref->deref_type == nir_deref_type_ptr_as_array && nir_src_is_const(deref->arr.index) &&
           nir_src_as_int(deref->arr.index) == 0);
}

static bool
widen(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   if (load->intrinsic != nir_intrinsic_load_deref || load->def.bit_size == 1)
      return false;
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   while (keeps_address(deref) && (deref = nir_deref_instr_parent(deref))) {
      if (!glsl_type_is_vector(deref->type))
         continue;
      unsigned bit_size = load->def.bit_size;
      unsigned count = glsl_get_components(deref->type) * glsl_get_bit_size(deref->type) / bit_size;
      if (count <= NIR_MAX_VEC_COMPONENTS)
         continue;
      b->cursor = nir_before_instr(&load->instr);
      nir_def *whole = nir_load_deref_with_access(b, deref, nir_intrinsic_access(load));
      nir_def_replace(&load->def,
                      nir_extract_bits(b, &whole, 1, 0, load->num_components, bit_size));
      return true;
   }
   return false;
}

bool
tf_nir_widen_punned_loads(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, widen, nir_metadata_control_flow, NULL);
}
