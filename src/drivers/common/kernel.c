#include "drivers/common/kernel.h"

#include <stdio.h>
#include <stdlib.h>

#include "compiler/cache.h"
#include "util/list.h"
#include "util/os_time.h"
#include "util/simple_mtx.h"
#include "util/tf_debug.h"
#include "util/tf_thread.h"
#include "util/tf_trace.h"

/* The least recently used shape makes way for a new one. */
#define MAX_SHAPES 24
#define MAX_TUNED_PER_SHAPE 4
/* A variant is hot once it has run for about as long as compiling another takes. */
#define HOT_NS 15000000
#define MAX_NAME_SIZE 1024

struct variant {
   struct tf_driver_variant base;
   struct pipe_screen *screen;
   const struct tf_code_loader *loader;
   _Atomic unsigned references; /* The kernel's or the shape's, and one for each launch. */
   struct tf_variant_key key;

   /* The rest is for a shape's general variant, and under the kernel's lock. */
   struct list_head link;
   struct tf_candidates candidates;
   uint64_t values[TF_MAX_CONSTANTS], held_since[TF_MAX_CONSTANTS];
   _Atomic uint64_t run_ns;
   uint64_t last_tuning_ns;
   unsigned tunings; /* Started. */
   atomic_bool is_tuning;
   _Atomic(struct variant *) tuned[MAX_TUNED_PER_SHAPE];
   uint8_t driver_key[];
};

struct tf_driver_kernel {
   struct pipe_screen *screen;
   const struct tf_code_loader *loader;
   struct tf_kernel_source source;
   simple_mtx_t lock;
   struct list_head shapes; /* Most recently used first. */
};

/* A compilation, with all that it needs, so that it can outlive the kernel. */
struct order {
   struct blob request;
   struct variant *variant, *general;
   unsigned tuning;
   char name[MAX_NAME_SIZE]; /* The kernel's, for tools. */
};

struct tf_driver_kernel *
tf_driver_kernel_create(struct pipe_screen *screen, const struct tf_code_loader *loader,
                        const struct tf_kernel_source *source)
{
   struct tf_driver_kernel *kernel = calloc(1, sizeof(*kernel));
   if (!kernel)
      return NULL;
   *kernel = (struct tf_driver_kernel){screen, loader, *source};
   simple_mtx_init(&kernel->lock, mtx_plain);
   list_inithead(&kernel->shapes);
   return kernel;
}

const struct tf_kernel_ir *
tf_driver_kernel_ir(const struct tf_driver_kernel *kernel)
{
   return kernel->source.ir;
}

static void
unreference(struct variant *variant)
{
   if (!variant || atomic_fetch_sub(&variant->references, 1) != 1)
      return;
   for (unsigned i = 0; i < MAX_TUNED_PER_SHAPE; i++)
      unreference(variant->tuned[i]);
   if (variant->base.loaded)
      variant->loader->unload(variant->screen, variant->base.loaded);
   free(variant);
}

void
tf_driver_kernel_destroy(struct tf_driver_kernel *kernel)
{
   list_for_each_entry_safe(struct variant, variant, &kernel->shapes, link)
      unreference(variant);
   free(kernel);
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

static bool
order_init(struct order *order, const struct tf_driver_kernel *kernel,
           const struct tf_variant_key *key, const struct tf_variant_query *query)
{
   struct variant *variant = calloc(1, sizeof(*variant) + query->driver_key_size);
   if (!variant)
      return false;
   *variant = (struct variant){
      .screen = kernel->screen, .loader = kernel->loader, .references = 1, .key = *key};
   memcpy(variant->driver_key, query->driver_key, query->driver_key_size);
   order->variant = variant;
   snprintf(order->name, sizeof(order->name), "%s", kernel->source.signature->name);

   const struct tf_kernel_ir *ir = kernel->source.ir;
   struct blob *request = &order->request;
   blob_init(request);
   blob_write_bytes(request, kernel->source.target, sizeof(struct tf_target));
   blob_write_bytes(request, key, sizeof(*key));
   write_bytes(request, ir->inputs, ir->input_count * sizeof(*ir->inputs));
   write_address_offsets(request, &kernel->source);
   write_bytes(request, query->driver_key, query->driver_key_size);
   write_bytes(request, ir->nir, ir->nir_size);
   return true;
}

/* Ends the order. Returns its variant, or NULL. */
static struct variant *
fulfil(struct order *order, char **log)
{
   struct variant *variant = order->variant;
   int64_t start = tf_trace_now();
   blake3_hash hash;
   _mesa_blake3_compute(order->request.data, order->request.size, hash);
   struct tf_reply reply;
   /* It is the server that dumps. */
   bool compiled =
      tf_debug(TF_DEBUG_NIR | TF_DEBUG_LLVM | TF_DEBUG_ASSEMBLY) || order->request.out_of_memory
         ? tf_server_call(variant->loader->request, &order->request, &reply)
         : tf_cache_call(hash, variant->loader->request, &order->request, &reply);
   blob_finish(&order->request);
   *log = NULL;
   if (compiled) {
      size_t head = sizeof(variant->candidates);
      memcpy(&variant->candidates, reply.data, head);
      variant->base.loaded = variant->loader->load(variant->screen, (uint8_t *)reply.data + head,
                                                   reply.size - head, log);
   }
   if (!variant->base.loaded) {
      if (!*log)
         *log =
            compiled ? strdup("error: the kernel's machine code cannot be loaded\n") : reply.log;
      reply.log = compiled ? reply.log : NULL;
      free(variant);
      variant = NULL;
   }
   tf_reply_finish(&reply);
   tf_trace_build(start, "make machine code", order->name);
   tf_thread_code_ready_ns = os_time_get_nano();
   return variant;
}

static void *
tune(void *data)
{
   struct order *order = data;
   char *log;
   order->general->tuned[order->tuning] = fulfil(order, &log);
   order->general->is_tuning = false;
   unreference(order->general);
   free(log);
   free(order);
   return NULL;
}

static uint64_t
input_value(const void *inputs, uint32_t offset, uint32_t size)
{
   const uint8_t *field = (const uint8_t *)inputs + offset;
   return size == 8 ? *(const uint64_t *)field : *(const uint32_t *)field;
}

static void
start_tuning(struct tf_driver_kernel *kernel, struct variant *general,
             const struct tf_variant_key *key, const struct tf_variant_query *query)
{
   struct order *order = malloc(sizeof(*order));
   if (!order || !order_init(order, kernel, key, query)) {
      free(order);
      return;
   }
   order->general = general;
   order->tuning = general->tunings++;
   general->references++;
   general->is_tuning = true;
   pthread_t thread;
   if (!tf_debug(TF_DEBUG_EAGER) && tf_thread_create(&thread, "trefoil-tune", tune, order))
      pthread_detach(thread);
   else
      tune(order);
}

/* Notes which arguments hold their values, and orders a variant for them when it is time. */
static void
watch(struct tf_driver_kernel *kernel, struct variant *general,
      const struct tf_variant_query *query)
{
   uint64_t now = general->run_ns, hot = tf_debug(TF_DEBUG_EAGER) ? 0 : HOT_NS;
   struct tf_variant_key key = general->key;
   for (unsigned i = 0; i < general->candidates.count; i++) {
      struct tf_constant constant = {general->candidates.inputs[i].offset,
                                     general->candidates.inputs[i].size};
      constant.value = input_value(query->inputs, constant.offset, constant.size);
      if (constant.value != general->values[i])
         general->held_since[i] = now;
      general->values[i] = constant.value;
      if (now - general->held_since[i] >= hot / 2)
         key.constants[key.constant_count++] = constant;
   }
   if (general->is_tuning)
      general->last_tuning_ns = now;
   else if (key.constant_count && now - general->last_tuning_ns >= hot)
      start_tuning(kernel, general, &key, query);
}

static struct variant *
find_tuned(const struct variant *general, const void *inputs)
{
   for (unsigned i = general->tunings; i-- > 0;) {
      struct variant *tuned = general->tuned[i];
      bool fits = tuned;
      for (unsigned c = 0; fits && c < tuned->key.constant_count; c++) {
         const struct tf_constant *constant = &tuned->key.constants[c];
         fits = constant->value == input_value(inputs, constant->offset, constant->size);
      }
      if (fits)
         return tuned;
   }
   return NULL;
}

static struct variant *
find_shape(struct tf_driver_kernel *kernel, const struct tf_variant_query *query, char **log)
{
   const struct tf_variant_key key = {
      query->hints->facts,
      .small_buffers = query->hints->largest_buffer < TF_SMALL_BUFFER,
      .distinct_buffers = query->hints->has_distinct_buffers,
      .unaligned_buffers = query->hints->has_unaligned_buffers,
   };
   list_for_each_entry(struct variant, variant, &kernel->shapes, link) {
      if (memcmp(&variant->key, &key, offsetof(struct tf_variant_key, constants)) == 0 &&
          memcmp(variant->driver_key, query->driver_key, query->driver_key_size) == 0) {
         list_move_to(&variant->link, &kernel->shapes);
         return variant;
      }
   }
   struct order order;
   struct variant *variant = order_init(&order, kernel, &key, query) ? fulfil(&order, log) : NULL;
   if (!variant)
      return NULL;
   list_add(&variant->link, &kernel->shapes);
   if (list_length(&kernel->shapes) > MAX_SHAPES) {
      struct variant *oldest = list_last_entry(&kernel->shapes, struct variant, link);
      list_del(&oldest->link);
      unreference(oldest);
   }
   return variant;
}

struct tf_driver_variant *
tf_driver_variant_acquire(struct tf_driver_kernel *kernel, const struct tf_variant_query *query,
                          char **log)
{
   *log = NULL;
   simple_mtx_lock(&kernel->lock);
   struct variant *general = find_shape(kernel, query, log);
   struct variant *variant = general ? find_tuned(general, query->inputs) : NULL;
   if (general && !variant) {
      if (general->candidates.count && general->tunings < MAX_TUNED_PER_SHAPE)
         watch(kernel, general, query);
      variant = find_tuned(general, query->inputs);
      variant = variant ? variant : general;
   }
   if (variant)
      variant->references++;
   simple_mtx_unlock(&kernel->lock);
   return variant ? &variant->base : NULL;
}

void
tf_driver_variant_retain(struct tf_driver_variant *variant)
{
   ((struct variant *)variant)->references++;
}

void
tf_driver_variant_release(struct tf_driver_variant *base, uint64_t run_ns)
{
   struct variant *variant = (struct variant *)base;
   variant->run_ns += run_ns;
   unreference(variant);
}
