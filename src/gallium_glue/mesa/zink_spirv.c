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

static bool
gather_local_sizes(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   unsigned *sizes = data;
   if (nir_is_shared_access(intr))
      *sizes |= intr->intrinsic == nir_intrinsic_store_shared ? nir_src_bit_size(intr->src[0])
                                                              : intr->def.bit_size;
   return false;
}

/* Zink has made the offsets of loads and stores into indices, but not those of atomics. */
static nir_def *
load_from_words(nir_builder *b, unsigned bit_size, nir_def *offset, nir_def *shift)
{
   nir_def *index = nir_ushr_imm(b, offset, 2);
   nir_def *word = nir_load_shared(b, 1, 32, index);
   if (bit_size < 32)
      return nir_u2uN(b, nir_ushr(b, word, shift), bit_size);
   return nir_pack_64_2x32_split(b, word, nir_load_shared(b, 1, 32, nir_iadd_imm(b, index, 1)));
}

static void
store_to_words(nir_builder *b, nir_def *value, nir_def *offset, nir_def *shift)
{
   if (value->bit_size == 64) {
      nir_def *index = nir_ushr_imm(b, offset, 2);
      nir_store_shared(b, nir_u2u32(b, value), index);
      nir_store_shared(b, nir_u2u32(b, nir_ushr_imm(b, value, 32)), nir_iadd_imm(b, index, 1));
      return;
   }
   nir_def *mask = nir_ishl(b, nir_imm_int(b, (int)BITFIELD_MASK(value->bit_size)), shift);
   nir_shared_atomic(b, 32, offset, nir_inot(b, mask), .atomic_op = nir_atomic_op_iand);
   nir_shared_atomic(b, 32, offset, nir_ishl(b, nir_u2u32(b, value), shift),
                     .atomic_op = nir_atomic_op_ior);
}

static bool
access_local_words(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   bool is_store = intr->intrinsic == nir_intrinsic_store_shared;
   if (!is_store && intr->intrinsic != nir_intrinsic_load_shared)
      return false;
   nir_def *value = is_store ? intr->src[0].ssa : &intr->def;
   if (value->bit_size == 32)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def *offset = nir_imul_imm(b, intr->src[is_store].ssa, value->bit_size / 8);
   nir_def *shift = nir_imul_imm(b, nir_iand_imm(b, offset, 3), 8);
   if (is_store)
      store_to_words(b, value, offset, shift);
   else
      nir_def_rewrite_uses(value, load_from_words(b, value->bit_size, offset, shift));
   nir_instr_remove(&intr->instr);
   return true;
}

/* Zink has an array of local memory for each size of access, and only an extension makes them one.
 */
static void
unify_local_memory(nir_shader *nir)
{
   unsigned sizes = 0;
   nir_shader_intrinsics_pass(nir, gather_local_sizes, nir_metadata_all, &sizes);
   if (util_is_power_of_two_or_zero(sizes))
      return;
   nir_shader_intrinsics_pass(nir, access_local_words, nir_metadata_control_flow, NULL);
   /* The size of local arguments is added, and the sum is rounded down to words. */
   nir->info.shared_size += sizeof(uint32_t) - 1;
}

struct spirv_shader *
__wrap_nir_to_spirv(nir_shader *nir, const struct ntv_info *info)
{
   if (nir->info.stage != MESA_SHADER_KERNEL)
      return __real_nir_to_spirv(nir, info);
   if (!info->have_workgroup_memory_explicit_layout)
      unify_local_memory(nir);
   nir_shader_instructions_pass(nir, prepare, nir_metadata_control_flow, NULL);

   /* Under Vulkan's memory model Zink gives each access to local memory a fence for the whole
    * device, which an old lavapipe even takes for a barrier. The older model needs none. */
   struct ntv_info plain = *info;
   plain.have_vulkan_memory_model = false;
   return __real_nir_to_spirv(nir, &plain);
}
