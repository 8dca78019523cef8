/* Binding a launch's images and samplers. All functions need the pipe's lock.
 *
 * Where a screen cannot view a buffer as a 2D image, a texture stands in for it during the launch.
 * `stand_ins` has room for each of the launch's images and then each of its textures. */
#pragma once

#include "gallium_glue/launch.h"

cl_int tf_views_bind(struct tf_pipe *pipe, const struct tf_grid *grid, struct tf_memory *stand_ins);

/* Copies what the kernel wrote into stand-ins to their buffers. */
cl_int tf_views_write_back(struct tf_pipe *pipe, const struct tf_grid *grid,
                           const struct tf_memory *stand_ins);

/* Lets go of the resources, even after a failure. */
void tf_views_unbind(struct tf_pipe *pipe, const struct tf_grid *grid, struct tf_memory *stand_ins);
