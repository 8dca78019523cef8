#pragma once

#include "core/callbacks.h"
#include "core/device.h"

typedef void(CL_CALLBACK *tf_context_notifier)(const char *, const void *, size_t, void *);

struct tf_context {
   struct tf_object base;
   cl_context_properties *properties; /* As given, with the terminator; or NULL. */
   size_t properties_size;
   tf_context_notifier notify;
   void *user_data;
   tf_destructor_stack destructors;
   unsigned device_count;
   struct tf_device *devices[]; /* Distinct. Devices are never destroyed. */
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

/* Tells the application the cause of a failure that an error code cannot carry. */
void tf_context_report(const struct tf_context *context, const char *cause);
