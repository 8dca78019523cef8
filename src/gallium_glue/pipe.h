/* A Gallium context with its lock. Queues share their screen's, unless it can give each its own.
 * Work runs in the order in which it was given to a pipe. */
#pragma once

#include <CL/cl.h>

#include "gallium_glue/screen.h"

/* Two kinds of coordinates, five addressing modes, two filters. */
#define TF_SAMPLER_MODE_COUNT 20

struct tf_pipe {
   struct tf_screen *screen;
   simple_mtx_t lock;
   struct pipe_context *context;
   void *bound_shader;
   void *samplers[TF_SAMPLER_MODE_COUNT];
};

/* Both return NULL if the driver cannot make a context. */
struct tf_pipe *tf_pipe_shared(struct tf_screen *screen);
struct tf_pipe *tf_pipe_open(struct tf_screen *screen);
void tf_pipe_close(struct tf_pipe *pipe);

/* Sends the work so far to the device, and waits for it. Others can use the pipe meanwhile. */
cl_int tf_pipe_finish(struct tf_pipe *pipe);
void tf_pipe_flush(struct tf_pipe *pipe);

/* Marks this point in the pipe's work; NULL if the device cannot. */
struct pipe_query *tf_pipe_stamp(struct tf_pipe *pipe);

/* Frees the mark, which the device must have passed. Returns when, on the device's clock. */
uint64_t tf_pipe_take_stamp(struct tf_pipe *pipe, struct pipe_query *stamp);
