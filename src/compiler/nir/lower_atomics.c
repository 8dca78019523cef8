/* Atomics and fences. spirv_to_nir wants orders and scopes as constants, which they often become
 * only after inlining, and it has no sequential consistency.
 *
 * Here every atomic access is relaxed, and is ordered by barriers around it. One that only acquires
 * or only releases may be cheap; one that does both is a sequentially consistent fence. No scope is
 * wider than the device: only on the host do kernels share memory with others as they run. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"
#include "compiler/spirv/spirv.h"

#define SEQUENTIAL SpvMemorySemanticsSequentiallyConsistentMask
#define ACQUIRES (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask)
#define RELEASES (SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask)

#define BUFFER_MODES (nir_var_mem_global | nir_var_mem_shared)
#define ATOMIC_ACCESS (ACCESS_ATOMIC | ACCESS_COHERENT | ACCESS_VOLATILE)

struct order {
   nir_def *semantics, *scope;
   nir_deref_instr *place; /* NULL for a fence. */
};

static nir_def *
points_into(nir_builder *b, nir_deref_instr *place, nir_variable_mode mode)
{
   return nir_build_deref_mode_is(b, 1, &place->def, mode);
}

/* Only its own group sees local memory. */
static nir_def *
reaches_other_groups(nir_builder *b, const struct order *order)
{
   nir_def *is_wide = nir_ule_imm(b, order->scope, SpvScopeDevice);
   if (!order->place)
      return is_wide;
   return nir_iand(b, is_wide, nir_inot(b, points_into(b, order->place, nir_var_mem_shared)));
}

static void
fence_if(nir_builder *b, const struct order *order, unsigned any_of, nir_memory_semantics semantics)
{
   nir_scalar known = nir_get_scalar(order->semantics, 0);
   if (!any_of || (nir_scalar_is_const(known) && !(nir_scalar_as_uint(known) & any_of)))
      return;
   nir_variable_mode modes = BUFFER_MODES | (order->place ? 0 : nir_var_image);
   nir_push_if(b, nir_test_mask(b, order->semantics, any_of));
   nir_push_if(b, reaches_other_groups(b, order));
   nir_barrier(b, SCOPE_NONE, SCOPE_DEVICE, semantics, modes);
   nir_push_else(b, NULL);
   nir_barrier(b, SCOPE_NONE, SCOPE_WORKGROUP, semantics, modes);
   nir_pop_if(b, NULL);
   nir_pop_if(b, NULL);
}

static nir_def *
swap(nir_builder *b, nir_deref_instr *place, nir_def *expected, nir_def *value)
{
   return nir_deref_atomic_swap(b, value->bit_size, &place->def, expected, value,
                                .access = ACCESS_COHERENT, .atomic_op = nir_atomic_op_cmpxchg);
}

static nir_def *
combine(nir_builder *b, nir_atomic_op op, nir_def *old, nir_def *value)
{
   return op == nir_atomic_op_xchg ? value
                                   : nir_build_alu2(b, nir_atomic_op_to_alu(op), old, value);
}

/* A half is updated within its word. An update that changes nothing, as with most extremes, is only
 * a load. */
static nir_def *
update_by_swapping(nir_builder *b, nir_deref_instr *place, nir_atomic_op op, nir_def *value)
{
   unsigned bits = MAX2(value->bit_size, 32);
   nir_def *shift = nir_imm_int(b, 0);
   if (value->bit_size < bits) {
      shift = nir_imul_imm(b, nir_iand_imm(b, nir_u2u32(b, &place->def), 3), 8);
      place = nir_build_deref_cast_with_alignment(b, nir_iand_imm(b, &place->def, ~(uint64_t)3),
                                                  place->modes, glsl_uint_type(), 0, 4, 0);
   }
   nir_variable *seen = nir_local_variable_create(b->impl, glsl_uintN_t_type(bits), NULL);
   nir_store_var(b, seen, nir_load_deref_with_access(b, place, ATOMIC_ACCESS), 1);

   nir_push_loop(b);
   nir_def *word = nir_load_var(b, seen);
   nir_def *old = nir_u2uN(b, nir_ushr(b, word, shift), value->bit_size);
   nir_def *change = nir_u2uN(b, nir_ixor(b, old, combine(b, op, old, value)), bits);
   nir_break_if(b, nir_ieq_imm(b, change, 0));
   nir_def *found = swap(b, place, word, nir_ixor(b, word, nir_ishl(b, change, shift)));
   nir_break_if(b, nir_ieq(b, found, word));
   nir_store_var(b, seen, found, 1);
   nir_pop_loop(b, NULL);
   return old;
}

static bool
is_native(const struct tf_target *target, nir_atomic_op op, unsigned bit_size)
{
   if (bit_size < 32)
      return op == nir_atomic_op_xchg && target->exchanges_halves;
   if (op == nir_atomic_op_fmin || op == nir_atomic_op_fmax)
      return false;
   return op != nir_atomic_op_fadd || target->adds_floats_atomically;
}

static nir_def *
update_natively(nir_builder *b, nir_deref_instr *place, nir_atomic_op op, nir_def *value)
{
   return nir_deref_atomic(b, value->bit_size, &place->def, value, .access = ACCESS_COHERENT,
                           .atomic_op = op);
}

nir_def *
tf_nir_update_atomically(nir_builder *b, const struct tf_target *target, nir_deref_instr *place,
                         nir_atomic_op op, nir_def *value)
{
   if (!is_native(target, op, value->bit_size))
      return update_by_swapping(b, place, op, value);
   if (op != nir_atomic_op_fadd || value->bit_size != 32 || !target->flushes_atomic_sums ||
       !nir_is_denorm_preserve(b->shader->info.float_controls_execution_mode, 32))
      return update_natively(b, place, op, value);

   /* Beside a larger term a denormal is lost in rounding, and no sum is one. */
   nir_def *is_tiny = nir_flt_imm(b, nir_fabs(b, value), 0x1p-100);
   nir_push_if(b, nir_iand(b, is_tiny, points_into(b, place, nir_var_mem_global)));
   nir_def *if_tiny = update_by_swapping(b, place, op, value);
   nir_push_else(b, NULL);
   nir_def *otherwise = update_natively(b, place, op, value);
   nir_pop_if(b, NULL);
   return nir_if_phi(b, if_tiny, otherwise);
}

static const struct {
   SpvOp opcode;
   nir_atomic_op op;
} updates[] = {
   {SpvOpAtomicExchange, nir_atomic_op_xchg}, {SpvOpAtomicIAdd, nir_atomic_op_iadd},
   {SpvOpAtomicSMin, nir_atomic_op_imin},     {SpvOpAtomicUMin, nir_atomic_op_umin},
   {SpvOpAtomicSMax, nir_atomic_op_imax},     {SpvOpAtomicUMax, nir_atomic_op_umax},
   {SpvOpAtomicAnd, nir_atomic_op_iand},      {SpvOpAtomicOr, nir_atomic_op_ior},
   {SpvOpAtomicXor, nir_atomic_op_ixor},      {SpvOpAtomicFAddEXT, nir_atomic_op_fadd},
   {SpvOpAtomicFMinEXT, nir_atomic_op_fmin},  {SpvOpAtomicFMaxEXT, nir_atomic_op_fmax},
};

/* An addition, for what is not in the table. */
static nir_atomic_op
operation_of(SpvOp opcode)
{
   for (unsigned i = 0; i < ARRAY_SIZE(updates); i++) {
      if (updates[i].opcode == opcode)
         return updates[i].op;
   }
   return nir_atomic_op_iadd;
}

/* The operands are those that follow the pointer, the scope and the semantics. */
static nir_def *
build_access(nir_builder *b, const struct tf_target *target, SpvOp opcode, nir_deref_instr *place,
             const nir_src *operands)
{
   unsigned bits = glsl_get_bit_size(place->type);
   switch (opcode) {
   case SpvOpAtomicLoad:
      return nir_load_deref_with_access(b, place, ATOMIC_ACCESS);
   case SpvOpAtomicStore:
   case SpvOpAtomicFlagClear:
      nir_store_deref_with_access(b, place,
                                  opcode == SpvOpAtomicStore ? operands[0].ssa : nir_imm_int(b, 0),
                                  1, ATOMIC_ACCESS);
      return NULL;
   case SpvOpAtomicFlagTestAndSet:
      return nir_i2b(
         b, tf_nir_update_atomically(b, target, place, nir_atomic_op_xchg, nir_imm_int(b, 1)));
   case SpvOpAtomicCompareExchange:
   case SpvOpAtomicCompareExchangeWeak:
      return swap(b, place, operands[2].ssa, operands[1].ssa);
   case SpvOpAtomicIIncrement:
   case SpvOpAtomicIDecrement:
      return tf_nir_update_atomically(
         b, target, place, nir_atomic_op_iadd,
         nir_imm_intN_t(b, opcode == SpvOpAtomicIIncrement ? 1 : -1, bits));
   case SpvOpAtomicISub:
      return tf_nir_update_atomically(b, target, place, nir_atomic_op_iadd,
                                      nir_ineg(b, operands[0].ssa));
   default:
      break;
   }
   return tf_nir_update_atomically(b, target, place, operation_of(opcode), operands[0].ssa);
}

/* On the host an update is itself sequentially consistent, and one fence after each store does the
 * rest. GPUs have their fence before each access, and so has an update that may only load. */
static nir_def *
expand_atomic(nir_builder *b, const struct tf_target *target, SpvOp opcode,
              const struct tf_stub_call *call)
{
   bool writes = opcode != SpvOpAtomicLoad, reads = call->result_type != NULL;
   unsigned bits = opcode == SpvOpAtomicStore ? call->arguments[3].ssa->bit_size
                   : reads                    ? glsl_get_bit_size(call->result_type)
                                              : 32;
   bits = bits == 1 ? 32 : bits;
   struct order order = {
      call->arguments[2].ssa, call->arguments[1].ssa,
      tf_nir_cast_pointer(b, call->arguments[0], glsl_uintN_t_type(bits), bits / 8)};
   if (opcode == SpvOpAtomicCompareExchange || opcode == SpvOpAtomicCompareExchangeWeak) {
      nir_scalar on_failure = nir_get_scalar(call->arguments[3].ssa, 0);
      if (!nir_scalar_is_const(on_failure) ||
          nir_scalar_as_uint(on_failure) & (ACQUIRES | SEQUENTIAL))
         order.semantics = nir_ior(b, order.semantics, on_failure.def);
   }

   unsigned fence_first = target->host_lanes ? 0 : SEQUENTIAL;
   if (reads && writes && !is_native(target, operation_of(opcode), bits))
      fence_first = SEQUENTIAL | RELEASES;
   fence_if(b, &order, fence_first, NIR_MEMORY_ACQ_REL);
   if (writes)
      fence_if(b, &order, (RELEASES | SEQUENTIAL) & ~fence_first, NIR_MEMORY_RELEASE);
   nir_def *result = build_access(b, target, opcode, order.place, call->arguments + 3);
   if (reads)
      fence_if(b, &order, ACQUIRES | SEQUENTIAL, NIR_MEMORY_ACQUIRE);
   else
      fence_if(b, &order, SEQUENTIAL & ~fence_first, NIR_MEMORY_ACQ_REL);
   return result;
}

static void
expand_fence(nir_builder *b, nir_def *scope, nir_def *semantics)
{
   const struct order order = {semantics, scope};
   fence_if(b, &order, SEQUENTIAL, NIR_MEMORY_ACQ_REL);
   fence_if(b, &order, ACQUIRES, NIR_MEMORY_ACQUIRE);
   fence_if(b, &order, RELEASES, NIR_MEMORY_RELEASE);
}

/* The barrier itself stays out of any branch, where drivers would not know it to be reached. */
static void
expand_control_barrier(nir_builder *b, const nir_src *operands)
{
   bool is_of_sub_group =
      nir_src_is_const(operands[0]) && nir_src_as_uint(operands[0]) == SpvScopeSubgroup;
   bool is_narrow = nir_src_is_const(operands[1]) && nir_src_as_uint(operands[1]) > SpvScopeDevice;
   nir_barrier(b, is_of_sub_group ? SCOPE_SUBGROUP : SCOPE_WORKGROUP,
               is_narrow ? SCOPE_WORKGROUP : SCOPE_DEVICE, NIR_MEMORY_ACQ_REL,
               BUFFER_MODES | nir_var_image);
}

static nir_def *
expand(nir_builder *b, const struct tf_stub_call *call, void *target)
{
   SpvOp opcode = strtoul(call->name + strlen(TF_STUB_ORDERED), NULL, 10);
   switch (opcode) {
   case SpvOpMemoryBarrier:
      expand_fence(b, call->arguments[0].ssa, call->arguments[1].ssa);
      return NULL;
   case SpvOpControlBarrier:
      expand_control_barrier(b, call->arguments);
      return NULL;
   case SpvOpGenericPtrMemSemantics: {
      nir_deref_instr *place = tf_nir_cast_pointer(b, call->arguments[0], glsl_uint8_t_type(), 0);
      return nir_bcsel(b, points_into(b, place, nir_var_mem_shared),
                       nir_imm_int(b, SpvMemorySemanticsWorkgroupMemoryMask),
                       nir_imm_int(b, SpvMemorySemanticsCrossWorkgroupMemoryMask));
   }
   default:
      return expand_atomic(b, target, opcode, call);
   }
}

/* Ensures: no stub of an atomic, a fence or get_fence remains. Atomics take 32 or 64 bits and
 *          integers, but for the addition of floats and the exchange of halves that a target has.
 */
bool
tf_nir_lower_atomics(nir_shader *nir, const struct tf_target *target)
{
   return tf_nir_expand_stubs(nir, TF_STUB_ORDERED, expand, (void *)target);
}

nir_def *
tf_nir_value_after_atomic(nir_builder *b, nir_intrinsic_instr *atomic, nir_def *old)
{
   nir_atomic_op op = nir_intrinsic_atomic_op(atomic);
   nir_def *first = atomic->src[1].ssa;
   b->fp_math_ctrl = nir_fp_no_fast_math;
   return op == nir_atomic_op_cmpxchg
             ? nir_bcsel(b, nir_ieq(b, old, first), atomic->src[2].ssa, old)
             : combine(b, op, old, first);
}

static bool
update_plainly(nir_builder *b, nir_intrinsic_instr *atomic, void *data)
{
   bool swaps = atomic->intrinsic == nir_intrinsic_deref_atomic_swap;
   if ((!swaps && atomic->intrinsic != nir_intrinsic_deref_atomic) ||
       !nir_deref_mode_is(nir_src_as_deref(atomic->src[0]), nir_var_function_temp))
      return false;
   b->cursor = nir_before_instr(&atomic->instr);
   nir_deref_instr *place = nir_src_as_deref(atomic->src[0]);
   nir_def *old = nir_load_deref(b, place);
   nir_store_deref(b, place, tf_nir_value_after_atomic(b, atomic, old), 1);
   nir_def_replace(&atomic->def, old);
   return true;
}

/* Requires:  no atomic goes through a generic pointer.
 * Ensures:   none updates private memory, for which NIR has no such instruction.
 * Preserves: control flow. */
bool
tf_nir_lower_private_atomics(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, update_plainly, nir_metadata_control_flow, NULL);
}
