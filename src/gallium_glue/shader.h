/* A kernel as a driver holds it. */
#pragma once

#include "gallium_glue/pipe.h"

/* Returns NULL if the driver refuses it. */
void *tf_pipe_load_shader(struct tf_pipe *pipe, const void *nir, size_t size,
                          struct pipe_compute_state_object_info *info);
/* Likewise, for a screen that has create_kernel. */
void *tf_pipe_create_kernel(struct tf_pipe *pipe, const struct tf_kernel_source *source,
                            struct pipe_compute_state_object_info *info);
void tf_pipe_delete_shader(struct tf_pipe *pipe, void *shader);

/* These two are for a launch, which holds the lock. The first fails if the driver refuses the
 * shader only now. The second frees the pipe's deleted shaders. */
bool tf_pipe_bind_shader(struct tf_pipe *pipe, void *shader);
void tf_pipe_sweep_shaders(struct tf_pipe *pipe);
