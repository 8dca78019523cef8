/* Kernels at the ends of memory: next to pages that fault, past 2 GiB, and past what there is. */
#include <stdio.h>
#include <sys/mman.h>

#include "run.h"

#define PAGE 4096
#define GIB ((size_t)1 << 30)

/* It stays mapped, as a buffer's release may come late. */
static void *
guarded_page(void)
{
   char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   TF_CHECK(pages != MAP_FAILED && mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
   return pages + PAGE;
}

TF_TEST(idle_work_items_stay_out_of_the_next_page)
{
   static const struct {
      const char *name;
      cl_int size;
   } types[] = {{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"ulong", 8}, {"uint4", 16}};
   for (unsigned t = 0; t < TF_COUNT(types); t++) {
      char options[32];
      snprintf(options, sizeof(options), "-DT=%s", types[t].name);
      cl_kernel kernel = tf_build_kernel(
         "kernel void k(global T *data, int count) {\n"
         "   int i = (int)get_global_id(0) - 5;\n"
         "   if (i >= 0 && i < count) data[i] += (T)1;\n"
         "   barrier(CLK_GLOBAL_MEM_FENCE);\n"
         "   if (i >= 0 && i < count) data[i] += data[min(i, count - 1)];\n"
         "   if (i >= 0 && i < count) data[i] += data[i] / (T)(i >= 0 && i < count);\n"
         "}",
         options);
      cl_int count = PAGE / types[t].size;
      cl_mem buffer =
         TF_CREATE(clCreateBuffer, tf_context(), CL_MEM_USE_HOST_PTR, PAGE, guarded_page());
      TF_SET_ARG(kernel, 0, buffer);
      TF_SET_ARG(kernel, 1, count);
      tf_launch(kernel, count + 64, 64);
      const cl_uchar *out = tf_read(buffer);
      for (cl_int i = 0; i < count; i++)
         TF_CHECK_EQ(out[i * types[t].size], 4);
      TF_OK(clReleaseMemObject(buffer));
      TF_OK(clReleaseKernel(kernel));
   }
}

static cl_int
run_with_private_words(size_t words, size_t group_size, const char *barrier, cl_uint *last)
{
   char options[96];
   snprintf(options, sizeof(options), "-cl-std=CL3.0 -DWORDS=%zu -DBARRIER=%s", words, barrier);
   const char *source = "kernel void k(global uint *out) {\n"
                        "   uint own[WORDS], i = get_global_id(0), far = WORDS - 1 - out[i];\n"
                        "   own[far] = i;\n"
                        "   own[out[i]] = 7;\n"
                        "   BARRIER(CLK_GLOBAL_MEM_FENCE);\n"
                        "   out[i] = own[WORDS - 1 - out[i]] + own[out[i]];\n"
                        "}";
   cl_program program = TF_CREATE(clCreateProgramWithSource, tf_context(), 1, &source, NULL);
   cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
   cl_kernel kernel = status == CL_SUCCESS ? TF_CREATE(clCreateKernel, program, "k") : NULL;
   TF_OK(clReleaseProgram(program));
   if (!kernel)
      return status;
   cl_mem buffer = tf_buffer(group_size * sizeof(cl_uint), NULL);
   TF_SET_ARG(kernel, 0, buffer);
   cl_event done;
   status =
      clEnqueueNDRangeKernel(tf_queue(), kernel, 1, NULL, &group_size, &group_size, 0, NULL, &done);
   if (status == CL_SUCCESS) {
      clWaitForEvents(1, &done);
      status = TF_QUERY(cl_int, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS);
      TF_OK(clReleaseEvent(done));
   }
   *last = ((const cl_uint *)tf_read(buffer))[group_size - 1];
   TF_OK(clReleaseMemObject(buffer));
   TF_OK(clReleaseKernel(kernel));
   return status;
}

TF_TEST(private_memory_is_there_or_the_build_or_the_launch_fails)
{
   tf_need_cpu_driver();
   cl_uint last;
   /* 64 GiB for the group. */
   TF_CHECK_EQ(run_with_private_words(1 << 24, 1024, "barrier", &last), CL_OUT_OF_RESOURCES);
   /* Sizes and lengths that wrap in 32 bits. */
   const size_t too_many[] = {GIB - 1, GIB, GIB + 4, 4 * GIB + 4};
   for (unsigned i = 0; i < TF_COUNT(too_many); i++)
      TF_CHECK_EQ(run_with_private_words(too_many[i], 4, "barrier", &last),
                  CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_EQ(run_with_private_words(140000000, 4, "sub_group_barrier", &last),
               CL_BUILD_PROGRAM_FAILURE);
   TF_OK(run_with_private_words(1 << 14, 1024, "barrier", &last));
   TF_CHECK_EQ(last, 1023 + 7);
   TF_OK(run_with_private_words(1 << 22, 4, "barrier", &last));
   TF_CHECK_EQ(last, 3 + 7);
}

static void
need_allocation(size_t size)
{
   tf_need_cpu_driver();
   if (TF_QUERY(cl_ulong, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE) < size)
      tf_test_skip("too little memory");
}

TF_TEST(one_kernel_serves_small_buffers_and_those_past_4_gib)
{
   need_allocation(5 * GIB);
   cl_kernel kernel = tf_build_kernel("kernel void k(global uint *data, uint stride) {\n"
                                      "   uint i = get_global_id(0);\n"
                                      "   data[i * stride] = i;\n"
                                      "   data[31 * stride + 1 + i] = data[i * stride] + 100;\n"
                                      "}",
                                      "");
   const size_t sizes[] = {1 << 20, 3 * GIB, 5 * GIB};
   for (unsigned s = 0; s < TF_COUNT(sizes); s++) {
      cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), 0, sizes[s], NULL);
      cl_uint stride = sizes[s] / sizeof(cl_uint) / 32, end[33];
      TF_SET_ARG(kernel, 0, buffer);
      TF_SET_ARG(kernel, 1, stride);
      tf_launch(kernel, 32, 32);
      TF_OK(clEnqueueReadBuffer(tf_queue(), buffer, CL_TRUE, sizes[s] / 32 * 31, sizeof(end), end,
                                0, NULL, NULL));
      for (unsigned i = 0; i < TF_COUNT(end); i++)
         TF_CHECK_EQ(end[i], i ? 99 + i : 31);
      TF_OK(clReleaseMemObject(buffer));
   }
   TF_OK(clReleaseKernel(kernel));
}

static cl_mem
square_image(size_t side)
{
   const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
   const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, side, side};
   return TF_CREATE(clCreateImage, tf_context(), 0, &format, &shape, NULL);
}

TF_TEST(an_image_past_4_gib_is_reached_to_its_corner)
{
   need_allocation(5 * GIB);
   cl_mem image = square_image(17000);
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global uint *out, read_write image2d_t image) {\n"
      "   int i = get_global_id(0);\n"
      "   int2 at = get_image_dim(image) - 1 - (int2)(i, 0);\n"
      "   write_imageui(image, at, (uint4)(i + 1));\n"
      "   atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);\n"
      "   out[i] = read_imageui(image, at).w;\n"
      "}",
      "-cl-std=CL3.0");
   TF_SET_ARG(kernel, 1, image);
   const cl_uint *out = tf_run_kernel(kernel, 32 * sizeof(cl_uint), NULL, 32, 32);
   TF_CHECK_EQ(out[31], 32);
   cl_uint texel[4];
   TF_OK(clEnqueueReadImage(tf_queue(), image, CL_TRUE, (size_t[]){16998, 16999, 0},
                            (size_t[]){1, 1, 1}, 0, 0, texel, 0, NULL, NULL));
   TF_CHECK_EQ(texel[3], 2);
   TF_OK(clReleaseMemObject(image));
}

TF_TEST(wild_coordinates_stay_inside_an_image)
{
   tf_need_cpu_driver();
   cl_mem from = square_image(3), to = square_image(3);
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global uint *out, read_only image2d_t from, write_only image2d_t to) {\n"
      "   const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;\n"
      "   const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;\n"
      "   uint i = get_global_id(0), bits = i << 23 | i;\n"
      "   float2 place = as_float(bits);\n"
      "   uint4 sum = read_imageui(from, (int2)bits) + read_imageui(from, none, (int2)bits);\n"
      "   sum += read_imageui(from, none, place) + read_imageui(from, repeat, place);\n"
      "   write_imageui(to, (int2)bits, sum);\n"
      "   out[i] = 1;\n"
      "}",
      "");
   TF_SET_ARG(kernel, 1, from);
   TF_SET_ARG(kernel, 2, to);
   const cl_uint *out = tf_run_kernel(kernel, 512 * sizeof(cl_uint), NULL, 512, 0);
   TF_CHECK_EQ(out[511], 1);
   TF_OK(clReleaseMemObject(from));
   TF_OK(clReleaseMemObject(to));
}
