#include "cases.h"

static void
saxpy(unsigned n)
{
   const float *x = job_random_floats(n, -1, 1), *y = job_random_floats(n, -1, 1);
   float *out = job_output_floats(n);
   for (size_t i = 0; i < n; i++)
      out[i] = 2.5f * x[i] + y[i];
   job_launch("saxpy", GLOBAL(n), LOCAL(256), "aaafi", x, y, out, 2.5, n);
}

static void
blend4(unsigned n)
{
   const float *a = job_random_floats(n, -1, 1), *b = job_random_floats(n, -1, 1);
   float *out = job_output_floats(n);
   for (size_t i = 0; i < n; i++)
      out[i] = a[i] + (b[i] - a[i]) * 0.3f;
   job_launch("blend4", GLOBAL(n / 4), ANY_LOCAL, "aaaf", a, b, out, 0.3);
}

static void
leaky_relu(unsigned n)
{
   const float *in = job_random_floats(n, -1, 1);
   float *out = job_output_floats(n);
   for (size_t i = 0; i < n; i++)
      out[i] = in[i] * (in[i] > 0 ? 1 : 0.125f);
   job_launch("leaky_relu", GLOBAL(n / 16), LOCAL(256), "aai", in, out, n);
}

static void
rgb_to_gray(unsigned n)
{
   const cl_uchar *rgb = job_random_bytes(3 * n);
   cl_uchar *gray = job_output_bytes(n);
   for (size_t i = 0; i < n; i++)
      gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
   job_launch("rgb_to_gray", GLOBAL(n), ANY_LOCAL, "aa", rgb, gray);
}

static void
move_particles(unsigned n)
{
   const float dt = 0.01f, *in = job_random_floats(6 * n, -1, 1);
   float *out = job_output_floats(6 * n);
   for (size_t i = 0; i < 6 * n; i += 6) {
      for (size_t axis = 0; axis < 3; axis++) {
         out[i + 3 + axis] = in[i + 3 + axis] - (axis == 2 ? 9.81f * dt : 0);
         out[i + axis] = in[i + axis] + out[i + 3 + axis] * dt;
      }
   }
   job_launch("move_particles", GLOBAL(n), LOCAL(128), "aaf", in, out, dt);
}

static void
gather(unsigned n)
{
   const float *table = job_random_floats(n / 4, -1, 1);
   const cl_uint *index = job_random_uints(n, n / 4);
   float *out = job_output_floats(n);
   for (size_t i = 0; i < n; i++)
      out[i] = table[index[i]];
   job_launch("gather", GLOBAL(n), ANY_LOCAL, "aaa", table, index, out);
}

static void
transpose(unsigned n)
{
   const float *in = job_random_floats(n * n, -1, 1);
   float *out = job_output_floats(n * n);
   for (size_t y = 0; y < n; y++) {
      for (size_t x = 0; x < n; x++)
         out[x * n + y] = in[y * n + x];
   }
   job_launch("transpose", GLOBAL(n, n), LOCAL(16, 16), "aai", in, out, n);
}

static const struct kernel kernels[] = {
   {"saxpy", saxpy, {1 << 14, 1 << 22, 1 << 26}, 1e-6},
   {"blend-float4", blend4, {1 << 14, 1 << 22, 1 << 26}, 1e-6},
   {"relu-grid-stride", leaky_relu, {1 << 14, 1 << 22, 1 << 26}},
   {"rgb-to-gray", rgb_to_gray, {1 << 14, 1 << 22, 1 << 26}},
   {"particle-structs", move_particles, {1 << 12, 1 << 19, 1 << 23}, 1e-6},
   {"gather", gather, {1 << 14, 1 << 21, 1 << 25}},
   {"transpose", transpose, {128, 1600, 8000}},
   {0},
};

KERNEL_FAMILY(streaming, kernels);
