#include "drivers/common/order.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/cache.h"
#include "util/os_time.h"
#include "util/tf_thread.h"
#include "util/tf_trace.h"

#define MAX_NAME_SIZE 1024

struct tf_order {
   struct tf_task task;
   struct blob request;
   bool takes_draft;
   uint32_t input_size;
   struct tf_reply reply; /* It has no data until the code has been found. */
   struct tf_kernel_variant *variant, *shape;
   _Atomic(struct tf_kernel_variant *) *field;
   char name[MAX_NAME_SIZE]; /* The kernel's, for tools. */
};

static struct tf_signal order_ended;

struct tf_kernel_variant *
tf_kernel_variant_create(const struct tf_driver_kernel *kernel, const struct tf_variant_key *key,
                         const struct tf_variant_query *query)
{
   struct tf_kernel_variant *variant = calloc(1, sizeof(*variant) + query->driver_key_size);
   if (!variant)
      return NULL;
   *variant = (struct tf_kernel_variant){.base.is_brisk = key->is_brisk,
                                         .screen = kernel->screen,
                                         .loader = kernel->loader,
                                         .references = 1,
                                         .key = *key};
   memcpy(variant->driver_key, query->driver_key, query->driver_key_size);
   return variant;
}

void
tf_kernel_variant_release(struct tf_kernel_variant *variant)
{
   if (!variant || atomic_fetch_sub(&variant->references, 1) != 1)
      return;
   tf_kernel_variant_release(variant->successor);
   tf_kernel_variant_release(variant->draft);
   tf_kernel_variant_release(variant->best);
   for (unsigned i = 0; i < TF_MAX_TUNED_PER_SHAPE; i++)
      tf_kernel_variant_release(variant->tuned[i]);
   for (unsigned i = 0; i < TF_MAX_RIVALS; i++)
      tf_kernel_variant_release(variant->rivals[i]);
   if (variant->base.loaded)
      variant->loader->unload(variant->screen, variant->base.loaded);
   free(variant);
}

static void
write_bytes(struct blob *request, const void *bytes, size_t size)
{
   blob_write_uint64(request, size);
   blob_write_bytes(request, bytes, size);
}

static void
write_address_offsets(struct blob *request, const struct tf_kernel_source *source)
{
   uint32_t offsets[source->ir->input_count + 1], count = 0;
   for (unsigned i = 0; i < source->ir->input_count; i++) {
      const struct tf_input *input = &source->ir->inputs[i];
      if (tf_input_is_address(input, source->signature))
         offsets[count++] = input->offset;
   }
   write_bytes(request, offsets, count * sizeof(*offsets));
}

static void
destroy(struct tf_order *order)
{
   tf_kernel_variant_release(order->variant);
   tf_reply_finish(&order->reply);
   blob_finish(&order->request);
   free(order);
}

struct tf_order *
tf_order_create(const struct tf_driver_kernel *kernel, const struct tf_variant_key *key,
                const struct tf_variant_query *query)
{
   struct tf_order *order = calloc(1, sizeof(*order));
   if (!order)
      return NULL;
   order->variant = tf_kernel_variant_create(kernel, key, query);
   snprintf(order->name, sizeof(order->name), "%s", kernel->source.signature->name);
   order->takes_draft = query->takes_draft && !tf_debug(TF_BEST_CODE_FLAGS | TF_DEBUG_BRISK);

   const struct tf_kernel_ir *ir = kernel->source.ir;
   order->input_size = ir->input_size;
   struct blob *request = &order->request;
   blob_init(request);
   blob_write_bytes(request, kernel->source.target, sizeof(struct tf_target));
   blob_write_bytes(request, key, sizeof(*key));
   write_bytes(request, ir->inputs, ir->input_count * sizeof(*ir->inputs));
   write_address_offsets(request, &kernel->source);
   write_bytes(request, query->driver_key, query->driver_key_size);
   write_bytes(request, ir->nir, ir->nir_size);
   if (order->variant && !request->out_of_memory)
      return order;
   destroy(order);
   return NULL;
}

static void
choose_grade(struct tf_order *order, bool is_draft, blake3_hash hash)
{
   order->variant->base.is_draft = is_draft;
   blob_overwrite_uint8(&order->request,
                        sizeof(struct tf_target) + offsetof(struct tf_variant_key, is_draft),
                        is_draft);
   _mesa_blake3_compute(order->request.data, order->request.size, hash);
}

static bool
is_cached(struct tf_order *order)
{
   for (unsigned is_draft = 0;
        is_draft <= order->takes_draft && !order->reply.data && !tf_debug(TF_DUMP_FLAGS);
        is_draft++) {
      blake3_hash hash;
      choose_grade(order, is_draft, hash);
      tf_cache_load_reply(hash, &order->reply);
   }
   return order->reply.data;
}

static bool
ask_server(struct tf_order *order, bool is_draft)
{
   blake3_hash hash;
   choose_grade(order, is_draft, hash);
   tf_reply_finish(&order->reply);
   if (!tf_server_call(order->variant->loader->request, &order->request, &order->reply))
      return false;
   tf_cache_store_reply(hash, &order->reply);
   return true;
}

static bool
read_candidates(struct tf_candidates *candidates, const struct tf_reply *reply, uint32_t input_size)
{
   if (reply->size < sizeof(*candidates))
      return false;
   memcpy(candidates, reply->data, sizeof(*candidates));
   bool are_sound = candidates->count <= TF_MAX_CONSTANTS;
   for (unsigned i = 0; are_sound && i < candidates->count; i++) {
      unsigned size = candidates->inputs[i].size;
      are_sound = (size == 4 || size == 8) && candidates->inputs[i].offset + size <= input_size;
   }
   return are_sound;
}

static void
load(const struct tf_order *order, char **log)
{
   struct tf_kernel_variant *variant = order->variant;
   const struct tf_reply *reply = &order->reply;
   size_t head = sizeof(variant->candidates);
   if (read_candidates(&variant->candidates, reply, order->input_size))
      variant->base.loaded = variant->loader->load(
         variant->screen, order->name, (uint8_t *)reply->data + head, reply->size - head, log);
   if (!variant->base.loaded && !*log)
      *log = strdup("error: the kernel's machine code cannot be loaded\n");
}

struct tf_kernel_variant *
tf_order_fulfil(struct tf_order *order, char **log)
{
   *log = NULL;
   int64_t start = tf_trace_now();
   /* The server refuses to draft a kernel that has grown too large for that. */
   if (is_cached(order) || (order->takes_draft && ask_server(order, true)) ||
       ask_server(order, false))
      load(order, log);
   else
      SWAP(*log, order->reply.log);
   tf_trace_build(start,
                  order->variant->base.is_draft   ? "make a draft"
                  : order->variant->base.is_brisk ? "make brisk code"
                                                  : "make machine code",
                  order->name);
   struct tf_kernel_variant *variant = NULL;
   if (order->variant->base.loaded)
      SWAP(variant, order->variant);
   destroy(order);
   tf_thread_code_ready_ns = os_time_get_nano();
   return variant;
}

/* A launch that needs the code of a failed order compiles it again, and so gets the log. */
static void
deliver(struct tf_task *task)
{
   struct tf_order *order = container_of(task, struct tf_order, task);
   struct tf_kernel_variant *shape = order->shape;
   _Atomic(struct tf_kernel_variant *) *field = order->field;
   char *log;
   *field = tf_order_fulfil(order, &log);
   free(log);
   shape->orderer = 0;
   tf_signal_raise(&order_ended);
   tf_kernel_variant_release(shape);
}

void
tf_order_post(struct tf_order *order, enum tf_task_need need, struct tf_kernel_variant *shape,
              _Atomic(struct tf_kernel_variant *) *field)
{
   order->task = (struct tf_task){deliver, need, shape};
   order->shape = shape;
   order->field = field;
   shape->references++;
   shape->orderer = getpid();
   /* A thread costs more than loading does. */
   bool is_for_now = (need == TF_TASK_AWAITED && is_cached(order)) ||
                     (need == TF_TASK_OPTIONAL && tf_debug(TF_DEBUG_EAGER));
   if (is_for_now || !tf_background_post(&order->task))
      deliver(&order->task);
}

void
tf_order_await(struct tf_kernel_variant *shape)
{
   if (shape->orderer == getpid())
      tf_background_hurry(shape);
   for (uint32_t seen; seen = tf_signal_count(&order_ended), shape->orderer == getpid();) {
      tf_signal_wait(&order_ended, seen, 0);
      tf_thread_code_ready_ns = os_time_get_nano();
   }
}

bool
tf_driver_kernel_check(struct pipe_screen *screen, const struct tf_code_loader *loader,
                       const struct tf_kernel_source *source, const struct tf_variant_query *query,
                       char **log)
{
   const uint32_t *required = source->signature->required_size;
   struct tf_variant_key key = {{{screen->compute_caps.subgroup_sizes, 1, 1}}};
   double items = (double)required[0] * required[1] * required[2];
   /* It can never be launched, which the specification leaves to the launch to say. */
   if (items > screen->compute_caps.max_threads_per_block)
      return true;
   for (unsigned i = 0; i < 3 && items > 0; i++)
      key.facts.local_size[i] = required[i];
   if (query->hints)
      key = tf_variant_key_of(query);
   struct tf_order *order =
      tf_order_create(&(struct tf_driver_kernel){screen, loader, *source}, &key, query);
   struct tf_kernel_variant *variant = order ? tf_order_fulfil(order, log) : NULL;
   tf_kernel_variant_release(variant);
   return variant != NULL;
}

void
tf_driver_guess_slots(const struct tf_kernel_ir *ir, const struct tf_trial *trial,
                      struct tf_image_slot_key *slots)
{
   for (unsigned i = 0; trial && i < ir->sampler_count; i++)
      slots[i].sampler = trial->samplers[i];
   for (unsigned i = 0; i < MAX2(ir->texture_count, ir->image_count); i++)
      slots[i].views[TF_VIEW_TEXTURE].format = slots[i].views[TF_VIEW_IMAGE].format =
         PIPE_FORMAT_R32G32B32A32_FLOAT;
}
