/* Lays out the variables that are left in memory, and turns derefs into addresses.
 * Requires: no copy_deref or memcpy_deref remains.
 * Ensures:  global and constant memory have 64-bit addresses, local and private memory 32-bit
 *           offsets. ir has their sizes and the constant data, whose address is an input. */
#include "compiler/nir/tf_nir.h"

#define OFFSET_MODES (nir_var_mem_shared | nir_var_function_temp)

static bool
lower_constant_base(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_constant_base_ptr)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def, tf_nir_load_input(b, TF_INPUT_CONSTANT_DATA, 0, 0, 1, 64));
   return true;
}

static void
gather_constant_data(nir_shader *nir, struct tf_kernel_ir *ir)
{
   if (!nir->constant_data_size)
      return;
   void *data = rzalloc_size(nir, nir->constant_data_size);
   nir_gather_explicit_io_initializers(nir, data, nir->constant_data_size, nir_var_mem_constant);
   ir->constant_data = data;
   ir->constant_data_size = nir->constant_data_size;
   nir->constant_data_size = 0;
}

bool
tf_nir_lower_memory(nir_shader *nir, struct tf_kernel_ir *ir)
{
   const nir_variable_mode variables = OFFSET_MODES | nir_var_mem_constant;
   bool progress = nir_remove_dead_variables(nir, variables, NULL);
   nir->scratch_size = nir->info.shared_size = nir->constant_data_size = 0;
   progress |= nir_lower_vars_to_explicit_types(nir, variables, glsl_get_cl_type_size_align);
   gather_constant_data(nir, ir);
   ir->local_size = nir->info.shared_size;
   ir->private_size = nir->scratch_size;

   progress |= nir_lower_explicit_io(nir, nir_var_mem_global | nir_var_mem_constant,
                                     nir_address_format_64bit_global);
   progress |= nir_lower_explicit_io(nir, OFFSET_MODES, nir_address_format_32bit_offset_as_64bit);
   progress |=
      nir_shader_intrinsics_pass(nir, lower_constant_base, nir_metadata_control_flow, NULL);
   progress |= nir_remove_dead_variables(nir, variables, NULL);
   return progress;
}
