/* Lanes lie along x. For a kernel whose memory runs along y, the driver swaps the two dimensions of
 * the grid, and this pass swaps them back in what the kernel reads.
 * Requires:  the launch's facts are not folded yet.
 * Preserves: control flow. */
#include "drivers/cpu/compiler/backend.h"

static bool
swap_dimensions(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_local_invocation_id &&
       intr->intrinsic != nir_intrinsic_load_workgroup_id &&
       intr->intrinsic != nir_intrinsic_load_workgroup_size)
      return false;
   b->cursor = nir_after_instr(&intr->instr);
   nir_def_rewrite_uses_after(&intr->def, nir_swizzle(b, &intr->def, (unsigned[]){1, 0, 2}, 3));
   return true;
}

bool
tf_cpu_transpose(nir_shader *nir)
{
   SWAP(nir->info.workgroup_size[0], nir->info.workgroup_size[1]);
   return nir_shader_intrinsics_pass(nir, swap_dimensions, nir_metadata_control_flow, NULL);
}
