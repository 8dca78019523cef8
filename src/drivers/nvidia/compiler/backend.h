/* The translator's back end for PTX. Each value is a scalar of one work-item. */
#pragma once

#include "drivers/common/compiler/translator.h"
#include "drivers/common/compiler/variant.h"
#include "drivers/nvidia/abi.h"
#include "util/u_dynarray.h"

enum tf_nv_space {
   TF_NV_GLOBAL = 1,
   TF_NV_SHARED = 3,
   TF_NV_PRIVATE = 5,
};

/* The translator's context. */
enum {
   TF_NV_INPUTS,
   TF_NV_PRIVATE_MEMORY,
   TF_NV_CONTEXT_COUNT,
};

/* What a function of the kernel has too many of for LLVM's usual ways. */
struct tf_nv_excess {
   bool of_loops, of_private_accesses;
};

struct tf_nv_translator {
   struct tf_translator base;
   const struct tf_variant_request *request;
   struct tf_nv_excess excess;
   LLVMValueRef entry;
   LLVMValueRef *parameters; /* By their offset, in words. */
   LLVMValueRef inputs;      /* The entry's own copy, which becomes its parameters again. */
   LLVMValueRef local_memory;
   LLVMValueRef outputs; /* Of the last statement of inline PTX. */
};

static inline struct tf_nv_translator *
tf_nv(struct tf_translator *t)
{
   return (struct tf_nv_translator *)t;
}

static inline LLVMValueRef
tf_nv_source(struct tf_translator *t, nir_src source, unsigned component)
{
   return tf_scalar(t, nir_get_scalar(source.ssa, component), 0);
}

static inline void
tf_nv_define(struct tf_translator *t, nir_def *def, unsigned component, LLVMValueRef value)
{
   tf_define(t, nir_get_scalar(def, component), tf_single(value));
}

static inline bool
tf_nv_is_private_access(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_load_scratch ||
          intr->intrinsic == nir_intrinsic_store_scratch;
}

static inline nir_def *
tf_nv_load_parameter(nir_builder *b, unsigned offset, unsigned bits)
{
   return nir_load_ubo(b, 1, bits, nir_imm_int(b, 0), nir_imm_int(b, (int)offset),
                       .align_mul = bits / 8, .range = ~0u, .access = ACCESS_CAN_REORDER);
}

extern const struct tf_backend tf_nv_backend;
bool tf_nv_emit_entry(struct tf_nv_translator *nv, struct tf_shapes *shapes);

enum tf_nv_effect {
   TF_NV_PURE,     /* It may be moved, merged and dropped. */
   TF_NV_IN_STEP,  /* Likewise, as long as the same work-items run it together. */
   TF_NV_IN_PLACE, /* It stays in order with memory accesses, and with the other work-items. */
};

/* A piece of PTX. Its text names the operands as $0, $1..., results first; several results come as
 * a struct. */
LLVMValueRef tf_nv_ptx(struct tf_translator *t, enum tf_nv_effect effect, LLVMTypeRef result,
                       const char *text, LLVMValueRef *operands, unsigned count);

/* Likewise, with LLVM's constraints given, and not made from the types. */
LLVMValueRef tf_nv_constrained_ptx(struct tf_translator *t, enum tf_nv_effect effect,
                                   LLVMTypeRef result, const char *text, const char *constraints,
                                   LLVMValueRef *operands, unsigned count);
LLVMTypeRef tf_nv_result_type(struct tf_translator *t, LLVMTypeRef *types, unsigned count);
LLVMValueRef tf_nv_result(struct tf_translator *t, LLVMValueRef results, unsigned index);

/* Returns false for a call that is not inline PTX. */
bool tf_nv_emit_statement(struct tf_translator *t, nir_call_instr *call);
bool tf_nv_ptx_may_reach_buffers(const nir_shader *nir);

/* Returns false for an intrinsic that is not a load, a store or an atomic. */
bool tf_nv_emit_access(struct tf_translator *t, nir_intrinsic_instr *intr);
bool tf_nv_shape_accesses(nir_shader *nir);
LLVMValueRef tf_nv_exchange_half(struct tf_translator *t, LLVMValueRef pointer, LLVMValueRef value);

LLVMValueRef tf_nv_compute(struct tf_translator *t, nir_alu_instr *alu, LLVMValueRef *operands);
bool tf_nv_hide_estimates(nir_shader *nir);

LLVMValueRef tf_nv_freeze(struct tf_translator *t, nir_if *branch, LLVMValueRef condition);
struct tf_nv_excess tf_nv_find_excess(nir_shader *nir);
LLVMValueRef tf_nv_private_memory(struct tf_translator *t);

unsigned tf_nv_merge_groups(const struct tf_variant_request *request);

bool tf_nv_lower_warps(nir_shader *nir, unsigned capability);
/* Just before translation. */
void tf_nv_find_whole_warps(nir_shader *nir);
/* The sub-group's threads, as a mask of its warp. */
LLVMValueRef tf_nv_subgroup_threads(struct tf_translator *t);
/* Returns false for an intrinsic that has nothing to do with warps. */
bool tf_nv_emit_warp_operation(struct tf_translator *t, nir_intrinsic_instr *intr);

void tf_nv_avoid_faults(struct tf_translator *t);
/* Appends the text, with a final zero. */
void tf_nv_write_ptx(struct blob *code, const char *ptx, size_t size);

/* Appends a tf_nv_slot for each view that the kernel now loads from its inputs. */
bool tf_nv_lower_images(nir_shader *nir, const struct tf_nv_key *key, struct util_dynarray *slots);
void tf_nv_emit_texture(struct tf_translator *t, nir_tex_instr *tex);
void tf_nv_emit_surface(struct tf_translator *t, nir_intrinsic_instr *intr);
