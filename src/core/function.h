/* One kernel of a built program. It is lowered once for each device, and shared by every cl_kernel
 * made from it. */
#pragma once

#include "compiler/kernel_ir.h"
#include "core/context.h"
#include "core/variables.h"

/* Shaders with a constant group size. Further sizes share one that reads it at run time. */
#define TF_MAX_SIZED_VARIANTS 6

struct tf_variant {
   struct tf_variant *older;
   struct tf_launch_facts facts; /* All zeros if it serves any launch. */
   void *shader;
   unsigned max_group_size;
   _Atomic uint64_t sizes_enqueued; /* A bit for each hash. */
   /* A hash of the range and arguments of the last launch, if that one was quick. */
   _Atomic uint64_t quick_launch;
   struct tf_image_slot_key key[]; /* Of the images that the screen cannot bind. */
};

/* The function on one device. */
struct tf_code {
   struct tf_device *device;
   const struct tf_module *module; /* NULL if the program is not built for the device. */
   struct tf_variables *variables; /* The program's; NULL if the module has no data. */

   simple_mtx_t lock;
   _Atomic(struct tf_kernel_ir *) ir; /* NULL until first needed. */
   struct tf_memory constant_data;
   _Atomic(struct tf_variant *) variants;
};

struct tf_function {
   struct tf_context *context;
   const struct tf_signature *signature;
   struct tf_code codes[]; /* For each device of the context. */
};

/* modules has an entry for each device of the context: an executable in which the kernel has the
 * given signature, or NULL. The context, the modules and the signature outlive the function. This
 * compiles nothing, and returns NULL if memory runs out. */
struct tf_function *tf_function_create(struct tf_context *context,
                                       const struct tf_module *const *modules,
                                       const struct tf_signature *signature);

void tf_function_destroy(struct tf_function *function);

/* Makes sure that code->ir is set. */
cl_int tf_function_lower(struct tf_function *function, struct tf_code *code);

/* Finds or makes a shader for launches of which the facts hold. The code must be lowered, and
 * the key has code->ir->linear_slot_count entries. */
cl_int tf_function_variant(struct tf_function *function, struct tf_code *code,
                           const struct tf_launch_facts *facts, const struct tf_image_slot_key *key,
                           struct tf_variant **variant);
