/* What every OpenCL object starts with: the ICD's dispatch pointer, a type tag and a count. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include <CL/cl_icd.h>

#include "trefoil/opencl_3_1.h"

/* The table of Khronos's headers ends with OpenCL 3.0. */
struct tf_dispatch_table {
   cl_icd_dispatch earlier;
   __typeof__(clGetKernelSuggestedLocalWorkSize) *clGetKernelSuggestedLocalWorkSize;
};

enum tf_type {
   TF_TYPE_PLATFORM = 0x7f0e1001,
   TF_TYPE_DEVICE,
   TF_TYPE_CONTEXT,
   TF_TYPE_QUEUE,
   TF_TYPE_EVENT,
   TF_TYPE_MEM,
   TF_TYPE_SAMPLER,
   TF_TYPE_PROGRAM,
   TF_TYPE_KERNEL,
   TF_TYPE_COMMAND_BUFFER,
   TF_TYPE_MUTABLE_COMMAND,
};

struct tf_object {
   const struct tf_dispatch_table *dispatch;
   enum tf_type type;
   _Atomic cl_uint references;
};

/* It changes only as the library loads, for a trace. */
extern struct tf_dispatch_table tf_dispatch;
/* Points to that table, except in a forked child that cannot use the driver. */
extern const struct tf_dispatch_table *tf_usable_dispatch __attribute__((visibility("hidden")));

/* Whether a thread other than the first has used a handle, which a fork must know. */
extern struct tf_callers {
   _Atomic(void *) first;
   atomic_bool has_others;
} tf_callers __attribute__((visibility("hidden")));

static inline void
tf_object_init(struct tf_object *object, enum tf_type type)
{
   object->dispatch = &tf_dispatch;
   object->type = type;
   atomic_init(&object->references, 1);
}

/* For an object that was found in a list, which it leaves only as it is destroyed. */
static inline bool
tf_object_try_retain(struct tf_object *object)
{
   cl_uint count = object->references;
   while (count && !atomic_compare_exchange_weak(&object->references, &count, count + 1))
      ;
   return count;
}

/* Tags catch a null handle or one of the wrong kind, not a wild or freed one. */
static inline void *
tf_object_cast(void *handle, enum tf_type type)
{
   if (tf_callers.first != __builtin_thread_pointer() && !tf_callers.has_others)
      tf_callers.has_others = true;
   struct tf_object *object = handle;
   return object && object->dispatch == tf_usable_dispatch && object->type == type ? object : NULL;
}

/* Defines tf_NAME_from_handle, which returns NULL for a bad handle, and tf_NAME_handle. */
#define TF_DEFINE_HANDLE(name, handle_type, tag)                                                   \
   static inline struct tf_##name *tf_##name##_from_handle(handle_type handle)                     \
   {                                                                                               \
      return tf_object_cast(handle, tag);                                                          \
   }                                                                                               \
   static inline handle_type tf_##name##_handle(const struct tf_##name *object)                    \
   {                                                                                               \
      return (handle_type)object;                                                                  \
   }

/* Defines tf_NAME_retain, which returns its argument, and tf_NAME_release, which takes NULL too
 * and ends in tf_NAME_destroy. */
#define TF_DEFINE_COUNTING(name)                                                                   \
   void tf_##name##_destroy(struct tf_##name *object);                                             \
   static inline struct tf_##name *tf_##name##_retain(struct tf_##name *object)                    \
   {                                                                                               \
      atomic_fetch_add_explicit(&object->base.references, 1, memory_order_relaxed);                \
      return object;                                                                               \
   }                                                                                               \
   static inline void tf_##name##_release(struct tf_##name *object)                                \
   {                                                                                               \
      if (object && atomic_fetch_sub(&object->base.references, 1) == 1)                            \
         tf_##name##_destroy(object);                                                              \
   }
