/* What our drivers build into a kernel's code, and how they ask the compile server for it.
 *
 * A request is a tf_target, a tf_variant_key, and then, each after its size in bytes: the kernel's
 * tf_input list, the offsets of the inputs that are addresses, the driver's own key, and the NIR.
 * A reply is a tf_candidates and the driver's code. */
#pragma once

#include "compiler/kernel_ir.h"

#define TF_MAX_CONSTANTS 16
#define TF_MAX_RIVALS 3

/* Offsets within a smaller buffer fit in 31 bits, with room to add small constants later. */
#define TF_SMALL_BUFFER ((uint64_t)INT32_MAX - 2 * TF_SMALL_CONSTANT)
#define TF_SMALL_CONSTANT (1 << 22)

/* Integer inputs of 32 or 64 bits that steer addresses, loops or divisions. */
struct tf_candidates {
   uint32_t count;
   uint32_t unused; /* Keeps what follows aligned. */
   struct {
      uint16_t offset, size;
   } inputs[TF_MAX_CONSTANTS];
};

struct tf_variant_key {
   struct tf_launch_facts facts;
   uint8_t small_buffers;    /* Each is below TF_SMALL_BUFFER. */
   uint8_t distinct_buffers; /* No two overlap. */
   uint8_t unaligned_buffers;
   uint8_t is_draft; /* Only in a request. */
   uint8_t is_brisk; /* Optimised only as far as that is quickly done. */
   uint8_t unused[3];
   uint32_t constant_count;
   struct tf_constant {
      uint32_t offset, size;
      uint64_t value;
   } constants[TF_MAX_CONSTANTS];
};
