#include "cases.h"

static void
describe_gemm(const char *kernel, unsigned n, unsigned block)
{
   const float *a = job_random_floats(n * n, -1, 1), *b = job_random_floats(n * n, -1, 1);
   float *c = job_output_floats(n * n);
   for (size_t row = 0; row < n; row++) {
      for (size_t k = 0; k < n; k++) {
         float factor = a[row * n + k];
         for (size_t column = 0; column < n; column++)
            c[row * n + column] += factor * b[k * n + column];
      }
   }
   job_launch(kernel, GLOBAL(n / block, n / block), LOCAL(16, 16), "aaai", a, b, c, n);
}

static void
gemm_naive(unsigned n)
{
   describe_gemm("gemm_naive", n, 1);
}

static void
gemm_tiled(unsigned n)
{
   describe_gemm("gemm_tiled", n, 1);
}

static void
gemm_blocked(unsigned n)
{
   describe_gemm("gemm_blocked", n, 4);
}

static void
gemv(unsigned n)
{
   const float *matrix = job_random_floats(n * n, -1, 1), *x = job_random_floats(n, -1, 1);
   float *y = job_output_floats(n);
   for (size_t row = 0; row < n; row++) {
      float sum = 0;
      for (size_t k = 0; k < n; k++)
         sum += matrix[row * n + k] * x[k];
      y[row] = sum;
   }
   job_launch("gemv", GLOBAL(n), LOCAL(64), "aaai", matrix, x, y, n);
}

static void
nearest_centre(unsigned n)
{
   const unsigned dimensions = 8, centre_count = 16;
   const float *features = job_random_floats(n * dimensions, -1, 1);
   const float *centres = job_random_floats(centre_count * dimensions, -1, 1);
   float *nearest = job_output_floats(n);
   for (size_t point = 0; point < n; point++) {
      nearest[point] = INFINITY;
      for (size_t centre = 0; centre < centre_count; centre++) {
         float distance = 0;
         for (size_t d = 0; d < dimensions; d++) {
            float difference = features[d * n + point] - centres[centre * dimensions + d];
            distance += difference * difference;
         }
         nearest[point] = distance < nearest[point] ? distance : nearest[point];
      }
   }
   job_launch("nearest_centre", GLOBAL(n), LOCAL(256), "aaaiii", features, centres, nearest, n,
              dimensions, centre_count);
}

static const struct kernel kernels[] = {
   {"gemm-naive", gemm_naive, {48, 320, 1536}, 2e-4},
   {"gemm-tiled", gemm_tiled, {48, 320, 1536}, 2e-4},
   {"gemm-blocked", gemm_blocked, {128, 384, 2048}, 2e-4},
   {"gemv", gemv, {192, 1984, 8128}, 1e-3},
   {"kmeans", nearest_centre, {1024, 128000, 4096000}, 1e-5},
   {0},
};

KERNEL_FAMILY(dense, kernels);
