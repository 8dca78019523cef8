/* The `nvidia` driver: kernels become PTX, and run through the CUDA driver API.
 *
 * Gallium's entry points make our CUDA context current and restore the application's before they
 * return. The functions declared here that return a cu_result expect it to be current. */
#pragma once

#include "drivers/common/context.h"
#include "drivers/nvidia/abi.h"
#include "drivers/nvidia/cuda.h"
#include "util/list.h"
#include "util/simple_mtx.h"
#include "util/tf_span.h"

#define TF_NV_SEGMENTS 4

/* Pinned memory through which transfers pass. Its segments are used in turn. */
struct tf_nv_ring {
   uint8_t *memory; /* Made on first need. */
   unsigned segment;
   size_t used;                    /* Of the current segment. */
   uint64_t marks[TF_NV_SEGMENTS]; /* After which each is free again. */
};

/* A CUDA stream, with a counter in the host's memory that shows how far it has come. A mark is a
 * value of that counter. Streams serve one context at a time, and are never destroyed. */
struct tf_nv_stream {
   struct tf_nv_screen *screen;
   struct tf_nv_stream *next;
   atomic_bool is_taken;
   cu_stream *handle;

   _Atomic uint64_t *reached;
   uint64_t last_mark;
   bool has_unmarked_work;
   _Atomic uint64_t published; /* The mark that the other streams' new work must follow. */
   uint64_t publications_seen;

   struct tf_nv_ring small_ring, large_ring;

   struct tf_nv_batch *batch; /* Made on first need. */
   unsigned haste;            /* Grows while launches come in quick succession. */
   int64_t last_launch_ns;

   /* How long a launch takes is known only from how long it is waited for. */
   _Atomic uint32_t recent_launches, ns_per_launch;
};

struct tf_nv_screen {
   struct pipe_screen base;
   int device;
   unsigned capability;
   size_t max_pitch;
   char name[128];

   simple_mtx_t lock;
   _Atomic(cu_context *) context; /* Made on first need, as are the next two. */
   cu_pool *pool;
   struct tf_nv_stream *own_stream; /* For the pool and the clock, under the lock. */
   struct list_head arenas;         /* Under the lock. */
   size_t bytes_freed;              /* Since the pool could last shrink. Under the lock. */
   _Atomic(struct tf_nv_stream *) streams;
   _Atomic uint64_t publications;
   atomic_bool is_warm;
   /* Small and large: memory for the next stream that needs it, and whether any has had some. */
   _Atomic(void *) spare_rings[2];
   atomic_bool has_rings[2];
   _Atomic cu_result loss;                          /* The fault that has ended the context. */
   _Atomic(struct tf_nv_code *) fill_kernels[3][5]; /* By geometry and size of texel. */

   struct tf_nv_clock {
      cu_event *base, *spare;
      uint64_t base_ns;
      int64_t based_at; /* On the host's clock. */
      struct pipe_query *free_stamps;
   } clock;
};

/* Two kinds of coordinates, four ways to wrap, two filters. */
#define TF_NV_SAMPLER_COUNT 16

struct tf_nv_resource {
   struct pipe_resource base;
   cu_address address; /* Of a buffer. */
   size_t size;
   struct tf_nv_arena *arena; /* Of a mirrored or coherent buffer, as is its span. */
   struct tf_span span;
   _Atomic(uint8_t *) pinned_copy; /* Of any other buffer, once the host's copy is pinned. */
   cu_array *array; /* Of a texture, as are the objects, which are made on first need. */
   _Atomic uint64_t surface, textures[TF_NV_SAMPLER_COUNT];
};

struct tf_nv_context {
   struct tf_driver_context base;
   struct tf_nv_stream *stream;
   struct tf_driver_view views[TF_MAX_TEXTURES][TF_VIEW_KINDS];
};

static inline struct tf_nv_screen *
tf_nv_screen(struct pipe_screen *screen)
{
   return (struct tf_nv_screen *)screen;
}

static inline struct tf_nv_context *
tf_nv_context(struct pipe_context *context)
{
   return (struct tf_nv_context *)context;
}

static inline struct tf_nv_resource *
tf_nv_resource(struct pipe_resource *resource)
{
   return (struct tf_nv_resource *)resource;
}

static inline bool
tf_nv_is_layered(enum pipe_texture_target target)
{
   return target == PIPE_TEXTURE_1D_ARRAY || target == PIPE_TEXTURE_2D_ARRAY;
}

/* gpu.c */

/* Makes the screen's CUDA context current, until tf_nv_leave. */
bool tf_nv_enter(struct tf_nv_screen *screen);
/* Returns whether the result of the work in between is a success, and logs it if not. */
bool tf_nv_leave(cu_result result);

/* stream.c */

cu_result tf_nv_stream_take(struct tf_nv_screen *screen, struct tf_nv_stream **taken);
/* Makes the next work follow what the other streams have published. */
cu_result tf_nv_stream_catch_up(struct tf_nv_stream *stream);
/* Comes before each piece of work that does not go through the batch. */
cu_result tf_nv_stream_prepare(struct tf_nv_stream *stream);
/* Gives the mark that the stream reaches when the work so far is done. */
cu_result tf_nv_stream_mark(struct tf_nv_stream *stream, uint64_t *mark);
/* Any thread may wait, with any context current. */
cu_result tf_nv_stream_wait(struct tf_nv_stream *stream, uint64_t mark);
/* Waits for all the work so far, which ends with a copy. */
cu_result tf_nv_stream_drain(struct tf_nv_stream *stream);
/* Asks CUDA for the fault that has ended the context, if any. Any context may be current. */
cu_result tf_nv_stream_check(struct tf_nv_stream *stream);
/* Makes the stream's next work wait for the other's mark. */
cu_result tf_nv_stream_follow(struct tf_nv_stream *stream, struct tf_nv_stream *other,
                              uint64_t mark);
cu_result tf_nv_stream_publish(struct tf_nv_stream *stream);

/* batch.c */

struct tf_nv_launch {
   struct tf_driver_variant *variant; /* That owns the code. */
   struct tf_nv_code *code;
   struct cu_launch_shape shape;
   void *parameters;
   size_t size;
};

/* Sends the launch, or holds it back for a while. */
cu_result tf_nv_batch_add(struct tf_nv_stream *stream, const struct tf_nv_launch *launch);
cu_result tf_nv_batch_send(struct tf_nv_stream *stream);
void tf_nv_batch_finish(struct tf_nv_stream *stream);

/* context.c */

struct pipe_context *tf_nv_context_create(struct pipe_screen *screen, void *priv, unsigned flags);
void tf_nv_init_fences(struct pipe_screen *screen);
bool tf_nv_publish(struct pipe_context *context);

/* clock.c */

void tf_nv_init_queries(struct pipe_context *context);
uint64_t tf_nv_get_timestamp(struct pipe_screen *screen);

/* resource.c */

struct pipe_resource *tf_nv_buffer_create(struct pipe_screen *screen, uint64_t size);
void tf_nv_init_resources(struct pipe_screen *screen);
void tf_nv_pin_copy(struct pipe_resource *buffer, void *host);
struct pipe_resource *tf_nv_shared_buffer_create(struct pipe_screen *screen, uint64_t size,
                                                 enum tf_sharing sharing);

/* shared_memory.c */

cu_result tf_nv_allocate_mirrored(struct tf_nv_screen *screen, struct tf_nv_resource *buffer);
cu_result tf_nv_allocate_coherent(struct tf_nv_screen *screen, struct tf_nv_resource *buffer);
/* The host's side of a mirrored buffer, at an address that CUDA can copy to and from; or NULL. */
uint8_t *tf_nv_pin_mirror(const struct tf_nv_resource *buffer);
void tf_nv_free_shared(struct tf_nv_screen *screen, struct tf_nv_resource *buffer);

/* recording.c */

struct tf_recording *tf_nv_recording_create(struct pipe_screen *screen);
void tf_nv_recording_destroy(struct tf_recording *recording);
cu_result tf_nv_record(struct tf_recording *recording, const struct tf_nv_launch *launch);
/* The stream must be prepared. */
cu_result tf_nv_recording_send(struct tf_recording *recording, struct tf_nv_stream *stream);
bool tf_nv_replay(struct pipe_context *context, struct tf_recording *recording);

/* views.c */

void tf_nv_bind_view(struct tf_driver_context *context, unsigned slot, bool is_image,
                     const struct tf_driver_view *view);
size_t tf_nv_key_size(const struct tf_kernel_ir *ir);
void tf_nv_fill_key(const struct tf_nv_context *context, struct tf_nv_key *key);
void tf_nv_fill_linear_views(const struct tf_nv_context *context, const struct tf_nv_key *key,
                             struct tf_linear_view (*views)[TF_VIEW_KINDS]);
cu_result tf_nv_fill_view(struct tf_nv_context *context, struct tf_nv_slot slot,
                          struct tf_nv_view *view);

/* A texture object, or a surface object for TF_NV_NO_SAMPLER. */
cu_result tf_nv_find_object(struct tf_nv_resource *texture, unsigned sampler, uint64_t *object);

/* fill_texture.c */

cu_result tf_nv_fill_texture(struct tf_nv_stream *stream, const struct tf_place *to,
                             const void *texel, const size_t extent[3]);

/* transfer.c */

bool tf_nv_copy(struct pipe_context *context, const struct tf_place *to,
                const struct tf_place *from, const size_t extent[3]);
bool tf_nv_fill(struct pipe_context *context, const struct tf_place *to, const void *pattern,
                size_t pattern_size, const size_t extent[3]);

/* Gets the memory for a first ring of each size. */
cu_result tf_nv_stock_rings(struct tf_nv_screen *screen);

/* race.c */

#define TF_NV_HEATS 8

struct tf_nv_race {
   /* The rivals belong to the variant whose code has the race. NULL stands for that variant. */
   _Atomic(struct tf_driver_variant *) leader;
   _Atomic unsigned settled; /* The rivals that have won or lost. */
   atomic_bool is_taken;     /* Guards the rest. */
   struct tf_driver_variant *rival;
   unsigned wins, losses, heat_count;
   struct tf_nv_heat {
      cu_event *start, *end;
      double items;
   } heats[TF_NV_HEATS];
};

/* Chooses what runs in the variant's place. If it returns the race, the launch is to be a heat. */
struct tf_nv_race *tf_nv_race_enter(struct tf_driver_kernel *kernel,
                                    struct tf_driver_variant *variant,
                                    const struct tf_variant_query *query,
                                    struct tf_driver_variant **runner);
cu_result tf_nv_race_run(struct tf_nv_race *race, struct tf_nv_stream *stream,
                         const struct tf_nv_launch *launch, double items);
/* Takes what tf_nv_race_enter returned. */
void tf_nv_race_leave(struct tf_nv_race *race);
void tf_nv_race_finish(struct tf_nv_race *race);

/* warm_up.c */

void tf_nv_warm_up(struct pipe_screen *screen);

/* code.c */

struct tf_nv_code {
   cu_module *module;
   cu_function *function;
   atomic_bool has_run;
   struct tf_nv_race race;
   struct tf_nv_code_header header;
   struct tf_nv_slot slots[];
};
extern const struct tf_code_loader tf_nv_loader;
/* The binary lasts as long as the linker. */
cu_result tf_nv_assemble(cu_linker *linker, const char *ptx, void **binary, size_t *size);

/* Counts the driver's own threads that are in CUDA, or about to be. The process must outlast them.
 */
extern atomic_uint tf_nv_background_calls;
void tf_nv_finish_background_calls(void);

/* launch.c */

void tf_nv_launch_grid(struct pipe_context *context, const struct pipe_grid_info *grid);
void tf_nv_compile_ahead(struct pipe_screen *screen, void *kernel,
                         const struct pipe_grid_info *grid, const struct tf_launch_hints *hints,
                         const struct tf_image_slot_key *slots);
bool tf_nv_check_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source,
                        const struct tf_trial *trial, char **log);
