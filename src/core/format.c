#include "core/format.h"

#include "core/device.h"
#include "util/format/u_format.h"

#define ROW(order, type, format) {{order, type}, PIPE_FORMAT_##format}
#define INTEGER_ROWS(order, bits, layout)                                                          \
   ROW(order, CL_SIGNED_INT##bits, layout##_SINT), ROW(order, CL_UNSIGNED_INT##bits, layout##_UINT)
#define NORMALIZED_ROWS(order, bits, layout)                                                       \
   ROW(order, CL_SNORM_INT##bits, layout##_SNORM), ROW(order, CL_UNORM_INT##bits, layout##_UNORM)
#define ALL_ROWS(order, x8, x16, x32)                                                              \
   NORMALIZED_ROWS(order, 8, x8), NORMALIZED_ROWS(order, 16, x16), INTEGER_ROWS(order, 8, x8),     \
      INTEGER_ROWS(order, 16, x16), INTEGER_ROWS(order, 32, x32),                                  \
      ROW(order, CL_HALF_FLOAT, x16##_FLOAT), ROW(order, CL_FLOAT, x32##_FLOAT)

const struct tf_format tf_formats[] = {
   ALL_ROWS(CL_RGBA, R8G8B8A8, R16G16B16A16, R32G32B32A32),
   ALL_ROWS(CL_RG, R8G8, R16G16, R32G32),
   ALL_ROWS(CL_R, R8, R16, R32),
   NORMALIZED_ROWS(CL_BGRA, 8, B8G8R8A8),
   INTEGER_ROWS(CL_BGRA, 8, B8G8R8A8),
   ROW(CL_ARGB, CL_UNORM_INT8, A8R8G8B8_UNORM),
   ROW(CL_ABGR, CL_UNORM_INT8, A8B8G8R8_UNORM),
   ROW(CL_A, CL_UNORM_INT8, A8_UNORM),
   ROW(CL_LUMINANCE, CL_UNORM_INT8, L8_UNORM),
   ROW(CL_LUMINANCE, CL_UNORM_INT16, L16_UNORM),
   ROW(CL_LUMINANCE, CL_FLOAT, L32_FLOAT),
   ROW(CL_INTENSITY, CL_UNORM_INT8, I8_UNORM),
   ROW(CL_INTENSITY, CL_UNORM_INT16, I16_UNORM),
   ROW(CL_INTENSITY, CL_FLOAT, I32_FLOAT),
   /* Kernels neither compare nor test depths, so these are plain one-channel images. */
   ROW(CL_DEPTH, CL_UNORM_INT16, R16_UNORM),
   ROW(CL_DEPTH, CL_FLOAT, R32_FLOAT),
};
static_assert(ARRAY_SIZE(tf_formats) == TF_FORMAT_COUNT, "TF_FORMAT_COUNT is out of date");

const struct tf_format *
tf_format_find(const cl_image_format *format)
{
   for (unsigned i = 0; i < TF_FORMAT_COUNT; i++) {
      if (memcmp(&tf_formats[i].cl, format, sizeof(*format)) == 0)
         return &tf_formats[i];
   }
   return NULL;
}

bool
tf_format_is_valid(const cl_image_format *format)
{
   cl_channel_order order = format->image_channel_order;
   switch (format->image_channel_data_type) {
   case CL_UNORM_SHORT_565:
   case CL_UNORM_SHORT_555:
   case CL_UNORM_INT_101010:
      return order == CL_RGB || order == CL_RGBx;
   case CL_UNORM_INT_101010_2:
      return order == CL_RGBA;
   default:
      return order >= CL_R && order <= CL_ABGR &&
             format->image_channel_data_type >= CL_SNORM_INT8 &&
             format->image_channel_data_type <= CL_FLOAT;
   }
}

void
tf_format_pack(const struct tf_format *format, const void *colour, void *texel)
{
   uint32_t channels[4] = {0};
   memcpy(channels, colour, format->cl.image_channel_order == CL_DEPTH ? 4 : sizeof(channels));
   util_format_pack_rgba(format->pipe, texel, channels, 1);
}

enum pipe_texture_target
tf_image_target(cl_mem_object_type type)
{
   switch (type) {
   case CL_MEM_OBJECT_IMAGE1D:
      return PIPE_TEXTURE_1D;
   case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return PIPE_TEXTURE_1D_ARRAY;
   case CL_MEM_OBJECT_IMAGE2D:
      return PIPE_TEXTURE_2D;
   case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return PIPE_TEXTURE_2D_ARRAY;
   case CL_MEM_OBJECT_IMAGE3D:
      return PIPE_TEXTURE_3D;
   default:
      return PIPE_BUFFER;
   }
}

enum {
   ASKED = 1,
   READS = 2,
   WRITES = 4,
};

static uint8_t
ask(struct tf_screen *screen, const struct tf_format *format, cl_mem_object_type type)
{
   if (format->cl.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D &&
       type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
      return ASKED;
   struct pipe_screen *pipe = screen->pipe;
   enum pipe_texture_target target = tf_image_target(type);
   simple_mtx_lock(&screen->lock);
   bool reads = pipe->is_format_supported(pipe, format->pipe, target, 0, 0, PIPE_BIND_SAMPLER_VIEW);
   bool writes =
      pipe->is_format_supported(pipe, format->pipe, target, 0, 0, PIPE_BIND_SHADER_IMAGE);
   simple_mtx_unlock(&screen->lock);
   return ASKED | (reads ? READS : 0) | (writes ? WRITES : 0);
}

bool
tf_device_has_format(struct tf_device *device, const struct tf_format *format,
                     cl_mem_object_type type, cl_mem_flags flags)
{
   bool both_at_once = flags & CL_MEM_KERNEL_READ_AND_WRITE;
   if (!device->target.features[both_at_once ? TF_FEATURE_READ_WRITE_IMAGES : TF_FEATURE_IMAGES])
      return false;
   _Atomic uint8_t *answer =
      &device->formats.answers[format - tf_formats][type - CL_MEM_OBJECT_IMAGE2D];
   if (!*answer)
      *answer = ask(device->screen, format, type);
   unsigned needs =
      (flags & CL_MEM_WRITE_ONLY ? 0 : READS) | (flags & CL_MEM_READ_ONLY ? 0 : WRITES);
   return (*answer & needs) == needs;
}
