/* What a driver gives us: its screens, each with a table of the things that Gallium has no word
 * for. This header is all that a driver knows of the layers above it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "compiler/kernel_ir.h"
#include "gallium_glue/place.h"
#include "pipe/p_context.h"
#include "pipe/p_screen.h"
#include "pipe/p_state.h"

struct tf_job;
struct tf_recording;

/* All of it outlives the kernel that is made from it. */
struct tf_kernel_source {
   const struct tf_target *target;
   const struct tf_kernel_ir *ir;
   const struct tf_signature *signature;
};

/* What is known of a launch, beyond what Gallium carries. */
struct tf_launch_hints {
   struct tf_launch_facts facts;
   bool is_whole;              /* The grid is not one part of a larger range. */
   bool has_distinct_buffers;  /* No buffer or image overlaps another. */
   bool has_unaligned_buffers; /* A pointer argument is not a multiple of 128. */
   bool is_timed; /* The application can ask how long it took, and may tune itself by that. */
   uint64_t largest_buffer, total_bytes;
   struct tf_recording *recording; /* If set, the launch is added to it and does not run. */
};

/* A launch that is only compiled. Its images have four floats in a texel. */
struct tf_trial {
   struct tf_launch_hints hints;
   uint32_t groups[3];
   const struct tf_sampler_key *samplers; /* For each slot. */
};

/* The answers of cl_nv_device_attribute_query, which go by consecutive numbers from
 * CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: the seven that it lists, then the copy engines, and the
 * PCI bus, slot and domain. */
#define TF_NVIDIA_ATTRIBUTE_COUNT 11

#define TF_NVIDIA_VENDOR_ID 0x10de

struct tf_screen_extras {
   /* Kernels run on the host: they take plain pointers, and launch_grid returns when they end. */
   bool runs_on_host;
   /* Contexts are cheap, and each can use the others' shaders. */
   bool context_per_queue;
   /* Views with tex2d_from_buf do not work, although the capabilities give their alignment. */
   bool lacks_2d_buffer_views;
   /* Waiting for a fence changes its context, which no other thread may use meanwhile. */
   bool waits_in_context;
   /* A launch gets only the shared memory that its shader declares. */
   bool ignores_variable_shared_mem;
   /* It has few global bindings, but takes any number of buffers in pipe_grid_info::globals. */
   bool takes_globals_in_grid;
   bool keeps_denormals;    /* Of floats; and it rounds their quotients and roots correctly. */
   bool lacks_native_math;  /* It has no instructions for native_exp and its kin. */
   bool has_accurate_exp2;  /* Its instruction for 2^x is within 2 ulp. */
   bool converts_halves;    /* To floats, even if its capabilities name no arithmetic on them. */
   bool lacks_device_clock; /* Its shader_clock may count for one sub-group alone. */
   /* Its sub-groups have one size, and are runs of linear local ids. Vulkan promises neither. */
   bool has_linear_subgroups;
   /* Or else, they have the size that a shader asks for and only a group's last is short, but local
    * ids lie in them in any order. */
   bool has_full_subgroups;
   /* A bit for each further size of sub-group that a shader may ask for. */
   uint32_t other_subgroup_sizes;
   bool has_independent_subgroups; /* Each makes progress while another waits for it. */
   bool moves_image_blocks;        /* It takes the image accesses of tf_nir_lower_blocks. */
   bool has_64_bit_atomics;        /* In global memory at least. */
   bool lacks_wide_local_atomics;  /* In local memory they have only 32 bits. */
   bool adds_floats_atomically;    /* Doubles too, in any memory. */
   bool flushes_atomic_sums;       /* But takes denormal floats in global memory for zeros. */
   bool exchanges_halves;          /* Atomically, in any memory. */
   bool has_small_private_memory;  /* No more than TF_SMALL_PRIVATE_SIZE for a work-item. */
   unsigned max_nesting;           /* Of branches, or zero for any. */
   /* How much stack a thread needs to call the driver. */
   size_t stack_size;

   /* create_compute_state for serialised NIR, since each copy of NIR has its own types. */
   void *(*load_shader)(struct pipe_context *context, const void *nir, size_t size);
   /* Optional. Before the process ends, waits for what the driver's own threads are doing. */
   void (*finish_background_work)(void);
   /* Optional. The caller is about to wait for the compiler; the driver may use that time. */
   void (*warm_up)(struct pipe_screen *screen);

   /* A driver that specialises kernels itself has these three. The first takes the place of
    * create_compute_state; what it makes serves any launch. */
   void *(*create_kernel)(struct pipe_screen *screen, const struct tf_kernel_source *source);
   /* For the next calls of launch_grid. */
   void (*set_hints)(struct pipe_context *context, const struct tf_launch_hints *hints);
   /* Whether one of those calls failed, with the cause from malloc unless memory ran out. */
   bool (*take_failure)(struct pipe_context *context, char **log);
   /* Optional. Starts to compile for a launch that will come, and does not wait. The slots have
    * only formats and samplers. */
   void (*compile_ahead)(struct pipe_screen *screen, void *kernel,
                         const struct pipe_grid_info *grid, const struct tf_launch_hints *hints,
                         const struct tf_image_slot_key *slots);

   /* A driver that moves bytes itself has these three, which count in 64 bits. The last two are as
    * tf_pipe_copy and tf_pipe_fill, and return whether they succeeded. */
   struct pipe_resource *(*create_buffer)(struct pipe_screen *screen, uint64_t size);
   bool (*copy)(struct pipe_context *context, const struct tf_place *to,
                const struct tf_place *from, const size_t extent[3]);
   bool (*fill)(struct pipe_context *context, const struct tf_place *to, const void *pattern,
                size_t pattern_size, const size_t extent[3]);
   /* Optional. As tf_pipe_publish, without waiting. */
   bool (*publish)(struct pipe_context *context);
   /* Optional. The host's copy of a buffer moves often, and has its pages to itself. A call with
    * NULL comes before that memory is freed. */
   void (*pin_copy)(struct pipe_resource *buffer, void *host);
   /* Optional. A mirrored or coherent buffer. Any screen that has this function can use a coherent
    * buffer of another. */
   struct pipe_resource *(*create_shared_buffer)(struct pipe_screen *screen, uint64_t size,
                                                 enum tf_sharing sharing);
   /* A driver that can replay launches without images has these three. The first launch that is
    * recorded after a replay starts the recording afresh. One may be destroyed while it runs. */
   struct tf_recording *(*create_recording)(struct pipe_screen *screen);
   bool (*replay)(struct pipe_context *context, struct tf_recording *recording);
   void (*destroy_recording)(struct tf_recording *recording);
   /* Optional. Compiles a kernel and discards it. Without a trial, any launch will do. */
   bool (*check_kernel)(struct pipe_screen *screen, const struct tf_kernel_source *source,
                        const struct tf_trial *trial, char **log);
   /* A driver that takes inline PTX has this one, and the last. */
   unsigned (*get_nvidia_attribute)(struct pipe_screen *screen, unsigned index);
   /* Optional. Why the device was lost, or NULL if it was not. */
   const char *(*describe_loss)(struct pipe_screen *screen);
};

struct tf_driver_screen {
   struct pipe_screen *screen;
   const struct tf_screen_extras *extras;
};

struct tf_mesa_request {
   const char *driver; /* NULL takes the best one for the render node. */
   const char *node;   /* The path of a render node; NULL only for llvmpipe or Zink. */
   bool software;      /* Without a node, Zink may take a Vulkan device that runs on the CPU. */
   void (*run)(const struct tf_job *);
};

struct tf_mesa_reply {
   const char *driver; /* The one that opened the screen. */
   char trouble[160];  /* What kept a better one from it, or all of them; else empty. */
};

/* The one symbol of the module that holds Mesa's drivers. It opens one screen, or none. */
typedef struct tf_driver_screen tf_mesa_open_function(const struct tf_mesa_request *request,
                                                      struct tf_mesa_reply *reply);
#define TF_MESA_MODULE "libtrefoil-mesa.so"
