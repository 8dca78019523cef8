#include <stdlib.h>
#include <string.h>

#include "cases.h"

#define BLOCK 512

static int
compare_keys(const void *left, const void *right)
{
   cl_uint a = *(const cl_uint *)left, b = *(const cl_uint *)right;
   return (a > b) - (a < b);
}

static const cl_uint *
expect_sorted_runs(const cl_uint *keys, size_t n, size_t run)
{
   cl_uint *sorted = memcpy(job_output_uints(n), keys, n * sizeof(*keys));
   for (size_t start = 0; start < n; start += run)
      qsort(&sorted[start], run, sizeof(*sorted), compare_keys);
   return sorted;
}

static void
bitonic(unsigned n)
{
   const cl_uint *in = job_random_uints(n, 0), *out = expect_sorted_runs(in, n, n);
   job_launch("bitonic_local", GLOBAL(n / 2), LOCAL(BLOCK / 2), "aaii", in, out, 2, BLOCK);
   for (unsigned run = 2 * BLOCK; run <= n; run *= 2) {
      for (unsigned stride = run / 2; stride >= BLOCK; stride /= 2)
         job_launch("bitonic_global", GLOBAL(n / 2), LOCAL(BLOCK / 2), "aii", out, run, stride);
      job_launch("bitonic_local", GLOBAL(n / 2), LOCAL(BLOCK / 2), "aaii", out, out, run, run);
   }
}

static void
insertion_sort(unsigned n)
{
   const cl_uint *in = job_random_uints(n, 0);
   job_launch("insertion_sort", GLOBAL(n / 16), LOCAL(64), "aa", in, expect_sorted_runs(in, n, 16));
}

static const struct kernel kernels[] = {
   {"bitonic-sort", bitonic, {1 << 11, 1 << 17, 1 << 22}},
   {"insertion-sort", insertion_sort, {1 << 13, 1 << 19, 1 << 24}},
   {0},
};

KERNEL_FAMILY(sort, kernels);
