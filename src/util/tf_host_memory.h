/* Host memory for buffers, and copies and fills of it that use every core. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* That of the largest OpenCL type. */
#define TF_HOST_ALIGNMENT 128

/* The contents are undefined. */
void *tf_host_alloc(size_t size);
void tf_host_free(void *memory, size_t size);

/* Rows of bytes, stacked in slices. */
struct tf_host_box {
   uint8_t *start;
   size_t row_pitch, slice_pitch;
};

/* An extent counts bytes, rows and slices. */
void tf_host_copy(struct tf_host_box to, struct tf_host_box from, const size_t extent[3]);

/* The pattern's size divides 128 and the length of a row. */
void tf_host_fill(struct tf_host_box to, const void *pattern, size_t pattern_size,
                  const size_t extent[3]);
