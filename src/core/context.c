#include "core/context.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/kernel_table.h"
#include "core/queue.h"
#include "util/tf_debug.h"

struct tf_context *
tf_context_create(struct tf_device *const *devices, unsigned device_count,
                  const cl_context_properties *properties, size_t properties_size,
                  tf_context_notifier notify, void *user_data)
{
   size_t size = sizeof(struct tf_context) + device_count * sizeof(struct tf_device *);
   struct tf_context *context = calloc(1, size + properties_size);
   if (!context)
      return NULL;
   tf_object_init(&context->base, TF_TYPE_CONTEXT);
   if (properties_size)
      context->properties = memcpy((char *)context + size, properties, properties_size);
   context->properties_size = properties_size;
   context->notify = notify;
   context->user_data = user_data;
   simple_mtx_init(&context->lock, mtx_plain);
   list_inithead(&context->queues);
   list_inithead(&context->shelf);
   for (unsigned i = 0; i < device_count; i++) {
      if (tf_context_device_index(context, devices[i]) < 0)
         context->devices[context->device_count++] = tf_device_retain(devices[i]);
      context->screen_count = MAX2(context->screen_count, devices[i]->screen->index + 1);
   }
   return context;
}

void
tf_context_destroy(struct tf_context *context)
{
   for (struct tf_destructor next; tf_destructor_pop(&context->destructors, &next);)
      next.notify.context(tf_context_handle(context), next.user_data);
   tf_kernel_table_clear_shelf(context);
   for (unsigned i = 0; i < context->device_count; i++)
      tf_device_release(context->devices[i]);
   free(context);
}

bool
tf_context_has_feature(const struct tf_context *context, enum tf_feature feature)
{
   for (unsigned i = 0; i < context->device_count; i++) {
      if (context->devices[i]->target.features[feature])
         return true;
   }
   return false;
}

void
tf_context_wait(struct tf_context *context)
{
   struct tf_queue *previous = NULL; /* Its reference keeps its place in the list. */
   simple_mtx_lock(&context->lock);
   list_for_each_entry(struct tf_queue, queue, &context->queues, link) {
      if (!tf_object_try_retain(&queue->base))
         continue;
      simple_mtx_unlock(&context->lock);
      tf_queue_release(previous);
      tf_queue_wait(queue, NULL);
      previous = queue;
      simple_mtx_lock(&context->lock);
   }
   simple_mtx_unlock(&context->lock);
   tf_queue_release(previous);
}

void
tf_context_report(const struct tf_context *context, const char *cause)
{
   tf_debug_log(TF_DEBUG_ERRORS, "%s", cause);
   if (context->notify)
      context->notify(cause, NULL, 0, context->user_data);
}

void
tf_context_report_failure(const struct tf_context *context, const struct tf_screen *screen,
                          const char *presumed_cause)
{
   const char *loss =
      screen->extras->describe_loss ? screen->extras->describe_loss(screen->pipe) : NULL;
   char text[256];
   snprintf(text, sizeof(text), "the %s device failed: %s", screen->driver,
            loss ? loss : presumed_cause);
   tf_context_report(context, text);
}
