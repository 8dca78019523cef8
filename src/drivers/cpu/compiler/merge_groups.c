/* Lets a vector span several small groups. The driver runs the range in groups of its own, and the
 * kernel's local id and group id are worked out from the place in the range.
 * Requires:  the groups share nothing; the launch's facts are not folded yet.
 * Preserves: control flow. */
#include "drivers/cpu/compiler/backend.h"

static bool
restore_ids(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const uint16_t *size = data;
   bool is_local = intr->intrinsic == nir_intrinsic_load_local_invocation_id;
   bool is_size = intr->intrinsic == nir_intrinsic_load_workgroup_size;
   if (!is_local && !is_size && intr->intrinsic != nir_intrinsic_load_workgroup_id)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def *group = nir_load_workgroup_id(b);
   nir_def *first = nir_imul(b, group, nir_load_workgroup_size(b));
   nir_def *place = nir_iadd(b, first, nir_load_local_invocation_id(b));
   nir_def *ids[3];
   for (unsigned i = 0; i < 3; i++) {
      nir_def *id = nir_channel(b, place, i);
      ids[i] = is_size    ? nir_imm_int(b, size[i])
               : is_local ? nir_umod_imm(b, id, size[i])
                          : nir_udiv_imm(b, id, size[i]);
   }
   nir_def_replace(&intr->def, nir_vec(b, ids, 3));
   return true;
}

bool
tf_cpu_merge_groups(nir_shader *nir, const uint16_t size[3])
{
   nir->info.workgroup_size_variable = true;
   return nir_shader_intrinsics_pass(nir, restore_ids, nir_metadata_control_flow, (void *)size);
}
