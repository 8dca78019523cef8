#include "cases.h"

#define CHANNELS 4

/* Adds a linearly filtered texel of a square or a cube to the sum, one axis at a time. */
static void
add_sample(const float *texels, unsigned side, unsigned axes, const float *position, float weight,
           float sum[CHANNELS])
{
   if (axes-- == 0) {
      for (size_t c = 0; c < CHANNELS; c++)
         sum[c] += weight * texels[c];
      return;
   }
   size_t stride = CHANNELS * (axes > 0 ? side : 1) * (axes > 1 ? side : 1);
   float u = position[axes] * (float)side - 0.5f;
   long low = (long)(u + 1) - 1;
   float share = u - (float)low;
   add_sample(&texels[clamp_index(low, side) * stride], side, axes, position, weight * (1 - share),
              sum);
   add_sample(&texels[clamp_index(low + 1, side) * stride], side, axes, position, weight * share,
              sum);
}

static void
invert(unsigned n)
{
   const cl_uchar *in = job_random_bytes(CHANNELS * n * n);
   cl_uchar *out = job_output_bytes(CHANNELS * n * n);
   job_as_image(in, CL_RGBA, CL_UNORM_INT8, n, n, 1);
   job_as_image(out, CL_RGBA, CL_UNORM_INT8, n, n, 1);
   for (size_t i = 0; i < CHANNELS * n * n; i++)
      out[i] = 255 - in[i];
   job_launch("invert", GLOBAL(n, n), ANY_LOCAL, "aa", in, out);
}

static void
box_blur(unsigned n)
{
   const float *in = job_random_floats(CHANNELS * n * n, 0, 1);
   float *out = job_output_floats(CHANNELS * n * n);
   job_as_image(in, CL_RGBA, CL_FLOAT, n, n, 1);
   job_as_image(out, CL_RGBA, CL_FLOAT, n, n, 1);
   for (long y = 0; y < n; y++) {
      for (long x = 0; x < n; x++) {
         for (long tap = 0; tap < 9; tap++) {
            size_t texel = clamp_index(y + tap / 3 - 1, n) * n + clamp_index(x + tap % 3 - 1, n);
            for (size_t c = 0; c < CHANNELS; c++)
               out[CHANNELS * (y * n + x) + c] += in[CHANNELS * texel + c] / 9;
         }
      }
   }
   job_launch("box_blur", GLOBAL(n, n), LOCAL(16, 16), "aa", in, out);
}

static void
resize(unsigned n)
{
   const unsigned side = n * 5 / 8;
   cl_uchar *in = job_random_bytes(CHANNELS * side * side),
            *out = job_output_bytes(CHANNELS * n * n);
   job_as_image(in, CL_RGBA, CL_UNORM_INT8, side, side, 1);
   job_as_image(out, CL_RGBA, CL_UNORM_INT8, n, n, 1);
   float *texels = bench_alloc(CHANNELS * side * side * sizeof(float));
   for (size_t i = 0; i < CHANNELS * side * side; i++)
      texels[i] = in[i];
   for (unsigned y = 0; y < n; y++) {
      for (unsigned x = 0; x < n; x++) {
         float centre[2] = {((float)x + 0.5f) / (float)n, ((float)y + 0.5f) / (float)n};
         float sum[CHANNELS] = {0};
         add_sample(texels, side, 2, centre, 1, sum);
         for (size_t c = 0; c < CHANNELS; c++)
            out[CHANNELS * (y * n + x) + c] = (cl_uchar)lrintf(sum[c]);
      }
   }
   job_launch("resize", GLOBAL(n, n), LOCAL(16, 16), "aa", in, out);
}

static void
look_up(unsigned n)
{
   const unsigned side = 32;
   const float *table = job_random_floats(CHANNELS * side * side * side, 0, 1);
   const float *colours = job_random_floats(CHANNELS * n, 0, 1);
   float *out = job_output_floats(CHANNELS * n);
   job_as_image(table, CL_RGBA, CL_FLOAT, side, side, side);
   for (size_t i = 0; i < CHANNELS * n; i += CHANNELS)
      add_sample(table, side, 3, &colours[i], 1, &out[i]);
   job_launch("look_up", GLOBAL(n), LOCAL(128), "aaa", table, colours, out);
}

/* Texture units filter with weights of eight bits. */
static const struct kernel kernels[] = {
   {"image-invert", invert, {96, 1024, 8192}},
   {"image-blur", box_blur, {64, 512, 4096}, 1e-5},
   {"image-resize", resize, {64, 768, 4096}, 3},
   {"image-table-3d", look_up, {1 << 12, 1 << 18, 1 << 23}, 2e-2},
   {0},
};

KERNEL_FAMILY(image, kernels);
