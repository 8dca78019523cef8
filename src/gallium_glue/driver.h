/* What a driver gives us: its screens, each with a table of the things that Gallium has no word
 * for. This header is all that a driver knows of the layers above it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "pipe/p_context.h"
#include "pipe/p_screen.h"
#include "pipe/p_state.h"

struct tf_job;

struct tf_screen_extras {
   /* Kernels run on the host: they take plain pointers, and launch_grid returns when they end. */
   bool runs_on_host;
   /* Contexts are cheap, and each can use the others' shaders. */
   bool context_per_queue;
   /* Views with tex2d_from_buf do not work, although the capabilities give their alignment. */
   bool lacks_2d_buffer_views;
   /* How much stack a thread needs to call the driver. */
   size_t stack_size;

   /* create_compute_state for serialised NIR, since each copy of NIR has its own types. */
   void *(*load_shader)(struct pipe_context *context, const void *nir, size_t size);
   /* Optional. Before the process ends, waits for what the driver's own threads are doing. */
   void (*finish_background_work)(void);
};

struct tf_driver_screen {
   struct pipe_screen *screen;
   const struct tf_screen_extras *extras;
};

/* The one symbol of the module that holds Mesa's drivers. It opens a screen of the named driver, or
 * none. Only if `software` is set may that be a Vulkan device that runs on the CPU. */
typedef struct tf_driver_screen tf_mesa_open_function(const char *driver, bool software,
                                                      void (*run)(const struct tf_job *));
#define TF_MESA_MODULE "libtrefoil-mesa.so"
