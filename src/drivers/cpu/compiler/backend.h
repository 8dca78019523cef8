/* The `cpu` back end of the translator. */
#pragma once

#include "drivers/common/compiler/translator.h"
#include "drivers/common/compiler/variant.h"
#include "drivers/cpu/abi.h"

enum tf_cpu_context {
   TF_CPU_INPUTS,
   TF_CPU_LAUNCH,
   TF_CPU_LOCAL,
   TF_CPU_PRIVATE,
   TF_CPU_GROUP_ID, /* Three of them. */
   TF_CPU_CONTEXT_COUNT = TF_CPU_GROUP_ID + 3,
};

struct tf_cpu_translator {
   struct tf_translator base;
   const struct tf_cpu_key *key;
   const nir_shader *nir;
   size_t private_stride; /* From one chunk's private memory to the next's. */
   bool has_strands;      /* Each chunk is a sub-group, and runs by a call of its own. */
   bool saves_stores;     /* It is a draft that may be given up in mid-group. */
   bool spreads_loops;    /* Lanes are iterations. */
   bool may_spread_vectors;
   unsigned components; /* The lanes of each work-item, if its vectors are spread; else 1. */
   bool has_streamed, has_local_memory, has_scattered_access;
   bool may_run_alone; /* Only kernels reach its buffers, and its groups wait for nobody. */
   enum tf_cpu_atomics atomics;
};

static inline struct tf_cpu_translator *
tf_cpu(struct tf_translator *t)
{
   return (struct tf_cpu_translator *)t;
}

/* NIR passes. */

/* Keeps what the processor only estimates from being folded, exactly, in some variants alone. */
bool tf_cpu_hide_estimates(nir_shader *nir);
bool tf_cpu_join_accesses(nir_shader *nir, const struct tf_lanes *lanes);
bool tf_cpu_merge_groups(nir_shader *nir, const uint16_t size[3]);
bool tf_cpu_transpose(nir_shader *nir);
bool tf_cpu_place_subgroups(nir_shader *nir);
bool tf_cpu_mark_waits(nir_shader *nir);
/* Whether the loop may go on until another work-item acts. Needs block indices. */
bool tf_cpu_loop_may_wait(nir_loop *loop);
bool tf_cpu_may_wait(nir_shader *nir);
bool tf_cpu_vectorizes_within(nir_shader *nir);
bool tf_cpu_takes_locks(nir_shader *nir);
bool tf_cpu_unroll_walks(nir_shader *nir);
bool tf_cpu_spread_loops(const struct tf_variant_request *request, unsigned lane_count);
bool tf_cpu_has_only_plain_effects(nir_function_impl *impl);
/* The length of the vectors that the kernel mostly loads, up to the width; 0 if they are short. */
unsigned tf_cpu_usual_components(nir_shader *nir, unsigned width);
bool tf_cpu_spread_vectors(nir_shader *nir, unsigned components);
struct tf_cpu_cost {
   double all, accesses;
};
struct tf_cpu_cost tf_cpu_weigh_layout(nir_shader *nir, unsigned width);
/* From so many components, a work-item's vector is worth a register of its own. */
#define TF_CPU_WIDE_VECTOR 8
bool tf_cpu_keep_vectors(nir_shader *nir);
bool tf_cpu_split_private(nir_shader *nir);
bool tf_cpu_interleave_private(nir_shader *nir, unsigned lane_count);
#define TF_CPU_PRIVATE_WORD 4
/* Whether an access whose index differs among lanes visits each row of private memory. */
bool tf_cpu_picks_private_rows(const nir_shader *nir, const nir_intrinsic_instr *intr,
                               unsigned width);
struct tf_cpu_work {
   unsigned size, per_item; /* Instructions: all, and those that run unmetered. */
   bool is_metered;
};
bool tf_cpu_meter_work(nir_shader *nir, struct tf_cpu_work *survey);
/* `subgroup` is the size of the kernel's sub-groups, or 0. */
struct tf_lanes tf_cpu_lay_out(const uint16_t size[3], unsigned subgroup, unsigned width,
                               unsigned pieces);
/* `walks_lists` is set if that is why it chose one lane. */
struct tf_lanes tf_cpu_choose_lanes(nir_shader *nir, unsigned subgroup, enum tf_cpu_isa isa,
                                    bool *walks_lists);
struct tf_lanes tf_cpu_choose_pieces(nir_shader *nir, unsigned width, enum tf_cpu_isa isa);
struct tf_cpu_plan {
   struct tf_lanes lanes;
   bool has_strands, spreads_loops, may_spread_vectors, is_terse;
   unsigned components; /* 0 unless vectors are spread. */
};
/* May replace the request's shader. */
struct tf_cpu_plan tf_cpu_plan_lanes(struct tf_variant_request *request, unsigned subgroup);
/* Gives up some speed of a long kernel, for less code to compile. */
void tf_cpu_economize(nir_shader *nir, struct tf_cpu_plan *plan);

/* Translation. */

extern const struct tf_backend tf_cpu_backend;

/* Emits the tf_cpu_entry, under this name. */
#define TF_CPU_ENTRY_NAME "kernel"
bool tf_cpu_emit_entry(struct tf_cpu_translator *cpu, struct tf_shapes *shapes);

LLVMValueRef tf_cpu_is_alone(struct tf_translator *t);
LLVMValueRef tf_cpu_compute(struct tf_translator *t, nir_alu_instr *alu, LLVMValueRef *operands);
/* Whether it converts a half, or is a dot product of bytes. */
bool tf_cpu_is_narrow(const nir_alu_instr *alu);
LLVMValueRef tf_cpu_compute_narrow(struct tf_translator *t, nir_alu_instr *alu, LLVMValueRef *x);
void tf_cpu_emit_load(struct tf_translator *t, nir_intrinsic_instr *intr);
void tf_cpu_emit_store(struct tf_translator *t, nir_intrinsic_instr *intr);
void tf_cpu_emit_save(struct tf_translator *t, nir_intrinsic_instr *store);
/* Calls the function at that offset in the tf_cpu_launch. */
void tf_cpu_call_host(struct tf_translator *t, size_t field, LLVMValueRef *arguments,
                      unsigned count);
void tf_cpu_emit_fence(struct tf_translator *t, nir_intrinsic_instr *intr);
void tf_cpu_emit_atomic(struct tf_translator *t, nir_intrinsic_instr *intr);

/* Returns false for an intrinsic that does not cross lanes. */
bool tf_cpu_emit_exchange(struct tf_translator *t, nir_intrinsic_instr *intr);
void tf_cpu_mend_avx512(struct tf_translator *t);

/* Once the kernel has been translated. */
void tf_cpu_name_rivals(const struct tf_cpu_translator *cpu, uint8_t rivals[TF_MAX_RIVALS]);

/* Appends the header, completed, and the code of an object file. Takes over the object. */
bool tf_cpu_link(LLVMMemoryBufferRef object, struct tf_cpu_code_header header, struct blob *reply,
                 char **log);
void tf_cpu_write_symbols(const void *object_file, struct tf_cpu_sections sections,
                          struct blob *reply);

/* For TREFOIL_DEBUG=report, once the code has been generated. */
void tf_cpu_print_report(const struct tf_cpu_translator *cpu,
                         const struct tf_variant_request *request);
