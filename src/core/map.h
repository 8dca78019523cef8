/* A mapping is a pointer into the host's copy, which the commands make valid and hand back. */
#pragma once

#include "core/command.h"
#include "core/mem.h"

cl_int tf_enqueue_map(const struct tf_enqueue *request, const struct tf_position *position,
                      const size_t extent[3], cl_map_flags flags, void **pointer);

/* CL_INVALID_VALUE if the pointer is not mapped. */
cl_int tf_enqueue_unmap(const struct tf_enqueue *request, struct tf_mem *mem, void *pointer);

cl_uint tf_mem_map_count(struct tf_mem *mem);
void tf_mem_forget_mappings(struct tf_mem *mem);
