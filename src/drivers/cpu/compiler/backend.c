/* The kernel's entry, and the intrinsics that are not memory accesses. */
#include "drivers/cpu/compiler/backend.h"

static LLVMValueRef
chunk_origin(struct tf_translator *t, unsigned dimension)
{
   const struct tf_lanes *lanes = t->lanes;
   unsigned span = dimension == 0   ? lanes->row
                   : dimension == 1 ? tf_lane_count(lanes) / lanes->row
                                    : 1;
   unsigned inner = 1;
   for (unsigned i = 0; i < dimension; i++)
      inner *= lanes->chunks[i];
   LLVMValueRef index = LLVMBuildUDiv(t->builder, t->chunk, tf_int(t, 32, inner), "");
   if (inner * lanes->chunks[dimension] < tf_chunk_count(lanes))
      index = LLVMBuildURem(t->builder, index, tf_int(t, 32, lanes->chunks[dimension]), "");
   return LLVMBuildMul(t->builder, index, tf_int(t, 32, lanes->chunks[dimension] > 1 ? span : 0),
                       "");
}

static LLVMValueRef
load_field(struct tf_translator *t, enum tf_cpu_context block, size_t offset, unsigned bits)
{
   LLVMValueRef field = tf_offset_pointer(t, t->context[block], tf_int(t, 64, offset));
   LLVMValueRef value = LLVMBuildLoad2(t->builder, tf_int_type(t, bits), field, "");
   LLVMSetAlignment(value, 1);
   return value;
}

LLVMValueRef
tf_cpu_is_alone(struct tf_translator *t)
{
   return LLVMBuildIsNotNull(
      t->builder, load_field(t, TF_CPU_LAUNCH, offsetof(struct tf_cpu_launch, is_alone), 64), "");
}

/* How many of a group's lanes along x or y exist. NULL if its chunks hold just those. */
static LLVMValueRef
group_extent(struct tf_translator *t, unsigned dimension)
{
   const struct tf_lanes *lanes = t->lanes;
   unsigned size = tf_cpu(t)->nir->info.workgroup_size[dimension];
   unsigned covered =
      lanes->chunks[dimension] * (dimension ? tf_lane_count(lanes) / lanes->row : lanes->row);
   if (!tf_cpu(t)->key->overhangs[dimension] || tf_cpu(t)->spreads_loops)
      return covered > size ? tf_int(t, 32, size) : NULL;
   LLVMValueRef end = load_field(
      t, TF_CPU_LAUNCH, offsetof(struct tf_cpu_launch, size) + dimension * sizeof(uint32_t), 32);
   unsigned components = dimension ? 1 : tf_cpu(t)->components;
   LLVMValueRef items = tf_int(t, 32, size / components);
   LLVMValueRef start =
      LLVMBuildMul(t->builder, t->context[TF_CPU_GROUP_ID + dimension], items, "");
   items = tf_call(t, "llvm.umin", LLVMBuildSub(t->builder, end, start, ""), items);
   return LLVMBuildMul(t->builder, items, tf_int(t, 32, components), "");
}

static struct tf_value
present_lanes(struct tf_translator *t)
{
   const struct tf_lanes *lanes = t->lanes;
   struct tf_value mask = {0};
   for (unsigned dimension = 0; dimension < 2; dimension++) {
      LLVMValueRef extent = group_extent(t, dimension);
      if (!extent)
         continue;
      LLVMValueRef left = tf_splat(
         t, LLVMBuildSub(t->builder, extent, chunk_origin(t, dimension), ""), lanes->width);
      for (unsigned piece = 0; piece < lanes->pieces; piece++) {
         int64_t ids[TF_MAX_WIDTH];
         for (unsigned i = 0, lane = piece * lanes->width; i < lanes->width; i++, lane++)
            ids[i] = dimension ? lane / lanes->row : lane % lanes->row;
         LLVMValueRef inside = LLVMBuildICmp(t->builder, LLVMIntSLT,
                                             tf_int_vector(t, 32, ids, lanes->width), left, "");
         mask.parts[piece] =
            mask.count ? LLVMBuildAnd(t->builder, mask.parts[piece], inside, "") : inside;
      }
      mask.count = lanes->pieces;
   }
   return mask;
}

static struct tf_value
simple_value(struct tf_translator *t, nir_intrinsic_instr *intr, unsigned component)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ubo: {
      unsigned bits = intr->def.bit_size;
      return tf_single(load_field(t, nir_src_as_uint(intr->src[0]) ? TF_CPU_LAUNCH : TF_CPU_INPUTS,
                                  nir_src_as_uint(intr->src[1]) + component * bits / 8, bits));
   }
   case nir_intrinsic_load_workgroup_id:
      return tf_single(t->context[TF_CPU_GROUP_ID + component]);
   case nir_intrinsic_load_local_invocation_id:
      return tf_single(chunk_origin(t, component));
   case nir_intrinsic_load_subgroup_invocation:
      return tf_single(tf_int(t, 32, 0));
   case nir_intrinsic_optimization_barrier_vgpr_amd:
      return tf_reshape(t, nir_get_scalar(intr->src[0].ssa, component),
                        tf_shape_of(t->shapes, nir_get_scalar(&intr->def, component)));
   default:
      return (struct tf_value){0};
   }
}

void
tf_cpu_call_host(struct tf_translator *t, size_t field, LLVMValueRef *arguments, unsigned count)
{
   LLVMTypeRef types[count];
   for (unsigned i = 0; i < count; i++)
      types[i] = LLVMTypeOf(arguments[i]);
   LLVMValueRef address = load_field(t, TF_CPU_LAUNCH, field, 64);
   LLVMBuildCall2(t->builder, LLVMFunctionType(LLVMVoidTypeInContext(t->llvm), types, count, false),
                  LLVMBuildIntToPtr(t->builder, address, LLVMPointerTypeInContext(t->llvm, 0), ""),
                  arguments, count, "");
}

static void
tell_host(struct tf_translator *t, size_t field, uint32_t number)
{
   tf_cpu_call_host(t, field, (LLVMValueRef[]){tf_int(t, 32, number)}, 1);
}

static bool
emit(struct tf_translator *t, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return false;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ssbo:
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_global_constant:
   case nir_intrinsic_load_shared:
   case nir_intrinsic_load_scratch:
      tf_cpu_emit_load(t, intr);
      /* Masked loads and gathers cannot be volatile; this keeps them in their loop. */
      if (nir_intrinsic_has_access(intr) && nir_intrinsic_access(intr) & ACCESS_ATOMIC)
         LLVMBuildFence(t->builder, LLVMAtomicOrderingAcquire, true, "");
      return true;
   case nir_intrinsic_store_ssbo:
   case nir_intrinsic_store_global:
   case nir_intrinsic_store_shared:
   case nir_intrinsic_store_scratch:
      if (tf_cpu(t)->saves_stores)
         tf_cpu_emit_save(t, intr);
      tf_cpu_emit_store(t, intr);
      return true;
   case nir_intrinsic_ssbo_atomic:
   case nir_intrinsic_ssbo_atomic_swap:
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
   case nir_intrinsic_shared_atomic:
   case nir_intrinsic_shared_atomic_swap:
      tf_cpu_emit_atomic(t, intr);
      return true;
   case nir_intrinsic_shader_clock:
      tf_define_clock(t, &intr->def, tf_intrinsic(t, "llvm.readcyclecounter", NULL, 0, NULL, 0));
      return true;
   case nir_intrinsic_use:
      tell_host(t, offsetof(struct tf_cpu_launch, spend), nir_src_as_uint(intr->src[0]));
      return true;
   case nir_intrinsic_nop:
      tell_host(t, offsetof(struct tf_cpu_launch, pause), false);
      return true;
   case nir_intrinsic_barrier:
      tf_cpu_emit_fence(t, intr);
      if (tf_cpu(t)->has_strands && nir_intrinsic_execution_scope(intr) >= SCOPE_WORKGROUP)
         tell_host(t, offsetof(struct tf_cpu_launch, pause), true);
      return true;
   default:
      break;
   }
   if (tf_cpu_emit_exchange(t, intr))
      return true;
   if (!nir_intrinsic_infos[intr->intrinsic].has_dest)
      return false;
   for (unsigned i = 0; i < intr->def.num_components; i++) {
      struct tf_value value = simple_value(t, intr, i);
      if (!value.count)
         return false;
      tf_define(t, nir_get_scalar(&intr->def, i), value);
   }
   return true;
}

static void
prepare_function(struct tf_translator *t, LLVMValueRef function)
{
   LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
   LLVMAddTargetDependentFunctionAttr(function, "no-jump-tables", "true");
   LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
   LLVMAddTargetDependentFunctionAttr(function, "no-builtins", "");
   tf_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
   /* For a backtrace from any instruction. */
   const unsigned asynchronous = 2;
   tf_add_number_attribute(function, LLVMAttributeFunctionIndex, "uwtable", asynchronous);
   for (unsigned i = 0; i < TF_CPU_GROUP_ID; i++) {
      if (i != TF_CPU_LOCAL || !tf_cpu(t)->has_strands)
         tf_add_attribute(function, 1 + i, "noalias");
   }
   /* So that inputs can be loaded ahead of the branch that needs them. */
   if (tf_cpu(t)->nir->num_uniforms)
      tf_add_number_attribute(function, 1 + TF_CPU_INPUTS, "dereferenceable",
                              tf_cpu(t)->nir->num_uniforms);
}

const struct tf_backend tf_cpu_backend = {emit, tf_cpu_compute, present_lanes, prepare_function};

bool
tf_cpu_emit_entry(struct tf_cpu_translator *cpu, struct tf_shapes *shapes)
{
   enum {
      SAVED = TF_CPU_GROUP_ID,
      X_BEGIN,
      X_END,
      Y,
      Z,
      COUNT
   };
   struct tf_translator *t = &cpu->base;
   LLVMTypeRef types[COUNT];
   for (unsigned i = 0; i < COUNT; i++)
      types[i] = i <= SAVED ? LLVMPointerTypeInContext(t->llvm, 0) : tf_int_type(t, 32);
   LLVMValueRef entry =
      LLVMAddFunction(t->module, TF_CPU_ENTRY_NAME,
                      LLVMFunctionType(LLVMVoidTypeInContext(t->llvm), types, COUNT, false));
   prepare_function(t, entry);
   tf_add_attribute(entry, 1 + SAVED, "noalias");

   LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(t->llvm, entry, "");
   LLVMPositionBuilderAtEnd(t->builder, start);
   LLVMBasicBlockRef next_group = tf_new_block(t);
   tf_enter_block(t, next_group);
   LLVMValueRef x = LLVMBuildPhi(t->builder, types[X_BEGIN], "group");
   LLVMAddIncoming(x, (LLVMValueRef[]){LLVMGetParam(entry, X_BEGIN)}, &start, 1);
   for (unsigned i = 0; i < TF_CPU_GROUP_ID; i++)
      t->context[i] = LLVMGetParam(entry, i);
   t->context[TF_CPU_GROUP_ID] = x;
   t->context[TF_CPU_GROUP_ID + 1] = LLVMGetParam(entry, Y);
   t->context[TF_CPU_GROUP_ID + 2] = LLVMGetParam(entry, Z);
   t->context_count = TF_CPU_CONTEXT_COUNT;
   t->saved_values = LLVMGetParam(entry, SAVED);
   if (cpu->has_strands) {
      t->chunk = LLVMBuildLoad2(t->builder, tf_int_type(t, 32), t->saved_values, "");
      t->mask = present_lanes(t);
   }

   if (!tf_translate_kernel(t, shapes))
      return false;

   LLVMValueRef next = LLVMBuildNUWAdd(t->builder, x, tf_int(t, 32, 1), "");
   LLVMAddIncoming(x, &next, (LLVMBasicBlockRef[]){LLVMGetInsertBlock(t->builder)}, 1);
   tf_go_on_if(t, LLVMBuildICmp(t->builder, LLVMIntEQ, next, LLVMGetParam(entry, X_END), ""),
               next_group);
   /* Nothing else orders streaming stores before the end of the launch. */
   if (cpu->has_streamed)
      LLVMBuildFence(t->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
   LLVMBuildRetVoid(t->builder);
   return true;
}
