#include "drivers/common/kernel.h"

#include <stdlib.h>

#include "drivers/common/order.h"

/* The least recently used shape makes way for a new one. */
#define MAX_SHAPES 24
/* A variant is hot once it has run for about as long as compiling another takes. */
#define HOT_NS 15000000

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

_Atomic uint64_t *
tf_driver_kernel_tally(struct tf_driver_kernel *kernel)
{
   return &kernel->tally;
}

void
tf_driver_kernel_destroy(struct tf_driver_kernel *kernel)
{
   list_for_each_entry_safe(struct tf_kernel_variant, variant, &kernel->shapes, link)
      tf_kernel_variant_release(variant);
   free(kernel);
}

static uint64_t
input_value(const void *inputs, uint32_t offset, uint32_t size)
{
   /* A member of a packed struct is not aligned. */
   const union __attribute__((packed)) {
      uint32_t narrow;
      uint64_t wide;
   } *field = (const void *)((const uint8_t *)inputs + offset);
   return size == 8 ? field->wide : field->narrow;
}

static void
order_best(struct tf_driver_kernel *kernel, struct tf_kernel_variant *general,
           struct tf_variant_key key, struct tf_variant_query query)
{
   key.is_brisk = query.takes_draft = false;
   struct tf_order *order = tf_order_create(kernel, &key, &query);
   general->has_ordered_best |= order && !key.constant_count;
   if (order)
      tf_order_post(order, TF_TASK_OPTIONAL, general,
                    key.constant_count ? &general->tuned[general->tunings++] : &general->best);
}

/* Notes which arguments hold their values, and orders a variant for them when it is time. */
static void
watch(struct tf_driver_kernel *kernel, struct tf_kernel_variant *general,
      const struct tf_variant_query *query)
{
   const struct tf_kernel_variant *best = general->best;
   uint64_t now = general->base.run_ns + (best ? best->base.run_ns : 0);
   uint64_t hot = tf_debug(TF_DEBUG_EAGER) ? 0 : HOT_NS;
   struct tf_variant_key key = general->key;
   for (unsigned i = 0; general->tunings < TF_MAX_TUNED_PER_SHAPE && i < general->candidates.count;
        i++) {
      struct tf_constant constant = {general->candidates.inputs[i].offset,
                                     general->candidates.inputs[i].size};
      constant.value = input_value(query->inputs, constant.offset, constant.size);
      if (constant.value != general->values[i])
         general->held_since[i] = now;
      general->values[i] = constant.value;
      if (now - general->held_since[i] >= hot / 2)
         key.constants[key.constant_count++] = constant;
   }
   bool can_gain = key.constant_count || (key.is_brisk && !general->has_ordered_best);
   if (general->orderer)
      general->last_tuning_ns = now;
   else if (can_gain && now - general->last_tuning_ns >= hot)
      order_best(kernel, general, key, *query);
}

static struct tf_kernel_variant *
find_tuned(const struct tf_kernel_variant *general, const void *inputs)
{
   for (unsigned i = general->tunings; i-- > 0;) {
      struct tf_kernel_variant *tuned = general->tuned[i];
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

struct tf_variant_key
tf_variant_key_of(const struct tf_variant_query *query)
{
   return (struct tf_variant_key){
      query->hints->facts,
      .small_buffers = query->hints->largest_buffer < TF_SMALL_BUFFER,
      .distinct_buffers = query->hints->has_distinct_buffers,
      .unaligned_buffers = query->hints->has_unaligned_buffers,
      .is_brisk = query->takes_brisk && !tf_debug(TF_BEST_CODE_FLAGS),
   };
}

static struct tf_kernel_variant *
look_up(struct tf_driver_kernel *kernel, const struct tf_variant_key *key,
        const struct tf_variant_query *query)
{
   list_for_each_entry(struct tf_kernel_variant, variant, &kernel->shapes, link) {
      if (memcmp(&variant->key, key, offsetof(struct tf_variant_key, constants)) == 0 &&
          memcmp(variant->driver_key, query->driver_key, query->driver_key_size) == 0) {
         list_move_to(&variant->link, &kernel->shapes);
         return variant;
      }
   }
   return NULL;
}

static void
remove_shape(struct tf_kernel_variant *shape)
{
   list_del(&shape->link);
   tf_kernel_variant_release(shape);
}

/* Passes on a null one. */
static struct tf_kernel_variant *
add_shape(struct tf_driver_kernel *kernel, struct tf_kernel_variant *shape)
{
   if (shape)
      list_add(&shape->link, &kernel->shapes);
   if (list_length(&kernel->shapes) > MAX_SHAPES)
      remove_shape(list_last_entry(&kernel->shapes, struct tf_kernel_variant, link));
   return shape;
}

static bool
serves(const struct tf_kernel_variant *shape, const struct tf_variant_query *query)
{
   return shape->base.loaded && !shape->is_retired && (!shape->base.is_draft || query->takes_draft);
}

static struct tf_kernel_variant *
find_shape(struct tf_driver_kernel *kernel, const struct tf_variant_query *query, char **log)
{
   const struct tf_variant_key key = tf_variant_key_of(query);
   struct tf_kernel_variant *shape = look_up(kernel, &key, query);
   while (shape && (shape->successor || !serves(shape, query))) {
      tf_order_await(shape);
      struct tf_kernel_variant *successor = atomic_exchange(&shape->successor, NULL);
      if (successor && shape->base.loaded && !shape->is_retired) {
         successor->draft = shape;
         shape->references++;
      }
      remove_shape(shape);
      shape = add_shape(kernel, successor);
   }
   if (shape)
      return shape;
   struct tf_order *order = tf_order_create(kernel, &key, query);
   return order ? add_shape(kernel, tf_order_fulfil(order, log)) : NULL;
}

void
tf_driver_variant_order_ahead(struct tf_driver_kernel *kernel, const struct tf_variant_query *query)
{
   const struct tf_variant_key key = tf_variant_key_of(query);
   simple_mtx_lock(&kernel->lock);
   struct tf_kernel_variant *shape =
      look_up(kernel, &key, query)
         ? NULL
         : add_shape(kernel, tf_kernel_variant_create(kernel, &key, query));
   struct tf_order *order = shape ? tf_order_create(kernel, &key, query) : NULL;
   if (order)
      tf_order_post(order, TF_TASK_AWAITED, shape, &shape->successor);
   simple_mtx_unlock(&kernel->lock);
}

void
tf_driver_variant_improve(struct tf_driver_kernel *kernel, struct tf_driver_variant *draft,
                          const struct tf_variant_query *query, enum tf_draft_fate fate)
{
   struct tf_kernel_variant *shape = (struct tf_kernel_variant *)draft;
   struct tf_variant_query for_best = *query;
   for_best.takes_draft = false;
   simple_mtx_lock(&kernel->lock);
   /* Unless another launch has replaced it meanwhile. */
   struct tf_order *order = look_up(kernel, &shape->key, query) == shape
                               ? tf_order_create(kernel, &shape->key, &for_best)
                               : NULL;
   shape->is_retired = order && fate == TF_DRAFT_RETIRES;
   if (order)
      tf_order_post(order, TF_TASK_LASTING, shape, &shape->successor);
   simple_mtx_unlock(&kernel->lock);
}

struct tf_driver_variant *
tf_driver_variant_acquire(struct tf_driver_kernel *kernel, const struct tf_variant_query *query,
                          char **log)
{
   *log = NULL;
   simple_mtx_lock(&kernel->lock);
   struct tf_kernel_variant *general = find_shape(kernel, query, log);
   struct tf_kernel_variant *variant = general ? find_tuned(general, query->inputs) : NULL;
   if (general && !variant) {
      if (!general->base.is_draft)
         watch(kernel, general, query);
      variant = find_tuned(general, query->inputs);
      variant = variant ? variant : general->best ? general->best : general;
   }
   if (variant)
      variant->references++;
   simple_mtx_unlock(&kernel->lock);
   return variant ? &variant->base : NULL;
}

struct tf_driver_variant *
tf_driver_variant_rival(struct tf_driver_kernel *kernel, struct tf_driver_variant *base,
                        unsigned index, const struct tf_variant_query *query)
{
   struct tf_kernel_variant *variant = (struct tf_kernel_variant *)base;
   struct tf_variant_query for_best = *query;
   for_best.takes_draft = false;
   simple_mtx_lock(&kernel->lock);
   struct tf_order *order = index == variant->rivals_ordered && !variant->orderer
                               ? tf_order_create(kernel, &variant->key, &for_best)
                               : NULL;
   if (order)
      tf_order_post(order, TF_TASK_OPTIONAL, variant, &variant->rivals[variant->rivals_ordered++]);
   simple_mtx_unlock(&kernel->lock);
   return (struct tf_driver_variant *)variant->rivals[index];
}

void
tf_driver_variant_retain(struct tf_driver_variant *variant)
{
   ((struct tf_kernel_variant *)variant)->references++;
}

void
tf_driver_variant_release(struct tf_driver_variant *base, uint64_t run_ns)
{
   base->run_ns += run_ns;
   tf_kernel_variant_release((struct tf_kernel_variant *)base);
}
