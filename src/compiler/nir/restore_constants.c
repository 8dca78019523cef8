/* LCSSA passes even a constant through a phi, but the offset of an input must be seen to be one.
 * Requires:  scalar phis.
 * Ensures:   no phi has the same constant from all sides.
 * Preserves: control flow, and LCSSA. */
#include "compiler/nir/tf_nir.h"

static bool
restore_constant(nir_builder *b, nir_phi_instr *phi, void *data)
{
   const nir_src *first = NULL;
   nir_foreach_phi_src(source, phi) {
      first = first ? first : &source->src;
      if (!nir_src_is_const(source->src) || nir_src_as_uint(source->src) != nir_src_as_uint(*first))
         return false;
   }
   if (!first)
      return false;
   b->cursor = nir_after_phis(phi->instr.block);
   nir_def_replace(&phi->def, nir_imm_intN_t(b, nir_src_as_uint(*first), phi->def.bit_size));
   return true;
}

bool
tf_nir_restore_constants(nir_shader *nir)
{
   return nir_shader_phi_pass(nir, restore_constant, nir_metadata_control_flow, NULL);
}
