#include "cases.h"

static void
histogram_local(unsigned n)
{
   const cl_uchar *data = job_random_bytes(n);
   cl_uint *histogram = job_output_uints(256);
   for (size_t i = 0; i < n; i++)
      histogram[data[i]]++;
   job_clear(histogram);
   job_launch("histogram_local", GLOBAL(n / 64), LOCAL(256), "aai", data, histogram, n);
}

static void
histogram_global(unsigned n)
{
   const cl_uint *bins = job_random_uints(n, n / 8);
   cl_uint *histogram = job_output_uints(n / 8);
   for (size_t i = 0; i < n; i++)
      histogram[bins[i]]++;
   job_clear(histogram);
   job_launch("histogram_global", GLOBAL(n), LOCAL(256), "aa", bins, histogram);
}

static void
scatter_add(unsigned n)
{
   const cl_uint *cells = job_random_uints(n, n / 8);
   const float *amounts = job_random_floats(n, 0, 1);
   float *totals = job_output_floats(n / 8);
   for (size_t i = 0; i < n; i++)
      totals[cells[i]] += amounts[i];
   job_clear(totals);
   job_launch("scatter_add", GLOBAL(n), LOCAL(256), "aaa", cells, amounts, totals);
}

static const struct kernel kernels[] = {
   {"histogram-local", histogram_local, {1 << 15, 1 << 22, 1 << 27}},
   {"histogram-global", histogram_global, {1 << 13, 1 << 19, 1 << 24}},
   {"scatter-add-float", scatter_add, {1 << 13, 1 << 19, 1 << 24}, 1e-5},
   {0},
};

KERNEL_FAMILY(atomics, kernels);
