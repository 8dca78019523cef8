/* Stands between Zink's last optimisation and its writer of SPIR-V, to steer kernels round the
 * writer's faults. Nothing done here could survive an optimisation. */
#include "gallium/drivers/zink/nir_to_spirv/nir_to_spirv.h"
#include "nir_builder.h"

__typeof__(nir_to_spirv) __real_nir_to_spirv, __wrap_nir_to_spirv;

/* A constant is typed by its first use, and an index that was typed as a double is cast wrongly. */
static bool
copy_constant_index(nir_builder *b, nir_deref_instr *deref)
{
   if (deref->deref_type != nir_deref_type_array || !nir_src_is_const(deref->arr.index))
      return false;
   nir_src_rewrite(&deref->arr.index, nir_imm_intN_t(b, nir_src_as_uint(deref->arr.index),
                                                     nir_src_bit_size(deref->arr.index)));
   return true;
}

/* The operands of a global atomic are not cast at all. An OR gives an unsigned type. */
static bool
type_operands(nir_builder *b, nir_intrinsic_instr *atomic)
{
   for (unsigned i = 1; i < nir_intrinsic_infos[atomic->intrinsic].num_srcs; i++)
      nir_src_rewrite(&atomic->src[i], nir_ior(b, atomic->src[i].ssa, atomic->src[i].ssa));
   return true;
}

/* Volatile is not written, so a loop that polls could read only once. */
static bool
make_volatile_atomic(nir_intrinsic_instr *access, const nir_def *value)
{
   if (!(nir_intrinsic_access(access) & ACCESS_VOLATILE) || value->bit_size != 32)
      return false;
   nir_intrinsic_set_access(access, nir_intrinsic_access(access) | ACCESS_ATOMIC);
   return true;
}

static bool
prepare(nir_builder *b, nir_instr *instr, void *data)
{
   b->cursor = nir_before_instr(instr);
   if (instr->type == nir_instr_type_deref)
      return copy_constant_index(b, nir_instr_as_deref(instr));
   if (instr->type != nir_instr_type_intrinsic)
      return false;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   switch (intr->intrinsic) {
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
      return type_operands(b, intr);
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_shared:
      return make_volatile_atomic(intr, &intr->def);
   case nir_intrinsic_store_global:
   case nir_intrinsic_store_shared:
      return make_volatile_atomic(intr, intr->src[0].ssa);
   default:
      return false;
   }
}

struct spirv_shader *
__wrap_nir_to_spirv(nir_shader *nir, const struct ntv_info *info)
{
   if (nir->info.stage != MESA_SHADER_KERNEL)
      return __real_nir_to_spirv(nir, info);
   nir_shader_instructions_pass(nir, prepare, nir_metadata_control_flow, NULL);

   /* Under Vulkan's memory model Zink gives each access to local memory a fence for the whole
    * device, which an old lavapipe even takes for a barrier. The older model needs none. */
   struct ntv_info plain = *info;
   plain.have_vulkan_memory_model = false;
   return __real_nir_to_spirv(nir, &plain);
}
