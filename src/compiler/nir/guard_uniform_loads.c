/* llvmpipe runs short branches, and the rest of a loop's last round, with every lane off. It makes
 * a load from a uniform address all the same, so `if (p) x = *p` would read a null pointer.
 * Requires:  the driver is llvmpipe, and no load is wider than the input block's 16 bytes.
 * Ensures:   with no lane on, such a load reads the input block or the start of local memory.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
guard(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   bool is_local = intr->intrinsic == nir_intrinsic_load_shared;
   if (!is_local && intr->intrinsic != nir_intrinsic_load_global &&
       intr->intrinsic != nir_intrinsic_load_global_constant)
      return false;
   bool always_runs =
      b->impl->function->is_entrypoint && intr->instr.block->cf_node.parent == &b->impl->cf_node;
   if (always_runs || nir_src_is_divergent(&intr->src[0]) || nir_src_is_const(intr->src[0]))
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   /* llvmpipe's votes are loops; a reduction is a test of the mask. */
   nir_def *any_on = nir_i2b(b, nir_reduce(b, nir_imm_int(b, -1), .reduction_op = nir_op_ior));
   nir_def *zero = nir_imm_int(b, 0);
   nir_def *harmless = is_local ? zero : nir_load_const_buf_base_addr_lvp(b, zero);
   nir_src_rewrite(&intr->src[0], nir_bcsel(b, any_on, intr->src[0].ssa, harmless));
   return true;
}

bool
tf_nir_guard_uniform_loads(nir_shader *nir)
{
   nir_divergence_analysis(nir);
   return nir_shader_intrinsics_pass(nir, guard, nir_metadata_control_flow, NULL);
}
