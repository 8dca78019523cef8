/* Shorthand for tests that build a shader, run a pass and look at the result. */
#pragma once

#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"
#include "test.h"

/* An empty kernel of variable local size, for a scalar driver that fuses. It lasts until the next.
 */
nir_builder *tf_new_kernel(void);

/* A value that no pass can see through. */
nir_def *tf_unknown(nir_builder *b, unsigned components, unsigned bit_size);

/* Stores the value to global memory. The source that it returns follows any replacement. */
nir_src *tf_keep(nir_builder *b, nir_def *value);

/* Calls a stub as tf_nir_from_spirv would. The result's type may be NULL. */
nir_def *tf_call_stub(nir_builder *b, const char *stub, const glsl_type *result_type,
                      nir_def *const *arguments, unsigned count);

unsigned tf_count_alu(nir_shader *nir, nir_op op);
unsigned tf_count_intrinsics(nir_shader *nir, nir_intrinsic_op op);
unsigned tf_count_instructions(nir_shader *nir, nir_instr_type type);

/* The first one. */
nir_intrinsic_instr *tf_find_intrinsic(nir_shader *nir, nir_intrinsic_op op);

/* The value of a source that must be constant. */
uint64_t tf_constant(const nir_src *src);

/* Runs a pass, validates the shader in a debug build, and evaluates to the pass's result. */
#define TF_RUN(b, pass, ...)                                                                       \
   ({                                                                                              \
      bool pass_result = pass((b)->shader, ##__VA_ARGS__);                                         \
      nir_validate_shader((b)->shader, #pass);                                                     \
      pass_result;                                                                                 \
   })
