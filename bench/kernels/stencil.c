#include <stdlib.h>

#include "cases.h"

#define RADIUS 2
#define WEIGHT_COUNT ((2 * RADIUS + 1) * (2 * RADIUS + 1))

static void
jacobi(unsigned n)
{
   const float *in = job_random_floats(n * n, 0, 1);
   float *out = job_output_floats(n * n);
   for (size_t y = 0, i = 0; y < n; y++) {
      for (size_t x = 0; x < n; x++, i++) {
         bool edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
         out[i] = edge ? in[i] : 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
      }
   }
   job_launch("jacobi", GLOBAL(n, n), ANY_LOCAL, "aai", in, out, n);
}

static void
heat3d(unsigned n)
{
   const float *in = job_random_floats(n * n * n, 0, 1);
   float *out = job_output_floats(n * n * n);
   for (unsigned i = 0; i < n * n * n; i++) {
      float flow = 0;
      for (unsigned stride = 1; stride <= n * n; stride *= n) {
         unsigned position = i / stride % n;
         flow += position > 0 ? in[i - stride] - in[i] : 0;
         flow += position < n - 1 ? in[i + stride] - in[i] : 0;
      }
      out[i] = in[i] + 0.1f * flow;
   }
   job_launch("heat3d", GLOBAL(n, n, n), LOCAL(32, 4, 2), "aaif", in, out, n, 0.1);
}

static const float *
expect_convolution(const float *in, const float *weights, long n)
{
   float *out = job_output_floats(n * n);
   for (long y = 0; y < n; y++) {
      const float *weight = weights;
      for (long dy = -RADIUS; dy <= RADIUS; dy++) {
         const float *row = &in[clamp_index(y + dy, n) * n];
         for (long dx = -RADIUS; dx <= RADIUS; dx++, weight++) {
            for (long x = 0; x < n; x++)
               out[y * n + x] += *weight * row[clamp_index(x + dx, n)];
         }
      }
   }
   return out;
}

static void
convolve(unsigned n)
{
   const float *in = job_random_floats(n * n, 0, 1);
   const float *weights = job_random_floats(WEIGHT_COUNT, 0, 0.1f);
   job_launch("convolve", GLOBAL(n, n), LOCAL(16, 16), "aaaii", in, weights,
              expect_convolution(in, weights, n), n, RADIUS);
}

static void
convolve_tiled(unsigned n)
{
   const float *in = job_random_floats(n * n, 0, 1);
   const float *weights = job_random_floats(WEIGHT_COUNT, 0, 0.1f);
   job_launch("convolve_tiled", GLOBAL(n, n), LOCAL(16, 16), "aaai", in, weights,
              expect_convolution(in, weights, n), n);
}

static void
sobel(unsigned n)
{
   const cl_uchar *in = job_random_bytes((n + 2) * (n + 2));
   cl_uchar *out = job_output_bytes(n * n);
   for (size_t y = 0; y < n; y++) {
      for (size_t x = 0; x < n; x++) {
         const cl_uchar *a = &in[y * (n + 2) + x], *b = a + n + 2, *c = b + n + 2;
         int gx = a[2] + 2 * b[2] + c[2] - a[0] - 2 * b[0] - c[0];
         int gy = c[0] + 2 * c[1] + c[2] - a[0] - 2 * a[1] - a[2];
         int strength = (abs(gx) + abs(gy)) / 4;
         out[y * n + x] = strength > 255 ? 255 : strength;
      }
   }
   job_launch("sobel", GLOBAL(n, n), ANY_LOCAL, "aai", in, out, n);
}

static const struct kernel kernels[] = {
   {"jacobi-2d", jacobi, {128, 1536, 8192}, 1e-6},
   {"heat-3d", heat3d, {32, 128, 384}, 1e-5},
   {"convolve", convolve, {64, 768, 4096}, 1e-5},
   {"convolve-tiled", convolve_tiled, {64, 768, 4096}, 1e-5},
   {"sobel-bytes", sobel, {128, 1536, 8192}},
   {0},
};

KERNEL_FAMILY(stencil, kernels);
