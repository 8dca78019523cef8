/* Numbers work-items by their place in the sub-groups. llvmpipe would find the same ids by
 * dividing, lane by lane, by a size that it learns only at launch; a GPU may number them in tiles.
 * Requires:  the driver packs work-items into sub-groups of that many lanes.
 * Ensures:   the entry point computes local ids from the sub-group and the lane, so a sub-group is
 * a run of linear ids. If rows are whole sub-groups, y and z are visibly uniform. Preserves:
 * control flow. */
#include "compiler/nir/tf_nir.h"

static nir_def *
id_in_variable_group(nir_builder *b, nir_def *index)
{
   nir_def *size = nir_load_workgroup_size(b);
   nir_def *width = nir_channel(b, size, 0), *height = nir_channel(b, size, 1);
   nir_def *row = nir_udiv(b, index, width);
   return nir_vec3(b, nir_umod(b, index, width), nir_umod(b, row, height),
                   nir_udiv(b, row, height));
}

static bool
derive(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const unsigned *lanes = data;
   const uint16_t *size = b->shader->info.workgroup_size;
   /* llvmpipe does not pass the sub-group's id to other functions. */
   if (intr->intrinsic != nir_intrinsic_load_local_invocation_id ||
       !b->impl->function->is_entrypoint)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *first = nir_imul_imm(b, nir_load_subgroup_id(b), *lanes);
   nir_def *lane = nir_load_subgroup_invocation(b);
   if (b->shader->info.workgroup_size_variable) {
      nir_def_replace(&intr->def, id_in_variable_group(b, nir_iadd(b, first, lane)));
      return true;
   }
   bool whole_rows = size[0] % *lanes == 0;
   nir_def *index = whole_rows ? first : nir_iadd(b, first, lane);
   nir_def *row = nir_udiv_imm(b, index, size[0]);
   nir_def *x = size[1] * size[2] > 1 ? nir_umod_imm(b, index, size[0]) : index;
   nir_def *y = size[2] > 1 ? nir_umod_imm(b, row, size[1]) : row;
   nir_def_replace(&intr->def, nir_vec3(b, whole_rows ? nir_iadd(b, x, lane) : x, y,
                                        nir_udiv_imm(b, row, size[1])));
   return true;
}

bool
tf_nir_derive_local_ids(nir_shader *nir, unsigned lanes)
{
   return nir_shader_intrinsics_pass(nir, derive, nir_metadata_control_flow, &lanes);
}
