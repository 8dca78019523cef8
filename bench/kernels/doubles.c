#include "cases.h"

static void
syrk(unsigned n)
{
   const double *a = job_random_doubles(n * n, -1, 1);
   double *c = job_output_doubles(n * n);
   for (size_t row = 0; row < n; row++) {
      for (size_t k = 0; k < n; k++) {
         double factor = 1.5 * a[k * n + row];
         for (size_t column = 0; column <= row; column++)
            c[row * n + column] += factor * a[k * n + column];
      }
   }
   job_launch("syrk", GLOBAL(n, n), LOCAL(16, 16), "aaid", a, c, n, 1.5);
}

static void
lennard_jones(unsigned n)
{
   double *positions = job_random_doubles(n, -0.1, 0.1), *energies = job_output_doubles(n);
   for (size_t i = 0; i < n; i++)
      positions[i] += 1.1 * (double)i;
   for (size_t i = 0; i < n; i++) {
      for (size_t k = 0; k < i; k++) {
         double squared = (positions[k] - positions[i]) * (positions[k] - positions[i]);
         double inverse6 = 1 / (squared * squared * squared),
                energy = 4 * inverse6 * (inverse6 - 1);
         energies[i] += energy;
         energies[k] += energy;
      }
   }
   job_launch("lennard_jones", GLOBAL(n), LOCAL(64), "aai", positions, energies, n);
}

static void
log_normal(unsigned n)
{
   const double *uniforms = job_random_doubles(2 * n, 1e-6, 1);
   double *samples = job_output_doubles(n);
   for (size_t i = 0; i < n; i++)
      samples[i] = exp(0.5 * sqrt(-2 * log(uniforms[2 * i])) * cos(2 * M_PI * uniforms[2 * i + 1]));
   job_launch("log_normal", GLOBAL(n), ANY_LOCAL, "aad", uniforms, samples, 0.5);
}

static const struct kernel kernels[] = {
   {"double-syrk", syrk, {48, 320, 1536}, 1e-12},
   {"double-pairs", lennard_jones, {256, 3072, 32768}, 1e-11},
   {"double-math", log_normal, {1 << 11, 1 << 18, 1 << 24}, 1e-13},
   {0},
};

KERNEL_FAMILY(doubles, kernels);
