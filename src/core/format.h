/* Image formats. One table is listed, checked against, and mapped to Gallium's formats. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include <CL/cl.h>

#include "gallium_glue/screen.h"

struct tf_format {
   cl_image_format cl;
   enum pipe_format pipe;
};

#define TF_FORMAT_COUNT 51
extern const struct tf_format tf_formats[];

/* NULL if no device can have it. */
const struct tf_format *tf_format_find(const cl_image_format *format);

/* Whether the specification allows the pair at all. */
bool tf_format_is_valid(const cl_image_format *format);

/* Turns a colour, as clEnqueueFillImage takes it, into one texel of at most 16 bytes. */
void tf_format_pack(const struct tf_format *format, const void *colour, void *texel);

#define TF_IMAGE_TYPE_COUNT (CL_MEM_OBJECT_IMAGE1D_BUFFER - CL_MEM_OBJECT_IMAGE2D + 1)

static inline bool
tf_is_image_type(cl_mem_object_type type)
{
   return type - CL_MEM_OBJECT_IMAGE2D < TF_IMAGE_TYPE_COUNT;
}

enum pipe_texture_target tf_image_target(cl_mem_object_type type);

/* What a screen has said so far. Asking takes long enough to show in the start-up time. */
struct tf_format_support {
   _Atomic uint8_t answers[TF_FORMAT_COUNT][TF_IMAGE_TYPE_COUNT];
};

struct tf_device;

/* Whether kernels on the device can use such an image as the access flags say. */
bool tf_device_has_format(struct tf_device *device, const struct tf_format *format,
                          cl_mem_object_type type, cl_mem_flags flags);
