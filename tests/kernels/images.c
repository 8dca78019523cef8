/* Images and samplers inside kernels. */
#include "run.h"

static cl_mem
image(cl_channel_order order, cl_channel_type type, size_t width, const void *texels)
{
   if (!TF_QUERY(cl_bool, clGetDeviceInfo, tf_device(), CL_DEVICE_IMAGE_SUPPORT))
      tf_test_skip("no images");
   const cl_image_format format = {order, type};
   const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, 1};
   return TF_CREATE(clCreateImage, tf_context(), texels ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape,
                    (void *)texels);
}

TF_TEST(each_sampler_keeps_its_modes)
{
   cl_mem ramp = image(CL_R, CL_FLOAT, 4, (cl_float[]){10, 20, 30, 40});
   cl_sampler repeat =
      TF_CREATE(clCreateSampler, tf_context(), true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST);
   cl_kernel kernel = tf_build_kernel(
      "constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;\n"
      "float at(image2d_t i, sampler_t s, float x) { return read_imagef(i, s, (float2)(x, 0.5f)).x; }\n"
      "kernel void k(global float *out, sampler_t unused, image2d_t ramp, sampler_t repeat) {\n"
      "   const sampler_t same = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;\n"
      "   const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
      "   out[0] = at(ramp, smooth, 1); out[1] = at(ramp, same, 9); out[2] = at(ramp, border, 9);\n"
      "   out[3] = at(ramp, repeat, 1.3f); out[4] = read_imagef(ramp, (int2)(2, 0)).x;\n"
      "   out[5] = read_imagef(ramp, border, (int2)(3, 0)).x;\n"
      "   sampler_t copy = smooth; (void)smooth;\n"
      "   out[6] = at(ramp, copy, 2); out[7] = at(ramp, 1 ? smooth : border, 3);\n"
      "}",
      "");
   TF_SET_ARG(kernel, 1, repeat);
   TF_SET_ARG(kernel, 2, ramp);
   TF_SET_ARG(kernel, 3, repeat);
   const cl_float expected[] = {15, 40, 0, 20, 30, 40, 25, 35};
   const cl_float *out = tf_run_kernel(kernel, sizeof(expected), NULL, 1, 1);
   for (unsigned i = 0; i < TF_COUNT(expected); i++)
      TF_CHECK_EQ(out[i], expected[i]);
   TF_OK(clReleaseSampler(repeat));
   TF_OK(clReleaseMemObject(ramp));
}

TF_TEST(queries_answer_for_any_mix_of_images)
{
   cl_mem images[] = {
      image(CL_RGBA, CL_UNSIGNED_INT8, 3, NULL),
      image(CL_R, CL_FLOAT, 4, NULL),
      image(CL_RGBA, CL_SIGNED_INT16, 5, NULL),
      image(CL_RGBA, CL_UNSIGNED_INT32, 1, (cl_uint[]){1, 2, 3, 4}),
   };
   cl_kernel kernel = tf_build_kernel(
      "#define ASK(i) (int4)(get_image_channel_order(i), get_image_channel_data_type(i), get_image_dim(i))\n"
      "kernel void k(global int4 *out, write_only image2d_t a, read_only image2d_t b,\n"
      "              write_only image2d_t c, read_only image2d_t d) {\n"
      "   out[0] = ASK(a); out[1] = ASK(b); out[2] = ASK(c); out[3] = ASK(d);\n"
      "   write_imageui(a, (int2)(2, 0), read_imageui(d, (int2)0));\n"
      "}",
      "");
   for (unsigned i = 0; i < TF_COUNT(images); i++)
      TF_SET_ARG(kernel, i + 1, images[i]);
   const cl_int expected[][4] = {
      {CL_RGBA, CL_UNSIGNED_INT8, 3, 1},
      {CL_R, CL_FLOAT, 4, 1},
      {CL_RGBA, CL_SIGNED_INT16, 5, 1},
      {CL_RGBA, CL_UNSIGNED_INT32, 1, 1},
   };
   const cl_int *out = tf_run_kernel(kernel, sizeof(expected), NULL, 1, 1);
   for (unsigned i = 0; i < 16; i++)
      TF_CHECK_EQ(out[i], expected[i / 4][i % 4]);
   cl_uchar texel[4];
   TF_OK(clEnqueueReadImage(tf_queue(), images[0], true, (size_t[]){2, 0, 0}, (size_t[]){1, 1, 1},
                            0, 0, texel, 0, NULL, NULL));
   TF_CHECK(!memcmp(texel, (cl_uchar[]){1, 2, 3, 4}, sizeof(texel)));
   for (unsigned i = 0; i < TF_COUNT(images); i++)
      TF_OK(clReleaseMemObject(images[i]));
}

TF_TEST(a_texel_that_is_scaled_back_truncates_to_itself)
{
   tf_need_cpu_driver();
   enum {
      WIDTH = 4096
   };
   static cl_ushort texels[WIDTH];
   for (unsigned i = 0; i < WIDTH; i++)
      texels[i] = i * 16 + i % 16;
   cl_kernel kernel = tf_build_kernel("kernel void k(global ushort *out, read_only image2d_t in) {"
                                      "  int x = get_global_id(0);"
                                      "  out[x] = read_imagef(in, (int2)(x, 0)).x * 65535;"
                                      "}",
                                      "");
   cl_mem in = image(CL_R, CL_UNORM_INT16, WIDTH, texels);
   TF_SET_ARG(kernel, 1, in);
   TF_CHECK(!memcmp(tf_run_kernel(kernel, sizeof(texels), NULL, WIDTH, 0), texels, sizeof(texels)));
   TF_OK(clReleaseMemObject(in));
}
