#include "job.h"

static void
fade_echo(unsigned n)
{
   const float *impulses = job_random_floats(n, -1, 1);
   float *energies = job_output_floats(n);
   for (size_t i = 0; i < n; i++)
      energies[i] = 1.5f * impulses[i];
   job_launch("fade_echo", GLOBAL(n), LOCAL(64), "aia", impulses, 400, energies);
}

static const struct kernel kernels[] = {
   {"fade-echo", fade_echo, {2048, 1 << 17, 1 << 22}, 1e-5},
   {0},
};

KERNEL_FAMILY(flushing, kernels, "-cl-denorms-are-zero");
