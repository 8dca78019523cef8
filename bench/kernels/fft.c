#include <complex.h>

#include "cases.h"

#define LOCAL_LENGTH 256

static void
fill_twiddles(float complex *twiddles, size_t length)
{
   for (size_t k = 0; k < length / 2; k++)
      twiddles[k] = (float complex)cexp(-2 * M_PI * I * (double)k / (double)length);
}

static void
transform(const float complex *in, float complex *out, size_t length, size_t stride,
          const float complex *twiddles)
{
   if (length == 1) {
      *out = *in;
      return;
   }
   size_t half = length / 2;
   transform(in, out, half, 2 * stride, twiddles);
   transform(in + stride, out + half, half, 2 * stride, twiddles);
   for (size_t k = 0; k < half; k++) {
      float complex odd = out[half + k] * twiddles[k * stride];
      out[half + k] = out[k] - odd;
      out[k] += odd;
   }
}

/* Scaled so that the spectrum's values are near 1. */
static const float complex *
random_signal(size_t n, size_t length)
{
   float amplitude = 1 / sqrtf((float)length);
   return (const float complex *)job_random_floats(2 * n, -amplitude, amplitude);
}

static void
fft_passes(unsigned n)
{
   const float complex *in = random_signal(n, n);
   float complex *out = (float complex *)job_output_floats(2 * n);
   float complex *twiddles = bench_alloc(n / 2 * sizeof(*twiddles));
   fill_twiddles(twiddles, n);
   transform(in, out, n, 1, twiddles);

   const float complex *targets[2] = {out, job_temporary(n * sizeof(*out))};
   for (unsigned run = 1, passes_left = __builtin_ctz(n); passes_left--; run *= 2) {
      job_launch("fft_pass", GLOBAL(n / 2), LOCAL(128), "aai", in, targets[passes_left % 2], run);
      in = targets[passes_left % 2];
   }
}

static void
fft_local(unsigned n)
{
   const float complex *in = random_signal(n, LOCAL_LENGTH);
   float complex *out = (float complex *)job_output_floats(2 * n);
   float complex *twiddles = job_input(LOCAL_LENGTH / 2 * sizeof(*twiddles));
   fill_twiddles(twiddles, LOCAL_LENGTH);
   for (size_t start = 0; start < n; start += LOCAL_LENGTH)
      transform(&in[start], &out[start], LOCAL_LENGTH, 1, twiddles);
   job_launch("fft_local", GLOBAL(n / 2), LOCAL(LOCAL_LENGTH / 2), "aaa", in, twiddles, out);
}

static const struct kernel kernels[] = {
   {"fft-passes", fft_passes, {1 << 11, 1 << 17, 1 << 23}, 2e-5},
   {"fft-local", fft_local, {1 << 12, 1 << 19, 1 << 24}, 1e-5},
   {0},
};

KERNEL_FAMILY(fft, kernels);
