#pragma once

#include "compiler/nir/tf_nir.h"

/* Stands for any stride that is large, or not a constant. */
#define TF_STRIDE_FAR INT32_MAX

struct tf_strides {
   nir_loop *loop;     /* Strides are between its iterations, or if it is NULL... */
   unsigned dimension; /* ...between neighbours in this dimension. */
   int64_t *known;
};

void tf_strides_init(struct tf_strides *strides, void *mem_ctx, nir_function_impl *impl,
                     nir_loop *loop, unsigned dimension);
int64_t tf_stride_of(struct tf_strides *strides, nir_scalar value);
bool tf_stride_is_near(int64_t stride);

/* What a phi of a loop's first block grows by in each iteration. */
int64_t tf_nir_counter_step(nir_phi_instr *phi);

/* NULL if the instruction is not a load or store of global memory. */
nir_def *tf_nir_global_address(nir_instr *instr);

/* A guess at how often it runs for each work-item. */
double tf_nir_block_frequency(const nir_block *block);

enum tf_memory_order tf_nir_memory_order(nir_shader *nir);
