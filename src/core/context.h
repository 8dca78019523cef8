#pragma once

#include "core/callbacks.h"
#include "core/device.h"
#include "util/list.h"
#include "util/rb_tree.h"

typedef void(CL_CALLBACK *tf_context_notifier)(const char *, const void *, size_t, void *);

struct tf_context {
   struct tf_object base;
   cl_context_properties *properties; /* As given, with the terminator; or NULL. */
   size_t properties_size;
   tf_context_notifier notify;
   void *user_data;
   tf_destructor_stack destructors;

   simple_mtx_t lock;
   struct list_head queues; /* Each leaves it as it is destroyed. */
   struct list_head shelf;  /* The kernel tables of released programs, oldest first. */
   struct rb_tree allocations;
   atomic_bool has_allocations, has_followed_pointers; /* At any time so far. */

   unsigned screen_count; /* One more than the highest index of the devices' screens. */
   unsigned device_count;
   struct tf_device *devices[]; /* Distinct. */
};

TF_DEFINE_HANDLE(context, cl_context, TF_TYPE_CONTEXT)
TF_DEFINE_COUNTING(context)

/* Repeated devices count once. */
struct tf_context *tf_context_create(struct tf_device *const *devices, unsigned device_count,
                                     const cl_context_properties *properties,
                                     size_t properties_size, tf_context_notifier notify,
                                     void *user_data);

/* The device's place in the context, or -1. */
static inline int
tf_context_device_index(const struct tf_context *context, const struct tf_device *device)
{
   for (unsigned i = 0; i < context->device_count; i++) {
      if (context->devices[i] == device)
         return (int)i;
   }
   return -1;
}

bool tf_context_has_feature(const struct tf_context *context, enum tf_feature feature);

/* Waits for the commands that its queues have so far. */
void tf_context_wait(struct tf_context *context);

/* Tells the application the cause of a failure that an error code cannot carry. */
void tf_context_report(const struct tf_context *context, const char *cause);
/* Likewise. If the device has been lost and knows why, that is the cause. */
void tf_context_report_failure(const struct tf_context *context, const struct tf_screen *screen,
                               const char *presumed_cause);
