#include "cases.h"

/* Of a square matrix's lines, whose elements are `step` apart and whose starts `pitch`. */
static void
expect_products(const float *in, float *out, size_t n, size_t pitch, size_t step)
{
   for (size_t a = 0; a < n; a++) {
      for (size_t k = 0; k < n; k++) {
         for (size_t b = 0; b < n; b++)
            out[a * n + b] += in[a * pitch + k * step] * in[b * pitch + k * step];
      }
   }
}

static void
covariance(unsigned n)
{
   const float *data = job_random_floats((size_t)n * n, -1, 1);
   float *out = job_output_floats((size_t)n * n);
   expect_products(data, out, n, 1, n);
   job_launch("covariance", GLOBAL(n), LOCAL(16), "aai", data, out, n);
}

static void
gram_matrix(unsigned n)
{
   const float *rows = job_random_floats((size_t)n * n, -1, 1);
   float *out = job_output_floats((size_t)n * n);
   expect_products(rows, out, n, n, 1);
   job_launch("gram_matrix", GLOBAL(n, n), LOCAL(16, 16), "aai", rows, out, n);
}

static void
smooth_backwards(unsigned n)
{
   const size_t width = 500;
   const float *in = job_random_floats(n * width, -1, 1);
   float *out = job_output_floats(n * width), state = 0;
   for (size_t i = n * width; i-- > 0;) {
      state = i % width == width - 1 ? 0 : state;
      out[i] = state = 0.75f * state + 0.25f * in[i];
   }
   job_launch("smooth_backwards", GLOBAL(n), LOCAL(64), "aai", in, out, (int)width);
}

static const struct kernel kernels[] = {
   /* The large one stays within the 65,535 iterations that lavapipe allows a work-item. */
   {"covariance", covariance, {48, 240, 1024}, 2e-4},
   {"gram-matrix", gram_matrix, {48, 320, 1024}, 2e-4},
   {"smooth-backwards", smooth_backwards, {64, 4096, 131072}, 1e-5},
   {0},
};

KERNEL_FAMILY(in_memory, kernels);
