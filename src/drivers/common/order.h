/* A variant of a kernel, and how one is ordered from the disk cache or the compile server. */
#pragma once

#include <sys/types.h>

#include "drivers/common/background.h"
#include "drivers/common/kernel.h"
#include "util/simple_mtx.h"
#include "util/tf_debug.h"

#define TF_MAX_TUNED_PER_SHAPE 4
/* It is the server that dumps. */
#define TF_DUMP_FLAGS (TF_DEBUG_NIR | TF_DEBUG_LLVM | TF_DEBUG_ASSEMBLY | TF_DEBUG_REPORT)
#define TF_BEST_CODE_FLAGS (TF_DUMP_FLAGS | TF_DEBUG_EAGER | TF_DEBUG_CALLS | TF_DEBUG_NO_DRAFTS)

struct tf_kernel_variant {
   struct tf_driver_variant base;
   struct pipe_screen *screen;
   const struct tf_code_loader *loader;
   _Atomic unsigned references; /* The kernel's or the shape's, and one for each launch or order. */
   struct tf_variant_key key;
   _Atomic pid_t orderer; /* The process that is compiling something for it; or 0. */
   unsigned rivals_ordered;
   _Atomic(struct tf_kernel_variant *) rivals[TF_MAX_RIVALS];

   /* The rest is for the variant that stands for a shape, and under the kernel's lock. That may be
    * a draft, or have no code yet; its successor then takes its place. */
   struct list_head link;
   _Atomic(struct tf_kernel_variant *) successor;
   bool is_retired; /* A draft that serves no more launches. */
   /* The one that it replaced, if that did not retire. Unloading it would wait for the device. */
   struct tf_kernel_variant *draft;
   struct tf_candidates candidates;
   uint64_t values[TF_MAX_CONSTANTS], held_since[TF_MAX_CONSTANTS];
   uint64_t last_tuning_ns;
   unsigned tunings; /* Started. */
   _Atomic(struct tf_kernel_variant *) tuned[TF_MAX_TUNED_PER_SHAPE];
   bool has_ordered_best;
   _Atomic(struct tf_kernel_variant *) best; /* Of a brisk one, for any arguments. */
   uint8_t driver_key[];
};

struct tf_driver_kernel {
   struct pipe_screen *screen;
   const struct tf_code_loader *loader;
   struct tf_kernel_source source;
   simple_mtx_t lock;
   struct list_head shapes; /* Most recently used first. */
   _Atomic uint64_t tally;
};

/* Of the shape that a launch needs. */
struct tf_variant_key tf_variant_key_of(const struct tf_variant_query *query);

/* It has no code yet. NULL if memory runs out. */
struct tf_kernel_variant *tf_kernel_variant_create(const struct tf_driver_kernel *kernel,
                                                   const struct tf_variant_key *key,
                                                   const struct tf_variant_query *query);
void tf_kernel_variant_release(struct tf_kernel_variant *variant);

/* A compilation, with all that it needs, so that it can outlive the kernel. */
struct tf_order;

/* NULL if memory runs out. */
struct tf_order *tf_order_create(const struct tf_driver_kernel *kernel,
                                 const struct tf_variant_key *key,
                                 const struct tf_variant_query *query);

/* Ends the order. Returns its variant, or NULL with a log as tf_driver_variant_acquire does. */
struct tf_kernel_variant *tf_order_fulfil(struct tf_order *order, char **log);

/* Likewise, in the background if it can. The result goes to a field of the shape, which must have
 * no other order open. */
void tf_order_post(struct tf_order *order, enum tf_task_need need, struct tf_kernel_variant *shape,
                   _Atomic(struct tf_kernel_variant *) *field);

/* Returns once the shape has no order open. */
void tf_order_await(struct tf_kernel_variant *shape);
