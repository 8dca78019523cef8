/* Ranges that a GPU's driver may cut otherwise, such as into several work-items for each thread. */
#include "run.h"

#define TILE 16

static cl_uint
value_at(size_t index)
{
   return (cl_uint)index * 2654435761u >> 7;
}

/* The kernel takes its output, an input of value_at(), and a number. */
static const cl_uint *
run(const char *source, const size_t global[2], const size_t *local, cl_uint number)
{
   size_t count = global[0] * global[1];
   cl_uint *values = tf_scratch(count * sizeof(*values));
   for (size_t i = 0; i < count; i++)
      values[i] = value_at(i);
   cl_kernel kernel = tf_build_kernel(source, "");
   cl_mem out = tf_buffer(count * sizeof(*values), NULL);
   cl_mem in = tf_buffer(count * sizeof(*values), values);
   TF_SET_ARG(kernel, 0, out);
   TF_SET_ARG(kernel, 1, in);
   TF_SET_ARG(kernel, 2, number);
   /* A queue with profiling gets no drafts. */
   const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   cl_command_queue queue =
      TF_CREATE(clCreateCommandQueueWithProperties, tf_context(), tf_device(), timed);
   TF_OK(clFinish(tf_queue()));
   TF_OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
   TF_OK(clFinish(queue));
   TF_OK(clReleaseCommandQueue(queue));
   const cl_uint *result = tf_read(out);
   TF_OK(clReleaseMemObject(out));
   TF_OK(clReleaseMemObject(in));
   TF_OK(clReleaseKernel(kernel));
   return result;
}

#define KERNEL(body)                                                                               \
   "kernel void k(global uint *out, global const uint *in, uint n) {"                              \
   "   uint x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), i = y * w + x;" body \
   "}"

TF_TEST(each_item_before_the_end_runs_once)
{
   for (size_t groups = 16384; groups < 16388; groups++) {
      const size_t size = groups * 96, end = size - (groups % 2 ? 101 : 0);
      const cl_uint *out =
         run(KERNEL("if (i < n) out[i] += in[i] + get_group_id(0) * 1000 + get_local_id(0);"),
             (size_t[]){size, 1}, (size_t[]){96, 1}, end);
      for (size_t i = 0; i < size; i++)
         TF_CHECK_EQ(out[i], i < end ? value_at(i) + i / 96 * 1000 + i % 96 : 0);
   }
}

/* On a GPU, this is long enough for a draft, its successor and their rivals to take turns. */
TF_TEST(each_launch_of_a_kernel_that_turns_hot_runs_once)
{
   const size_t size = 1 << 20;
   const cl_uint launches =
      TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_COMPUTE_UNITS) > 64 ? 60000
                                                                                        : 200;
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global uint *sums) { sums[get_global_id(0)] += get_global_id(0); }", "");
   cl_mem sums = tf_buffer(size * sizeof(cl_uint), NULL);
   TF_SET_ARG(kernel, 0, sums);
   for (unsigned i = 0; i < launches; i++) {
      tf_launch(kernel, size, 128);
      if (i % 5 == 0)
         TF_OK(clFinish(tf_queue()));
   }
   const cl_uint *out = tf_read(sums);
   for (cl_uint i = 0; i < size; i++)
      TF_CHECK_EQ(out[i], (cl_uint)(i * launches));
   TF_OK(clReleaseMemObject(sums));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(borders_and_values_steer_each_item)
{
   const size_t width = 1024, height = 1208;
   const cl_uint *out = run(KERNEL("if (x == 0 || y == 0 || y == n) { out[i] = 7; return; }"
                                   "uint sum = in[i - w] + in[i - 1] + in[i + w];"
                                   "if (sum % 2) sum += in[i] * 3;"
                                   "out[i] += sum;"),
                            (size_t[]){width, height}, (size_t[]){32, 8}, height - 1);
   for (size_t i = 0; i < width * height; i++) {
      bool is_border = i % width == 0 || i < width || i / width == height - 1;
      cl_uint sum = value_at(i - width) + value_at(i - 1) + value_at(i + width);
      TF_CHECK_EQ(out[i], is_border ? 7 : sum + sum % 2 * value_at(i) * 3);
   }
}

TF_TEST(loops_run_as_long_as_each_item_needs)
{
   const size_t side = 1104;
   const char *const sources[] = {
      KERNEL("if (y > 2) for (uint j = 0; j < n; j++) out[i] += in[y * w + j] * in[j * w + x];"),
      KERNEL(
         "if (y > 2) for (uint j = 0; j < y % n; j++) out[i] += in[y * w + j] * in[j * w + x];"),
   };
   for (unsigned varies = 0; varies < TF_COUNT(sources); varies++) {
      const cl_uint *out = run(sources[varies], (size_t[]){side, side}, NULL, 5);
      for (size_t i = 0; i < side * side; i++) {
         cl_uint sum = 0;
         for (size_t j = 0, y = i / side; y > 2 && j < (varies ? y % 5 : 5); j++)
            sum += value_at(y * side + j) * value_at(j * side + i % side);
         TF_CHECK_EQ(out[i], sum);
      }
   }
}

TF_TEST(groups_keep_their_own_local_memory)
{
   const size_t width = 1024;
   for (size_t height = 1280; height <= 1280 + TILE; height += TILE) {
      const cl_uint *out = run(KERNEL("local uint tile[16][17], first;"
                                      "uint u = get_local_id(0), v = get_local_id(1);"
                                      "tile[v][u] = in[i];"
                                      "if (u == 0 && v == 0) first = get_group_id(1) * n;"
                                      "barrier(CLK_LOCAL_MEM_FENCE);"
                                      "out[i] += tile[u][v] + first;"),
                               (size_t[]){width, height}, (size_t[]){TILE, TILE}, 3);
      for (size_t i = 0; i < width * height; i++) {
         size_t x = i % width, y = i / width, u = x % TILE, v = y % TILE;
         TF_CHECK_EQ(out[i], value_at((y - v + u) * width + x - u + v) + y / TILE * 3);
      }
   }
}

TF_TEST(a_table_of_the_program_is_looked_up_by_all)
{
   const char *source =
      "#define A(i) (i) * (i) + 5, (i + 1) * (i + 1) + 5, (i + 2) * (i + 2) + 5, (i + 3) * (i + 3) + 5\n"
      "#define B(i) A(i), A(i + 4), A(i + 8), A(i + 12)\n"
      "#define C(i) B(i), B(i + 16), B(i + 32), B(i + 48)\n"
      "constant uint other[16] = {B(0)}, table[256] = {C(0), C(64), C(128), C(192)};\n" KERNEL(
         "if (i >= n) return;"
         "uint v = in[i] + other[i % 16];"
         "for (int j = 0; j < 20; j++) v = v >> 3 ^ table[v & 255];"
         "out[i] = v;");
   const size_t size = (1 << 20) + 128, end = size - 77;
   const cl_uint *out = run(source, (size_t[]){size, 1}, (size_t[]){128, 1}, end);
   for (size_t i = 0; i < size; i++) {
      cl_uint value = value_at(i) + i % 16 * (i % 16) + 5;
      for (int j = 0; j < 20; j++)
         value = value >> 3 ^ ((value & 255) * (value & 255) + 5);
      TF_CHECK_EQ(out[i], i < end ? value : 0);
   }
}
