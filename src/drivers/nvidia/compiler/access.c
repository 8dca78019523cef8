/* Loads, stores and atomics. LLVM merges neighbours into vectors, as far as it sees them aligned.
 */
#include "drivers/nvidia/compiler/backend.h"

#define MAX_BYTES 16

static nir_mem_access_size_align
choose_shape(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size, uint32_t align_mul,
             uint32_t align_offset, bool offset_is_const, enum gl_access_qualifier access,
             const void *data)
{
   unsigned size =
      MIN3(1u << util_logbase2(bytes), nir_combined_align(align_mul, align_offset), MAX_BYTES);
   /* The assembler pairs operations on halves best where it sees them moved as such. */
   const shader_info *info = data;
   bool may_be_halves = bit_size == 16 && info->bit_sizes_float & 16;
   unsigned element = MIN2(size, may_be_halves ? 2 : MAX2(bit_size / 8u, 4));
   return (nir_mem_access_size_align){
      .num_components = size / element, .bit_size = element * 8, .align = size};
}

/* Ensures: each access is one instruction's worth: aligned to its size, of at most 16 bytes. */
bool
tf_nv_shape_accesses(nir_shader *nir)
{
   const nir_lower_mem_access_bit_sizes_options options = {
      .callback = choose_shape,
      .modes = nir_var_mem_global | nir_var_mem_constant | nir_var_mem_ssbo | nir_var_mem_shared |
               nir_var_function_temp,
      .cb_data = &nir->info,
   };
   return nir_lower_mem_access_bit_sizes(nir, &options);
}

static LLVMValueRef
as_global_pointer(struct tf_translator *t, LLVMValueRef address)
{
   return LLVMBuildIntToPtr(t->builder, tf_as_int(t, address),
                            LLVMPointerTypeInContext(t->llvm, TF_NV_GLOBAL), "");
}

/* Takes a small constant off the end of a sum, for the instruction to add. */
static LLVMValueRef
split_constant(struct tf_translator *t, nir_src sum, int64_t *constant)
{
   nir_scalar value = nir_scalar_resolved(sum.ssa, 0);
   *constant = 0;
   for (unsigned i = 0;
        i < 2 && nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == nir_op_iadd; i++) {
      nir_scalar term = tf_nir_operand(value, i);
      if (nir_scalar_is_const(term) && nir_scalar_as_int(term) > -TF_SMALL_CONSTANT &&
          nir_scalar_as_int(term) < TF_SMALL_CONSTANT) {
         *constant = nir_scalar_as_int(term);
         return tf_as_int(t, tf_scalar(t, tf_nir_operand(value, 1 - i), 0));
      }
   }
   return tf_as_int(t, tf_scalar(t, value, 0));
}

/* NULL if the offset is the whole address. */
static LLVMValueRef
base_of(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   struct tf_nv_translator *nv = tf_nv(t);
   if (nir_is_shared_access(intr))
      return nv->local_memory;
   if (tf_nv_is_private_access(intr))
      return tf_nv_private_memory(t);
   nir_src *root = nir_get_io_index_src(intr);
   if (!root)
      return NULL;
   /* The parameter itself carries what is known of the buffer. */
   if (t->shapes->impl->function->is_entrypoint && tf_variant_is_address(nv->request, root->ssa))
      return nv
         ->parameters[nir_src_as_uint(nir_def_as_intrinsic(root->ssa)->src[1]) / sizeof(uint32_t)];
   return as_global_pointer(t, tf_nv_source(t, *root, 0));
}

/* Made where the offset is, so that accesses in different branches share it. */
static LLVMValueRef
move_pointer(struct tf_translator *t, LLVMValueRef base, LLVMValueRef offset)
{
   LLVMBasicBlockRef current = LLVMGetInsertBlock(t->builder);
   if (LLVMIsAArgument(base) && LLVMIsAInstruction(offset) &&
       LLVMGetInstructionParent(offset) != current)
      LLVMPositionBuilderBefore(t->builder,
                                LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(offset)));
   LLVMValueRef pointer = tf_offset_pointer(t, base, offset);
   LLVMPositionBuilderAtEnd(t->builder, current);
   return pointer;
}

static LLVMValueRef
pointer_of(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   int64_t constant;
   LLVMValueRef base = base_of(t, intr),
                offset = split_constant(t, *nir_get_io_offset_src(intr), &constant);
   LLVMValueRef pointer = base ? move_pointer(t, base, offset) : as_global_pointer(t, offset);
   constant += nir_intrinsic_has_base(intr) ? nir_intrinsic_base(intr) : 0;
   return tf_offset_pointer(t, pointer, tf_int(t, 64, constant));
}

static void
qualify(struct tf_translator *t, const nir_intrinsic_instr *intr, LLVMValueRef instruction)
{
   unsigned access = nir_intrinsic_has_access(intr) ? nir_intrinsic_access(intr) : 0;
   LLVMSetAlignment(instruction, MIN2(nir_intrinsic_align(intr), MAX_BYTES));
   if (access & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC)) {
      LLVMSetVolatile(instruction, true);
   } else if (intr->intrinsic == nir_intrinsic_load_global_constant ||
              (intr->intrinsic == nir_intrinsic_load_ssbo && access & ACCESS_CAN_REORDER)) {
      /* These go through the cache that is not kept coherent. */
      static const char name[] = "invariant.load";
      LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(t->llvm, name, strlen(name)),
                      LLVMMetadataAsValue(t->llvm, LLVMMDNodeInContext2(t->llvm, NULL, 0)));
   }
}

static LLVMTypeRef
type_of(struct tf_translator *t, const nir_def *def)
{
   LLVMTypeRef element = tf_int_type(t, def->bit_size);
   return def->num_components > 1 ? LLVMVectorType(element, def->num_components) : element;
}

static void
emit_load(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   LLVMValueRef loaded =
      LLVMBuildLoad2(t->builder, type_of(t, &intr->def), pointer_of(t, intr), "");
   qualify(t, intr, loaded);
   for (unsigned i = 0; i < intr->def.num_components; i++)
      tf_nv_define(t, &intr->def, i,
                   tf_is_vector(loaded)
                      ? LLVMBuildExtractElement(t->builder, loaded, tf_int(t, 32, i), "")
                      : loaded);
}

static void
emit_store(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   LLVMValueRef value = LLVMGetPoison(type_of(t, intr->src[0].ssa));
   for (unsigned i = 0; i < nir_src_num_components(intr->src[0]); i++) {
      LLVMValueRef element = tf_as_int(t, tf_nv_source(t, intr->src[0], i));
      value = tf_is_vector(value)
                 ? LLVMBuildInsertElement(t->builder, value, element, tf_int(t, 32, i), "")
                 : element;
   }
   qualify(t, intr, LLVMBuildStore(t->builder, value, pointer_of(t, intr)));
}

/* An atomic that gives no result need not be waited for. NVIDIA's assembler sees that by itself,
 * but not when it works for the linker, which is our one way to keep its machine code. */
static bool
emit_reduction(struct tf_translator *t, nir_intrinsic_instr *intr, LLVMValueRef pointer,
               LLVMValueRef operand)
{
   static const char *const names[] = {
      [nir_atomic_op_iadd] = "add.u", [nir_atomic_op_iand] = "and.b",
      [nir_atomic_op_ior] = "or.b",   [nir_atomic_op_ixor] = "xor.b",
      [nir_atomic_op_imin] = "min.s", [nir_atomic_op_imax] = "max.s",
      [nir_atomic_op_umin] = "min.u", [nir_atomic_op_umax] = "max.u",
      [nir_atomic_op_fadd] = "add.f",
   };
   nir_atomic_op op = nir_intrinsic_atomic_op(intr);
   if (op >= ARRAY_SIZE(names) || !names[op] || !nir_def_is_unused(&intr->def) ||
       intr->def.bit_size < 32 || nir_is_shared_access(intr))
      return false;
   char text[48];
   snprintf(text, sizeof(text), "red.global.%s%u [$0], $1;", names[op], intr->def.bit_size);
   LLVMValueRef operands[] = {LLVMBuildPtrToInt(t->builder, pointer, tf_int_type(t, 64), ""),
                              op == nir_atomic_op_fadd ? tf_as_float(t, operand) : operand};
   tf_nv_ptx(t, TF_NV_IN_PLACE, LLVMVoidTypeInContext(t->llvm), text, operands, 2);
   return true;
}

static void
emit_atomic(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   static const LLVMAtomicRMWBinOp operations[] = {
      [nir_atomic_op_iadd] = LLVMAtomicRMWBinOpAdd,  [nir_atomic_op_iand] = LLVMAtomicRMWBinOpAnd,
      [nir_atomic_op_ior] = LLVMAtomicRMWBinOpOr,    [nir_atomic_op_ixor] = LLVMAtomicRMWBinOpXor,
      [nir_atomic_op_imin] = LLVMAtomicRMWBinOpMin,  [nir_atomic_op_imax] = LLVMAtomicRMWBinOpMax,
      [nir_atomic_op_umin] = LLVMAtomicRMWBinOpUMin, [nir_atomic_op_umax] = LLVMAtomicRMWBinOpUMax,
      [nir_atomic_op_xchg] = LLVMAtomicRMWBinOpXchg, [nir_atomic_op_fadd] = LLVMAtomicRMWBinOpFAdd,
   };
   const LLVMAtomicOrdering order = LLVMAtomicOrderingMonotonic;
   const nir_src *operands = nir_get_io_offset_src(intr) + 1;
   LLVMValueRef pointer = pointer_of(t, intr),
                first = tf_as_int(t, tf_nv_source(t, operands[0], 0)), old;
   if (emit_reduction(t, intr, pointer, first))
      return;
   if (nir_intrinsic_atomic_op(intr) == nir_atomic_op_cmpxchg) {
      LLVMValueRef second = tf_as_int(t, tf_nv_source(t, operands[1], 0));
      old = LLVMBuildExtractValue(
         t->builder,
         LLVMBuildAtomicCmpXchg(t->builder, pointer, first, second, order, order, false), 0, "");
   } else if (intr->def.bit_size == 16) {
      old = tf_nv_exchange_half(t, pointer, first);
   } else {
      if (nir_intrinsic_atomic_op(intr) == nir_atomic_op_fadd)
         first = tf_as_float(t, first);
      old = LLVMBuildAtomicRMW(t->builder, operations[nir_intrinsic_atomic_op(intr)], pointer,
                               first, order, false);
   }
   tf_nv_define(t, &intr->def, 0, old);
}

bool
tf_nv_emit_access(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ssbo:
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_global_constant:
   case nir_intrinsic_load_shared:
   case nir_intrinsic_load_scratch:
      emit_load(t, intr);
      return true;
   case nir_intrinsic_store_ssbo:
   case nir_intrinsic_store_global:
   case nir_intrinsic_store_shared:
   case nir_intrinsic_store_scratch:
      emit_store(t, intr);
      return true;
   case nir_intrinsic_ssbo_atomic:
   case nir_intrinsic_ssbo_atomic_swap:
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
   case nir_intrinsic_shared_atomic:
   case nir_intrinsic_shared_atomic_swap:
      emit_atomic(t, intr);
      return true;
   default:
      return false;
   }
}
