/* Binding a launch's images and samplers. Both functions need the pipe's lock. */
#pragma once

#include "gallium_glue/launch.h"

cl_int tf_views_bind(struct tf_pipe *pipe, const struct tf_grid *grid);

/* Lets go of the resources, even after a failure. */
void tf_views_unbind(struct tf_pipe *pipe, const struct tf_grid *grid);
