#include "cases.h"

#define GROUP 256
#define SCAN_BLOCK 512

static void
sum_tree(unsigned n)
{
   const float *in = job_random_floats(n, 0, 1);
   float *sums = job_output_floats(n / GROUP);
   for (size_t i = 0; i < n; i++)
      sums[i / GROUP] += in[i];
   job_launch("sum_tree", GLOBAL(n), LOCAL(GROUP), "aal", in, sums, GROUP * sizeof(float));
}

static void
dot_product(unsigned n)
{
   const unsigned groups = n / (32 * GROUP);
   const float *a = job_random_floats(n, 0, 1), *b = job_random_floats(n, 0, 1);
   float *sums = job_output_floats(groups);
   for (unsigned block = 0; block < n / GROUP; block++) {
      float sum = 0;
      for (size_t i = block * GROUP; i < (block + 1) * GROUP; i++)
         sum += a[i] * b[i];
      sums[block % groups] += sum;
   }
   job_launch("dot_product", GLOBAL(groups * GROUP), LOCAL(GROUP), "aaali", a, b, sums,
              GROUP * sizeof(float), n);
}

/* Rows are scaled to a mean of 1, which keeps the tolerance meaningful. */
static void
softmax(unsigned rows)
{
   const unsigned width = 1000, group = 128;
   const float *in = job_random_floats(rows * width, -4, 4);
   float *out = job_output_floats(rows * width);
   for (size_t start = 0; start < rows * width; start += width) {
      double sum = 0;
      for (size_t i = start; i < start + width; i++)
         sum += out[i] = expf(in[i]);
      for (size_t i = start; i < start + width; i++)
         out[i] *= (float)(width / sum);
   }
   job_launch("softmax", GLOBAL(rows * group), LOCAL(group), "aali", in, out, group * sizeof(float),
              width);
}

static void
scan_segments(unsigned n)
{
   const cl_uint *in = job_random_uints(n, 0);
   cl_uint *out = job_output_uints(n);
   for (size_t i = 0; i < n; i++)
      out[i] = in[i] + (i % GROUP ? out[i - 1] : 0);
   job_launch("scan_segments", GLOBAL(n), LOCAL(GROUP), "aa", in, out);
}

static void
launch_scan(const cl_uint *in, const cl_uint *out, unsigned n)
{
   unsigned blocks = (n + SCAN_BLOCK - 1) / SCAN_BLOCK;
   const cl_uint *totals = job_temporary(blocks * sizeof(cl_uint));
   job_launch("scan_blocks", GLOBAL(blocks * GROUP), LOCAL(GROUP), "aaai", in, out, totals, n);
   if (blocks > 1) {
      const cl_uint *offsets = job_temporary(blocks * sizeof(cl_uint));
      launch_scan(totals, offsets, blocks);
      job_launch("add_block_offsets", GLOBAL(n), LOCAL(GROUP), "aa", out, offsets);
   }
}

static void
scan(unsigned n)
{
   const cl_uint *in = job_random_uints(n, 0);
   cl_uint *out = job_output_uints(n);
   for (size_t i = 1; i < n; i++)
      out[i] = out[i - 1] + in[i - 1];
   launch_scan(in, out, n);
}

static const struct kernel kernels[] = {
   {"sum-tree", sum_tree, {1 << 13, 1 << 20, 1 << 25}, 1e-5},
   {"dot-product", dot_product, {1 << 15, 1 << 22, 1 << 26}, 1e-5},
   {"softmax", softmax, {16, 1024, 32768}, 1e-5},
   {"scan-segments", scan_segments, {1 << 13, 1 << 19, 1 << 25}},
   {"scan", scan, {1 << 13, 1 << 19, 1 << 25}},
   {0},
};

KERNEL_FAMILY(reduction, kernels);
