/* llvmpipe makes a processor fence of every memory barrier, once for each vector of work-items. A
 * group that runs on one thread sees its own stores without one.
 * Requires:  the driver runs a work-group on one thread, and NIR will not move memory accesses
 * again. Ensures:   control barriers whose memory scope is the work-group order no memory.
 * Preserves: everything else. */
#include "compiler/nir/tf_nir.h"

static bool
drop(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_barrier || !nir_intrinsic_memory_semantics(intr) ||
       nir_intrinsic_execution_scope(intr) == SCOPE_NONE ||
       nir_intrinsic_memory_scope(intr) > SCOPE_WORKGROUP)
      return false;
   nir_intrinsic_set_memory_semantics(intr, 0);
   return true;
}

bool
tf_nir_drop_group_fences(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, drop, nir_metadata_all, NULL);
}
