/* Loops whose accesses a driver may move, merge or share. Each body is also C, run on the host. */
#include <stdio.h>
#include <string.h>

#include "run.h"

#define WIDTH 150
#define HEIGHT 70
#define CELLS (WIDTH * HEIGHT)
#define COUNT (4 * CELLS)

typedef cl_uint uint;
/* `own` is four words that no other work-item touches. */
typedef void body(uint *in, uint *out, uint n, uint x, uint y, uint own);

static void
check_launch(cl_kernel kernel, body *on_host, uint n, bool has_one_buffer)
{
   static uint in[COUNT], out[COUNT];
   for (uint i = 0; i < COUNT; i++)
      in[i] = i * 2654435761u, out[i] = i * 40503u;
   cl_mem buffers[] = {tf_buffer(sizeof(in), in), tf_buffer(sizeof(out), out)};
   TF_SET_ARG(kernel, 0, buffers[has_one_buffer]);
   TF_SET_ARG(kernel, 1, buffers[1]);
   TF_SET_ARG(kernel, 2, n);
   TF_OK(clEnqueueNDRangeKernel(tf_queue(), kernel, 2, NULL, (size_t[]){WIDTH + 10, HEIGHT + 2},
                                NULL, 0, NULL, NULL));
   for (uint i = 0; i < CELLS; i++)
      on_host(has_one_buffer ? out : in, out, n, i % WIDTH, i / WIDTH, 4 * i);
   const uint *result = tf_read(buffers[1]);
   for (uint i = 0; i < COUNT; i++)
      TF_CHECK_MSG(result[i] == out[i], "word %u differs, with n = %u", i, n);
   for (unsigned i = 0; i < 2; i++)
      TF_OK(clReleaseMemObject(buffers[i]));
}

static void
check(const char *text, body *on_host, bool may_have_one_buffer)
{
   char source[1024];
   snprintf(source, sizeof(source),
            "kernel void k(global uint *in, global uint *out, uint n) {\n"
            "   uint x = get_global_id(0), y = get_global_id(1), own = 4 * (y * %d + x);\n"
            "   if (x < %d && y < %d) { %s } }",
            WIDTH, WIDTH, HEIGHT, text);
   cl_kernel kernel = tf_build_kernel(source, "");
   static const uint counts[] = {37, 0, 1, 16};
   for (unsigned i = 0; i < TF_COUNT(counts); i++)
      check_launch(kernel, on_host, counts[i], false);
   if (may_have_one_buffer)
      check_launch(kernel, on_host, 5, true);
   TF_OK(clReleaseKernel(kernel));
}

#define CASE(name, may_have_one_buffer, ...)                                                       \
   static void name##_body(uint *in, uint *out, uint n, uint x, uint y,                            \
                           uint own){__VA_ARGS__} TF_TEST(name)                                    \
   {                                                                                               \
      check(#__VA_ARGS__, name##_body, may_have_one_buffer);                                       \
   }

/* clang-format off */
CASE(sums_in_memory_see_the_other_argument, true,
     for (uint k = 0; k < n; k++) { out[own] += in[own + k % 4]; out[own + 1] ^= out[own] + k; })

CASE(a_loop_that_never_runs_touches_nothing, false,
     uint place = own + (x % 3 && n ? 0 : 0x1fff0000);
     for (uint k = 0; k < n * (x % 3); k++) out[place] += in[k];)

CASE(a_store_under_a_test_stays_under_it, false,
     uint place = own + (x % 2 ? 0 : 0x1fff0000);
     for (uint k = 0; k < n; k++) { if (x % 2 && in[k] > in[own]) out[place] += k; })

CASE(a_moving_access_meets_a_fixed_one, true,
     for (uint k = 0; k < n; k++) { out[own + 1] += k; out[own + k % 4] *= 3; }
     for (uint k = 0; k < n; k++) { out[own + 2] += out[own + k % 4]; })

CASE(every_exit_leaves_the_sum, true,
     for (uint k = 0; k < n; k++) {
        out[own] = out[own] * 5 + k;
        if ((out[own] >> 7) % 13 == 0) break;
        out[own + 3] += in[own + 1];
     }
     uint k = 0;
     do { out[own + 2] = own + k; } while (++k < n);)

CASE(nested_loops_share_a_sum, false,
     for (uint j = x % 5; j < 4; j++) {
        for (uint k = 0; k < n; k++) out[own + j] += in[k * 8 + x] * in[j + y];
        for (uint k = 0; k < 40; k++) out[own] += in[k + y];
     })

CASE(rows_share_what_depends_on_x_alone, false,
     for (uint k = 0; k < n; k++) out[own] += in[x * n + k] * in[y * n + k] + in[(x + y) * n + k];)

CASE(a_run_is_walked_backwards, false,
     uint sum = 1;
     for (uint k = 0; k < n; k++) sum = sum * 3 + in[(x + 2 * y) * n + n - 1 - k];
     out[own] = sum;)

CASE(a_small_private_array_is_indexed_by_data, false,
     uint a[7] = {1, 2, 3, 4, 5, 6, 7};
     for (uint k = 0; k < n; k++) {
        if (in[own + k % 4] >> k % 9 & 1) a[(x + k) % 7] += a[(in[k + y] >> 9) % 6 + 1];
     }
     out[own] = a[y % 7] + 3 * a[2];)

CASE(signed_quotients_round_towards_zero, false,
     int i = x, j = i - (int)n;
     out[own] = in[i / 2] + in[i % 8] + in[i >> 2] + in[i / 3];
     out[own + 1] = j / 4 * 1000 + j % 8 * 100 + (j >> 1) + (int)in[own] / 1024;)

CASE(loops_of_a_fixed_length_start_anywhere, false,
     int start = (int)x - 70, last;
     for (last = start; last < start + (int)n - 2; last++) out[own] = out[own] * 3 + last;
     out[own + 1] = last;
     for (uint i = x % 8; i < 40; i += 8) out[own + 2] = out[own + 2] * 5 + in[i];
     for (uint i = x % 8; i < 39; i += 8) out[own + 3] = out[own + 3] * 5 + in[i];)

CASE(a_run_has_several_counters, false,
     for (uint k = 0, from = 3 * own / 4 + 50, to = own; k < (n < 4 ? n : 4); k++, from -= 2, to++)
        out[to] = in[from] % 2 ? in[from] / 3 : k + from;)

CASE(distances_of_bytes_and_of_words, false,
     int a = in[own] & 255, b = in[own + 1] >> 24;
     uint c = in[own + 2], d = in[own + 3];
     out[own] = a > b ? a - b : b - a;
     out[own + 1] = a >= b ? b - a : a - b;
     out[own + 2] = c < d ? d - c : c - d;)

CASE(a_triangular_nest_indexes_a_private_array, false,
     uint m[6][6];
     for (int i = 0; i < 6; i++) {
        for (int j = 0; j <= i; j++) {
           m[i][j] = in[own / 2 + j] + i;
           for (int k = 0; k < j; k++) m[i][j] -= m[i][k] * m[j][k];
        }
     }
     for (int i = 5; i >= 0; i--) {
        for (int k = i + 1; k < 6; k++) m[i][i] += m[k][i] * m[k][k];
     }
     out[own] = m[0][0];)

CASE(each_row_has_a_list_of_its_own, false,
     for (uint k = 0; k < in[y] % 7 * n; k++) out[own] += in[in[y + k] % 1000 * 32 + x];)

CASE(a_hash_bounds_a_loop, false,
     uint last = 3;
     if (in[own + 1] & 4) { out[own + 1] = 5; last = in[own] * 2654435761u >> 28; }
     for (uint i = 0; i <= last; i++) out[own] = out[own] * 7 + i;)

CASE(a_signed_shift_starts_a_loop, false,
     uint start = (uint)((int)(in[own + x % 2] << 31) >> (n & 7)) >> 28;
     for (uint i = start; i < 60; i += 10) out[own] = out[own] * 7 + i;)
/* clang-format on */

/* As a tree, the sum that meets the counter has 2^128 terms. */
TF_TEST(the_rounds_of_a_hash_may_lead_into_a_loop)
{
   const cl_uint start[4] = {3, 5, 4};
   const cl_uint *out =
      tf_run("#define ROUND a += rotate(b, 7u); a += b; b += rotate(a, 9u); b += a;\n"
             "#define FOUR(x) x x x x\n"
             "kernel void k(global uint *x) {\n"
             "   uint a = x[0], b = x[1], n = x[2];\n"
             "   FOUR(FOUR(FOUR(ROUND)))\n"
             "   for (uint i = 0; i < n; i++) x[i] = a + i + rotate(a + i, 3u) + b;\n"
             "}",
             sizeof(start), start, 1, 1);
   cl_uint a = start[0], b = start[1];
   for (unsigned round = 0; round < 64; round++) {
      a += (b << 7 | b >> 25) + b;
      b += (a << 9 | a >> 23) + a;
   }
   for (cl_uint i = 0; i < start[2]; i++)
      TF_CHECK_EQ(out[i], a + i + ((a + i) << 3 | (a + i) >> 29) + b);
}
