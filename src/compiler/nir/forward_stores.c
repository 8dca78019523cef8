/* Replaces loads by what was last stored or loaded there. NIR's pass assumes that a store to a
 * private variable cannot change what a pointer to private memory sees, so it must not learn
 * anything through such pointers: they are volatile while it runs.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
goes_through_private_pointer(const nir_intrinsic_instr *intr)
{
   for (unsigned i = 0; i < nir_intrinsic_infos[intr->intrinsic].num_srcs; i++) {
      nir_deref_instr *deref = nir_src_as_deref(intr->src[i]);
      if (deref && nir_deref_mode_may_be(deref, nir_var_function_temp) &&
          !nir_deref_instr_get_variable(deref))
         return true;
   }
   return false;
}

/* Nothing else can see private memory, so whether the source called it volatile does not matter. */
static bool
set_volatile(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const bool *is_volatile = data;
   unsigned flag = *is_volatile ? ACCESS_VOLATILE : 0;
   if (intr->intrinsic == nir_intrinsic_copy_deref && goes_through_private_pointer(intr)) {
      nir_intrinsic_set_src_access(intr,
                                   (nir_intrinsic_src_access(intr) & ~ACCESS_VOLATILE) | flag);
   } else if ((intr->intrinsic == nir_intrinsic_load_deref ||
               intr->intrinsic == nir_intrinsic_store_deref) &&
              nir_deref_mode_is(nir_src_as_deref(intr->src[0]), nir_var_function_temp) &&
              goes_through_private_pointer(intr)) {
      nir_intrinsic_set_access(intr, (nir_intrinsic_access(intr) & ~ACCESS_VOLATILE) | flag);
   }
   return false;
}

bool
tf_nir_forward_stores(nir_shader *nir)
{
   nir_shader_intrinsics_pass(nir, set_volatile, nir_metadata_all, &(bool){true});
   bool progress = nir_opt_copy_prop_vars(nir);
   nir_shader_intrinsics_pass(nir, set_volatile, nir_metadata_all, &(bool){false});
   return progress;
}
