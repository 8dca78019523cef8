#pragma once

#include "api/mem.h"

cl_int tf_check_has_images(const struct tf_context *context);

/* Whether the device has the image's format and size. */
cl_int tf_check_image_fits(struct tf_device *device, const struct tf_mem *image);

/* The pitches that the API reports for an image on the host. */
size_t tf_image_api_slice_pitch(const struct tf_mem *image);

/* Checks the pitches of `size` texels in the application's memory, and fills in those that are 0.
 */
bool tf_image_host_layout(const struct tf_mem *image, const size_t size[3], size_t *row_pitch,
                          size_t *slice_pitch);
