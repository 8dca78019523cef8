#include <stdlib.h>

#include "job.h"

static void
normalize_rows(unsigned n)
{
   const size_t width = 2048;
   const float *in = job_random_floats(n * width, -1, 1);
   float *out = job_output_floats(n * width);
   for (size_t row = 0; row < n * width; row += width) {
      double sum = 0;
      for (size_t i = row; i < row + width; i++)
         sum += in[i] * in[i];
      for (size_t i = row; i < row + width; i++)
         out[i] = (float)(in[i] / sqrt(sum / (double)width));
   }
   job_launch("normalize_rows", GLOBAL(256 * (size_t)n), LOCAL(256), "aai", in, out, (int)width);
}

static void
hash_runs(unsigned n)
{
   const unsigned length = 300;
   cl_uint *hashes = job_output_uints(n);
   for (unsigned item = 0; item < n; item++) {
      for (cl_uint i = item * length; i < (item + 1) * length; i++)
         hashes[item] = (hashes[item] << 7 | hashes[item] >> 25) + (i ^ i >> 3);
   }
   job_launch("hash_runs", GLOBAL(n), LOCAL(64), "ai", hashes, (int)length);
}

static void
nearest_descriptor(unsigned n)
{
   const size_t count = 64;
   const cl_uchar *queries = job_random_bytes(32 * (size_t)n),
                  *known = job_random_bytes(32 * count);
   cl_uint *distances = job_output_uints(n);
   for (size_t item = 0; item < n; item++) {
      for (size_t i = 0; i < count; i++) {
         cl_uint distance = 0;
         for (size_t j = 0; j < 32; j++)
            distance += abs(queries[32 * item + j] - known[32 * i + j]);
         if (i == 0 || distance < distances[item])
            distances[item] = distance;
      }
   }
   job_launch("nearest_descriptor", GLOBAL(n), LOCAL(64), "aaia", queries, known, (int)count,
              distances);
}

/* The solutions are drawn first. A heavy diagonal makes pivots needless. */
static void
solve_small(unsigned n)
{
   float *systems = job_random_floats(42 * (size_t)n, -1, 1);
   float *solutions = job_output_floats(6 * (size_t)n);
   for (size_t row = 0; row < 6 * (size_t)n; row++)
      solutions[row] = systems[7 * row + 6];
   for (size_t row = 0; row < 6 * (size_t)n; row++) {
      systems[7 * row + row % 6] += 8;
      double sum = 0;
      for (size_t j = 0; j < 6; j++)
         sum += systems[7 * row + j] * solutions[row / 6 * 6 + j];
      systems[7 * row + 6] = (float)sum;
   }
   job_launch("solve_small", GLOBAL(n), LOCAL(64), "aa", systems, solutions);
}

static void
sum_powers(unsigned n)
{
   const unsigned count = 48;
   const cl_uint *bases = job_random_uints(n, 0);
   cl_uint *sums = job_output_uints(n);
   for (size_t item = 0; item < n; item++) {
      for (unsigned i = 0; i < count; i++) {
         cl_uint power = 1, square = bases[item] + i;
         for (unsigned bits = i + 1; bits; bits /= 2, square *= square)
            power *= bits % 2 ? square : 1;
         sums[item] += power;
      }
   }
   job_launch("sum_powers", GLOBAL(n), LOCAL(64), "aia", bases, (int)count, sums);
}

static void
sum_listed_rows(unsigned n)
{
   const unsigned height = 8 * n;
   const float *table = job_random_floats(64 * (size_t)height, -1, 1);
   cl_uint *starts = job_random_uints(n + 1, 24);
   for (size_t i = 0; i < n; i++)
      starts[i + 1] += starts[i];
   const cl_uint *rows = job_random_uints(starts[n], height);
   float *sums = job_output_floats(64 * (size_t)n);
   for (size_t list = 0; list < n; list++) {
      for (size_t i = starts[list]; i < starts[list + 1]; i++) {
         for (size_t x = 0; x < 64; x++)
            sums[64 * list + x] += table[64 * (size_t)rows[i] + x];
      }
   }
   job_launch("sum_listed_rows", GLOBAL(16, n), LOCAL(16, 4), "aaaa", table, rows, starts, sums);
}

static void
filter_complex(unsigned n)
{
   const size_t count = 32;
   const float *in = job_random_floats(8 * (size_t)n + 2 * count, -1, 1);
   const float *taps = job_random_floats(2 * count, -0.25f, 0.25f);
   float *out = job_output_floats(8 * (size_t)n);
   for (size_t i = 0; i < 8 * (size_t)n; i += 2) {
      for (size_t t = 0; t < 2 * count; t += 2) {
         out[i] += taps[t] * in[i + t] - taps[t + 1] * in[i + t + 1];
         out[i + 1] += taps[t] * in[i + t + 1] + taps[t + 1] * in[i + t];
      }
   }
   job_launch("filter_complex", GLOBAL(n), ANY_LOCAL, "aaia", in, taps, (int)count, out);
}

static void
add_views(unsigned n)
{
   static cl_long view[4];
   view[0] = view[1] = view[3] = n;
   view[2] = 1;
   const size_t count = (size_t)n * n;
   const float *a = job_random_floats(count, -1, 1), *b = job_random_floats(count, -1, 1);
   float *out = job_output_floats(count);
   for (size_t i = 0; i < count; i++)
      out[i] = a[i] + b[i];
   job_launch("add_views", GLOBAL(n, n), LOCAL(32, 8), "asasas", a, sizeof(view), view, b,
              sizeof(view), view, out, sizeof(view), view);
}

static void
select_median(unsigned n)
{
   const size_t window = 25;
   const cl_uchar *in = job_random_bytes(n + window);
   cl_uchar *out = job_output_bytes(n);
   for (size_t i = 0; i < n; i++) {
      /* The median is the largest value that at most half of the window lies below. */
      for (unsigned bit = 128; bit; bit /= 2) {
         size_t below = 0;
         for (size_t k = i; k < i + window; k++)
            below += in[k] < (out[i] | bit);
         out[i] |= below <= window / 2 ? bit : 0;
      }
   }
   job_launch("select_median", GLOBAL(n), LOCAL(128), "aa", in, out);
}

static const struct kernel kernels[] = {
   {"normalize-rows", normalize_rows, {16, 2048, 16384}, 1e-5},
   {"hash-runs", hash_runs, {2048, 1 << 17, 1 << 21}, 0},
   {"nearest-descriptor", nearest_descriptor, {1024, 1 << 15, 1 << 20}, 0},
   {"solve-small", solve_small, {2048, 1 << 17, 1 << 21}, 1e-5},
   {"sum-powers", sum_powers, {1024, 1 << 16, 1 << 20}, 0},
   {"sum-listed-rows", sum_listed_rows, {256, 1 << 14, 1 << 17}, 1e-5},
   {"filter-complex", filter_complex, {2048, 1 << 17, 1 << 21}, 1e-5},
   {"add-views", add_views, {64, 1024, 8192}, 1e-6},
   {"select-median", select_median, {4096, 1 << 20, 1 << 24}, 0},
   {0},
};

KERNEL_FAMILY(idioms, kernels);
