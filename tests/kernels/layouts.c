/* Kernels that a driver may well run in another order or shape than they were given. */
#include <stdio.h>

#include "run.h"

static cl_uint *
counting(size_t count)
{
   cl_uint *values = tf_scratch(count * sizeof(*values));
   for (size_t i = 0; i < count; i++)
      values[i] = i * 2654435761u;
   return values;
}

static cl_uint *
run_2d(const char *source, const cl_uint *data, size_t count, cl_uint n, const size_t *offset,
       const size_t *size, const size_t *local)
{
   cl_kernel kernel = tf_build_kernel(source, "");
   cl_mem in = tf_buffer(count * sizeof(*data), data), out = tf_buffer(count * sizeof(*data), NULL);
   TF_SET_ARG(kernel, 0, in);
   TF_SET_ARG(kernel, 1, out);
   TF_SET_ARG(kernel, 2, n);
   TF_OK(clEnqueueNDRangeKernel(tf_queue(), kernel, 2, offset, size, local, 0, NULL, NULL));
   cl_uint *result = tf_read(out);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(in));
   TF_OK(clReleaseMemObject(out));
   return result;
}

#define HEAD "kernel void k(global const uint *in, global uint *out, uint n) {\n"

TF_TEST(many_narrow_groups_keep_their_ids)
{
   static const size_t locals[][2] = {{1, 1}, {3, 2}, {8, 4}, {2, 5}}, offset[2] = {5, 9};
   for (unsigned by_columns = 0; by_columns < 2; by_columns++) {
      for (unsigned l = 0; l < TF_COUNT(locals); l++) {
         const size_t *local = locals[l], size[2] = {131 * local[0], 127 * local[1]};
         char source[512];
         snprintf(source, sizeof(source),
                  HEAD
                  "uint x = get_global_id(0) - 5, y = get_global_id(1) - 9;\n"
                  "out[%s] = get_local_id(0) | get_local_id(1) << 4 | get_group_id(0) << 8 |\n"
                  "   get_group_id(1) << 16 | get_local_size(0) << 24 | get_local_size(1) << 28; }",
                  by_columns ? "x * n + y" : "y * n + x");
         size_t count = size[0] * size[1], n = size[by_columns];
         const cl_uint *out = run_2d(source, NULL, count, n, offset, size, local);
         for (size_t i = 0; i < count; i++) {
            size_t x = by_columns ? i / n : i % n, y = by_columns ? i % n : i / n;
            TF_CHECK_EQ(out[i], x % local[0] | y % local[1] << 4 | x / local[0] << 8 |
                                   y / local[1] << 16 | local[0] << 24 | local[1] << 28);
         }
      }
   }
}

TF_TEST(columns_and_transposes_cover_uneven_ranges)
{
   const size_t size[2] = {37, 83}, n = 100, count = n * n;
   const cl_uint *in = counting(count);
   const cl_uint *by_columns =
      run_2d(HEAD "uint i = get_global_id(0) * n + get_global_id(1); out[i] = in[i] + 1; }", in,
             count, n, NULL, size, NULL);
   const cl_uint *turned = run_2d(
      HEAD "uint x = get_global_id(0), y = get_global_id(1); out[x * n + y] = in[y * n + x]; }", in,
      count, n, NULL, size, NULL);
   for (size_t i = 0; i < count; i++) {
      bool inside = i / n < size[0] && i % n < size[1];
      TF_CHECK_EQ(by_columns[i], inside ? in[i] + 1 : 0);
      TF_CHECK_EQ(turned[i], inside ? in[i % n * n + i / n] : 0);
   }
}

TF_TEST(rows_of_any_length_are_walked_to_their_ends)
{
   static const cl_uint lengths[] = {1, 15, 16, 17, 47, 64};
   const size_t size[2] = {203, 1};
   for (unsigned l = 0; l < TF_COUNT(lengths); l++) {
      const size_t n = lengths[l], count = size[0] * n;
      const cl_uint *in = counting(count);
      const cl_uint *chained =
         run_2d(HEAD "uint r = get_global_id(0) * n, s = 1;\n"
                     "for (uint k = 0; k < n; k++) out[r + k] = s = s * 3 + in[r + k]; }",
                in, count, n, NULL, size, NULL);
      const cl_uint *sums =
         run_2d(HEAD "uint r = get_global_id(0) * n, s = 0;\n"
                     "for (int k = 0; k <= (int)n - 1; k++) s += in[r + k]; out[r] = s; }",
                in, count, n, NULL, size, NULL);
      for (size_t row = 0; row < count; row += n) {
         cl_uint chain = 1, sum = 0;
         for (size_t i = row; i < row + n; i++) {
            chain = chain * 3 + in[i];
            sum += in[i];
            TF_CHECK_EQ(chained[i], chain);
         }
         TF_CHECK_EQ(sums[row], sum);
      }
   }
}

TF_TEST(small_tables_are_read_whole)
{
   const size_t size[2] = {4096, 1};
   const cl_uint *in = counting(size[0]);
   for (unsigned entries = 8; entries <= 256; entries *= 2) {
      /* From each start, so that some tables lie across a page's end. */
      for (cl_uint start = 0; start < 1024; start += 100) {
         char source[256];
         snprintf(source, sizeof(source),
                  HEAD "global const uint *table = in + %u;\n"
                       "out[get_global_id(0)] = table[in[get_global_id(0)] >> 8 & %u]; }",
                  start, entries - 1);
         const cl_uint *out = run_2d(source, in, size[0], 0, NULL, size, NULL);
         for (size_t i = 0; i < size[0]; i++)
            TF_CHECK_EQ(out[i], in[start + (in[i] >> 8 & (entries - 1))]);
         if (entries != 128)
            break;
      }
   }
}

TF_TEST(bytes_and_shorts_come_from_tables_and_from_nearby)
{
   const size_t size[2] = {4096, 1};
   const cl_uint *in = counting(size[0]);
   const cl_uchar *bytes = (const cl_uchar *)in;
   const cl_ushort *shorts = (const cl_ushort *)in;
   /* The tables begin at odd places, and one lies across a page's end. */
   for (cl_uint start = 1; start < 4096; start += 1011) {
      const cl_uint *out =
         run_2d(HEAD "global const uchar *bytes = (global const uchar *)in + n;\n"
                     "global const ushort *shorts = (global const ushort *)in + n;\n"
                     "uint i = get_global_id(0), v = in[i] >> 8;\n"
                     "out[i] = bytes[v & 63] + 3 * bytes[v & 255] + 5 * shorts[v & 255] +\n"
                     "   7 * bytes[i / 3] + 11 * shorts[i / 3]; }",
                in, size[0], start, NULL, size, NULL);
      for (size_t i = 0; i < size[0]; i++) {
         cl_uint v = in[i] >> 8;
         TF_CHECK_EQ(out[i], bytes[start + (v & 63)] + 3 * bytes[start + (v & 255)] +
                                5 * shorts[start + (v & 255)] + 7 * bytes[start + i / 3] +
                                11 * shorts[start + i / 3]);
      }
   }
}

TF_TEST(a_busy_private_array_is_now_and_then_indexed_by_data)
{
   const size_t size[2] = {100, 1}, rounds = 9;
   const cl_uint *in = counting(size[0]);
   const cl_uint *out = run_2d(
      HEAD "uint x = in[get_global_id(0)], a[4] = {1, 2, 3, 4};\n"
           "a[x >> 30] = x;\n"
           "for (uint k = 0; k < n; k++) for (int i = 0; i < 4; i++) a[i] += 3 * a[i + 1 & 3];\n"
           "out[get_global_id(0)] = a[x >> 8 & 3]; }",
      in, size[0], rounds, NULL, size, NULL);
   for (size_t item = 0; item < size[0]; item++) {
      cl_uint x = in[item], a[4] = {1, 2, 3, 4};
      a[x >> 30] = x;
      for (size_t i = 0; i < 4 * rounds; i++)
         a[i % 4] += 3 * a[(i + 1) % 4];
      TF_CHECK_EQ(out[item], a[x >> 8 & 3]);
   }
}

TF_TEST(triangular_loops_sort_a_private_array)
{
   const size_t size[2] = {100, 1}, count = 7 * size[0];
   const cl_uint *in = counting(count);
   const cl_uint *out =
      run_2d(HEAD "uint a[7], first = 7 * get_global_id(0);\n"
                  "for (int i = 0; i < 7; i++) a[i] = in[first + i];\n"
                  "for (int i = 0; i < 6; i++) for (int j = i + 1; j < 7; j++)\n"
                  "   if (a[j] < a[i]) { uint t = a[i]; a[i] = a[j]; a[j] = t; }\n"
                  "for (int i = 0; i < 7; i++) out[first + i] = a[i]; }",
             in, count, 0, NULL, size, NULL);
   for (size_t i = 0; i < count; i++) {
      size_t first = i / 7 * 7, rank = 0;
      for (size_t other = first; other < first + 7; other++)
         rank += in[other] < in[i];
      TF_CHECK_EQ(out[first + rank], in[i]);
   }
}
