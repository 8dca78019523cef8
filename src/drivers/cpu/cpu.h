/* The `cpu` driver: kernels run on the host's threads, with work-items in SIMD lanes. */
#pragma once

#include "drivers/common/context.h"
#include "drivers/cpu/abi.h"
#include "util/tf_pool.h"

struct tf_cpu_screen {
   struct pipe_screen base;
   enum tf_cpu_isa isa;
   char name[64];
};

struct tf_cpu_context_state {
   struct tf_driver_context base;
   struct tf_cpu_launch launch;
   struct tf_image_slot_key slots[TF_MAX_TEXTURES];
};

struct pipe_context *tf_cpu_context_create(struct pipe_screen *screen, void *priv, unsigned flags);
void tf_cpu_launch_grid(struct pipe_context *context, const struct pipe_grid_info *grid);
bool tf_cpu_check_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source,
                         const struct tf_trial *trial, char **log);
void tf_cpu_compile_ahead(struct pipe_screen *screen, void *kernel,
                          const struct pipe_grid_info *grid, const struct tf_launch_hints *hints,
                          const struct tf_image_slot_key *slots);

/* A texture, or the application's memory as a buffer. */
struct tf_cpu_resource {
   struct pipe_resource base;
   uint8_t *texels;
   size_t allocated; /* 0 if the memory is not ours. */
   size_t slice_pitch;
   uint32_t row_pitch;
};

void tf_cpu_screen_init_textures(struct pipe_screen *screen);
void tf_cpu_context_init_textures(struct pipe_context *context);
void tf_cpu_bind_view(struct tf_driver_context *context, unsigned slot, bool is_image,
                      const struct tf_driver_view *view);
/* Adds the bound kernel's images and samplers to the key, and returns the size of the whole. */
size_t tf_cpu_complete_key(const struct tf_cpu_context_state *state, struct tf_cpu_key key,
                           struct tf_cpu_full_key *full);

/* Whether a kernel is faster on one thread. Launches may race here, and cost each other only time.
 */
struct tf_cpu_contest {
   _Atomic float ns_alone, ns_shared; /* For a group. */
   _Atomic uint32_t launches, period; /* Since the last trial, and between two. */
   atomic_bool prefers_alone;
};

/* Whether a variant is faster in another layout. */
struct tf_cpu_race {
   _Atomic(const struct tf_cpu_code *) leader; /* NULL until a rival has won. */
   _Atomic unsigned settled;                   /* Rivals that have won or lost. */
   atomic_bool is_taken;                       /* By the launch that may use the rest. */
   struct tf_driver_variant *rival;
   unsigned heats, wins, losses;
   struct {
      _Atomic uint64_t ns, groups, ranges;
   } sides[2]; /* Of this round: the leader and the rival. */
};

/* Machine code, mapped for execution. */
struct tf_cpu_code {
   struct tf_cpu_code_header header;
   tf_cpu_entry *entry;
   void *mapping;
   struct tf_cpu_debugger_entry *debugger_entry;
   struct tf_cpu_contest contest;
   struct tf_cpu_race race;
};
extern const struct tf_code_loader tf_cpu_loader;

/* What tools are told of a variant. */
struct tf_cpu_listing {
   const char *kernel;
   const uint8_t *code;
   size_t code_size;
   const uint8_t *symbols;
   size_t symbols_size;
};

/* A file holds the code, at an offset equal to the address. Otherwise the code is only described,
 * as lying at the address. */
bool tf_cpu_write_elf(struct blob *out, const struct tf_cpu_listing *listing, uint64_t address,
                      bool is_file);

/* NULL if memory runs out, which only leaves the code nameless. */
struct tf_cpu_debugger_entry *tf_cpu_debugger_add(const struct tf_cpu_listing *listing,
                                                  const void *address);
void tf_cpu_debugger_remove(struct tf_cpu_debugger_entry *entry);

/* The code, mapped for execution; or MAP_FAILED, as always without TREFOIL_PERF. */
void *tf_cpu_map_for_profiler(const struct tf_cpu_listing *listing);

/* As tf_pool_run, for code that has atomics. */
void tf_cpu_run_with_atomics(const struct tf_job *job, struct tf_cpu_code *code,
                             struct tf_cpu_launch *launch);

/* Returns a rival's code if this launch is to be a heat. It must then run by tf_cpu_race_run, as
 * one job for the leader and one for the rival, of which each does a part. */
const struct tf_cpu_code *tf_cpu_race_enter(struct tf_driver_kernel *kernel,
                                            struct tf_driver_variant *variant,
                                            const struct tf_variant_query *query);
void tf_cpu_race_run(struct tf_cpu_race *race, const struct tf_job jobs[2]);

/* Lets better code take over from a brisk variant in mid-launch. */
struct tf_cpu_relay {
   void (*run)(void *data, const struct tf_cpu_code *code, uint64_t begin, uint64_t end);
   void *data;
   struct tf_driver_kernel *kernel;
   struct tf_driver_variant *first;
   const struct tf_variant_query *query;

   _Atomic(struct tf_driver_variant *) second;
   uint64_t count;
   _Atomic uint64_t done;
   int64_t start;
   _Atomic int64_t next_look;
   uint64_t credited_ns; /* To the first variant. */
};

/* If the job may be long, makes it run through the relay, whose first five fields must be set. */
void tf_cpu_relay_begin(struct tf_cpu_relay *relay, struct tf_job *job);
/* Returns the time with which it has credited the first variant. */
uint64_t tf_cpu_relay_end(struct tf_cpu_relay *relay);

/* The calling thread's memory for running groups. */
struct tf_cpu_workspace {
   void *local_memory, *private_memory, *saved_values;
};
bool tf_cpu_workspace_get(const struct tf_cpu_code_header *needs,
                          struct tf_cpu_workspace *workspace);

/* One group, of code that has strands. */
struct tf_cpu_call {
   const struct tf_cpu_code *code;
   const void *inputs;
   const struct tf_cpu_launch *launch;
   struct tf_cpu_workspace memory;
   uint32_t x, y, z;
};

void tf_cpu_run_strands(const struct tf_cpu_call *call);
void tf_cpu_strand_pause(uint32_t is_barrier);

/* A draft is replaced once it has done this much work, which takes some 25 microseconds. */
#define TF_CPU_HOT_DRAFT_WORK 100000
bool tf_cpu_suits_draft(const struct tf_kernel_ir *ir, double items);
/* Runs the job's first groups on this thread. Returns how many it got done, and their work. */
uint64_t tf_cpu_run_draft(const struct tf_job *job, const struct tf_kernel_ir *ir,
                          const struct tf_cpu_code *code, uint64_t *work);
void tf_cpu_draft_spend(uint32_t work);
void tf_cpu_draft_save(void *address, uint32_t size);
