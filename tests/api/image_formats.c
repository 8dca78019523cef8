/* Uses every advertised image format, with every type of image and every kind of access. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

#define TEXEL_LIMIT 16

static const struct image_type {
   cl_mem_object_type type;
   const char *name, *position;
   size_t size[3];
} image_types[] = {
   {CL_MEM_OBJECT_IMAGE1D, "image1d", "x", {5, 1, 1}},
   {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer", "x", {5, 1, 1}},
   {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array", "(int2)(x, y)", {5, 3, 1}},
   {CL_MEM_OBJECT_IMAGE2D, "image2d", "(int2)(x, y)", {5, 3, 1}},
   {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array", "(int4)(x, y, z, 0)", {3, 2, 2}},
   {CL_MEM_OBJECT_IMAGE3D, "image3d", "(int4)(x, y, z, 0)", {3, 2, 2}},
};

/* For each channel in memory, the component that a kernel writes to it. For each component that
 * a kernel reads, the channel that it comes from, or a constant. */
static const struct order {
   cl_channel_order order;
   const char *stored, *loaded;
} orders[] = {
   {CL_R, "x", "a001"},       {CL_A, "w", "000a"},         {CL_RG, "xy", "ab01"},
   {CL_RGBA, "xyzw", "abcd"}, {CL_BGRA, "zyxw", "cbad"},   {CL_ARGB, "wxyz", "bcda"},
   {CL_ABGR, "wzyx", "dcba"}, {CL_LUMINANCE, "x", "aaa1"}, {CL_INTENSITY, "x", "aaaa"},
   {CL_DEPTH, "x", "a"},
};

/* Channels hold whole numbers of magnitude 1 to 127, which a kernel sees divided by the scale. */
static const struct channel {
   cl_channel_type type;
   size_t size;
   const char *suffix;
   float scale;
   bool is_signed;
} channels[] = {
   {CL_UNORM_INT8, 1, "f", 255},       {CL_UNORM_INT16, 2, "f", 65535},
   {CL_SNORM_INT8, 1, "f", 127, true}, {CL_SNORM_INT16, 2, "f", 32767, true},
   {CL_UNSIGNED_INT8, 1, "ui", 1},     {CL_SIGNED_INT8, 1, "i", 1, true},
   {CL_UNSIGNED_INT16, 2, "ui", 1},    {CL_SIGNED_INT16, 2, "i", 1, true},
   {CL_UNSIGNED_INT32, 4, "ui", 1},    {CL_SIGNED_INT32, 4, "i", 1, true},
   {CL_HALF_FLOAT, 2, "f", 1, true},   {CL_FLOAT, 4, "f", 1, true},
};

struct subject {
   const struct image_type *type;
   const struct order *order;
   const struct channel *channel;
   cl_mem_flags access;
   size_t texel_count, channel_count;
   char name[96];
};

static int
number(const struct subject *subject, size_t texel, size_t channel)
{
   int magnitude = (int)((texel * 4 + channel) * 37 % 127) + 1;
   return subject->channel->is_signed && texel % 2 ? -magnitude : magnitude;
}

static cl_half
to_half(float value)
{
   cl_uint bits;
   memcpy(&bits, &value, sizeof(bits));
   return (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

static const char *
texels_of(const struct subject *subject)
{
   char *bytes = tf_scratch(TEXEL_LIMIT * 16), *next = bytes;
   for (size_t i = 0; i < subject->texel_count * subject->channel_count; i++) {
      union {
         int i;
         float f;
      } value = {number(subject, i / subject->channel_count, i % subject->channel_count)};
      if (subject->channel->type == CL_FLOAT)
         value.f = (float)value.i;
      if (subject->channel->type == CL_HALF_FLOAT)
         value.i = to_half((float)value.i);
      next = mempcpy(next, &value, subject->channel->size);
   }
   return bytes;
}

/* Copies between an image and an array of float4. Subjects that need the same kernel share it. */
static cl_kernel
kernel_for(const struct subject *subject, bool writes)
{
   static struct {
      char source[512];
      cl_kernel kernel;
   } built[160];
   const char *suffix = subject->channel->suffix;
   bool is_depth = subject->order->order == CL_DEPTH;
   char statement[128], source[sizeof(built[0].source)];
   if (writes)
      snprintf(statement, sizeof(statement), "write_image%s(image, %s, convert_%s4(*value)%s)",
               suffix, subject->type->position,
               *suffix == 'f'   ? "float"
               : *suffix == 'u' ? "uint"
                                : "int",
               is_depth ? ".x" : "");
   else
      snprintf(statement, sizeof(statement), "*value = %s(read_image%s(image, %s))",
               is_depth ? "(float4)" : "convert_float4", suffix, subject->type->position);
   snprintf(source, sizeof(source),
            "kernel void k(%s %s%s_t image, global float4 *values) {\n"
            "   int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
            "   global float4 *value = &values[get_global_linear_id()];\n"
            "   %s;\n}\n",
            subject->access & CL_MEM_KERNEL_READ_AND_WRITE ? "read_write"
            : writes                                       ? "write_only"
                                                           : "read_only",
            subject->type->name, is_depth ? "_depth" : "", statement);

   unsigned i = 0;
   while (built[i].kernel && strcmp(built[i].source, source) != 0)
      TF_CHECK(++i < TF_COUNT(built));
   if (!built[i].kernel)
      built[i].kernel =
         tf_build_kernel(memcpy(built[i].source, source, sizeof(source)), "-cl-std=CL3.0");
   return built[i].kernel;
}

static cl_mem
create_image(const struct subject *subject, const void *texels)
{
   const size_t *size = subject->type->size;
   const cl_image_format format = {subject->order->order, subject->channel->type};
   cl_image_desc desc = {subject->type->type, size[0], size[1], size[2],
                         size[2] > 1 ? size[2] : size[1]};
   cl_mem_flags flags = subject->access & ~CL_MEM_KERNEL_READ_AND_WRITE;
   if (desc.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
      return TF_CREATE(clCreateImage, tf_context(), flags | CL_MEM_COPY_HOST_PTR, &format, &desc,
                       (void *)texels);
   desc.buffer = tf_buffer(TEXEL_LIMIT * 16, texels);
   cl_mem image = TF_CREATE(clCreateImage, tf_context(), flags, &format, &desc, NULL);
   TF_OK(clReleaseMemObject(desc.buffer));
   return image;
}

static void
run(const struct subject *subject, bool writes, cl_mem image, cl_mem values)
{
   cl_kernel kernel = kernel_for(subject, writes);
   TF_SET_ARG(kernel, 0, image);
   TF_SET_ARG(kernel, 1, values);
   TF_OK(clEnqueueNDRangeKernel(tf_queue(), kernel, 3, NULL, subject->type->size, NULL, 0, NULL,
                                NULL));
}

static void
check_reading(const struct subject *subject)
{
   cl_mem image = create_image(subject, texels_of(subject));
   cl_mem values = tf_buffer(TEXEL_LIMIT * sizeof(cl_float4), NULL);
   run(subject, false, image, values);
   const cl_float4 *actual = tf_read(values);
   for (size_t texel = 0; texel < subject->texel_count; texel++) {
      for (size_t c = 0; subject->order->loaded[c]; c++) {
         char from = subject->order->loaded[c];
         float expected = from < 'a'
                             ? (float)(from - '0')
                             : (float)number(subject, texel, from - 'a') / subject->channel->scale;
         TF_CHECK_MSG(fabsf(actual[texel].s[c] - expected) <= 1e-6f * fabsf(expected),
                      "%s: component %zu of texel %zu reads as %g, not %g", subject->name, c, texel,
                      actual[texel].s[c], expected);
      }
   }
   TF_OK(clReleaseMemObject(values));
   TF_OK(clReleaseMemObject(image));
}

static void
check_writing(const struct subject *subject)
{
   cl_float4 colours[TEXEL_LIMIT] = {0};
   for (size_t texel = 0; texel < subject->texel_count; texel++) {
      for (size_t c = 0; c < subject->channel_count; c++) {
         char to = subject->order->stored[c];
         colours[texel].s[to == 'w' ? 3 : to - 'x'] =
            (float)number(subject, texel, c) / subject->channel->scale;
      }
   }
   char actual[TEXEL_LIMIT * 16] = {0};
   cl_mem image = create_image(subject, actual), values = tf_buffer(sizeof(colours), colours);
   run(subject, true, image, values);
   TF_OK(clEnqueueReadImage(tf_queue(), image, CL_TRUE, (size_t[3]){0}, subject->type->size, 0, 0,
                            actual, 0, NULL, NULL));
   TF_CHECK_MSG(!memcmp(actual, texels_of(subject), sizeof(actual)), "%s: wrong texels written",
                subject->name);
   TF_OK(clReleaseMemObject(values));
   TF_OK(clReleaseMemObject(image));
}

static struct subject
describe(const struct image_type *type, cl_image_format format, cl_mem_flags access)
{
   struct subject subject = {type, .access = access};
   snprintf(subject.name, sizeof(subject.name), "%s with order %#x and type %#x", type->name,
            format.image_channel_order, format.image_channel_data_type);
   for (unsigned i = 0; i < TF_COUNT(orders); i++)
      subject.order = orders[i].order == format.image_channel_order ? &orders[i] : subject.order;
   for (unsigned i = 0; i < TF_COUNT(channels); i++)
      subject.channel =
         channels[i].type == format.image_channel_data_type ? &channels[i] : subject.channel;
   TF_CHECK_MSG(subject.order && subject.channel, "%s is missing from this test", subject.name);
   subject.texel_count = type->size[0] * type->size[1] * type->size[2];
   subject.channel_count = strlen(subject.order->stored);
   return subject;
}

static void
check_formats(cl_mem_flags access, cl_uint minimum)
{
   for (const struct image_type *type = image_types; type < &image_types[TF_COUNT(image_types)];
        type++) {
      cl_image_format formats[128];
      cl_uint count;
      TF_OK(clGetSupportedImageFormats(tf_context(), access, type->type, TF_COUNT(formats), formats,
                                       &count));
      TF_CHECK_MSG(count >= minimum && count <= TF_COUNT(formats), "%s has %u formats", type->name,
                   count);
      for (cl_uint i = 0; i < count; i++) {
         struct subject subject = describe(type, formats[i], access);
         if (access != CL_MEM_WRITE_ONLY)
            check_reading(&subject);
         if (access != CL_MEM_READ_ONLY)
            check_writing(&subject);
      }
   }
}

TF_TEST(read_only_formats)
{
   check_formats(CL_MEM_READ_ONLY, 11);
}

TF_TEST(write_only_formats)
{
   check_formats(CL_MEM_WRITE_ONLY, 11);
}

TF_TEST(read_write_formats)
{
   if (!TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS))
      tf_test_skip("no read-write images");
   check_formats(CL_MEM_KERNEL_READ_AND_WRITE, 18);
}
