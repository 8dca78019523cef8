#include "cases.h"

static void
mandelbrot(unsigned n)
{
   const unsigned limit = 200;
   const float step = 3 / (float)n;
   cl_uint *counts = job_output_uints(n * n);
   for (unsigned y = 0; y < n; y++) {
      for (unsigned x = 0; x < n; x++) {
         float re = 0, im = 0;
         cl_uint count = 0;
         for (; count < limit && re * re + im * im <= 4; count++) {
            float next_re = re * re - im * im + (-2 + (float)x * step);
            im = 2 * re * im + (-1.5f + (float)y * step);
            re = next_re;
         }
         counts[y * n + x] = count;
      }
   }
   job_launch("mandelbrot", GLOBAL(n, n), LOCAL(16, 16), "afi", counts, step, limit);
}

static void
collatz(unsigned n)
{
   cl_uint *lengths = job_output_uints(n);
   for (cl_ulong start = 2; start <= n; start++) {
      cl_ulong value = start;
      for (; value >= start; lengths[start - 1]++)
         value = value & 1 ? 3 * value + 1 : value / 2;
      lengths[start - 1] += lengths[value - 1];
   }
   job_launch("collatz", GLOBAL(n), LOCAL(64), "a", lengths);
}

static void
binary_search(unsigned n)
{
   /* Value i lies in [16 i, 16 i + 15], so the host needs no search. */
   cl_uint *sorted = job_random_uints(n, 16), *positions = job_output_uints(n);
   const cl_uint *keys = job_random_uints(n, 16 * n);
   for (cl_uint i = 0; i < n; i++)
      sorted[i] += 16 * i;
   for (size_t i = 0; i < n; i++)
      positions[i] = keys[i] / 16 + (sorted[keys[i] / 16] < keys[i]);
   job_launch("binary_search", GLOBAL(n), LOCAL(256), "aiaa", sorted, n, keys, positions);
}

static void
gcd(unsigned n)
{
   const cl_uint *pairs = job_random_uints(2 * n, 0);
   cl_uint *divisors = job_output_uints(n);
   for (size_t i = 0; i < n; i++) {
      cl_uint a = pairs[2 * i], b = pairs[2 * i + 1];
      while (b) {
         cl_uint remainder = a % b;
         a = b;
         b = remainder;
      }
      divisors[i] = a;
   }
   job_launch("gcd", GLOBAL(n), ANY_LOCAL, "aa", pairs, divisors);
}

static const struct kernel kernels[] = {
   {"mandelbrot", mandelbrot, {64, 512, 4096}, .outliers = 0.004},
   {"collatz", collatz, {1 << 10, 1 << 17, 1 << 23}},
   {"binary-search", binary_search, {1 << 12, 1 << 18, 1 << 24}},
   {"gcd", gcd, {1 << 11, 1 << 18, 1 << 24}},
   {0},
};

KERNEL_FAMILY(divergent, kernels);
