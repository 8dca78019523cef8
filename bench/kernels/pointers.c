#include <string.h>

#include "cases.h"

static char options[] = "-cl-std=CL3.0";

/* Some drivers list neither feature, and yet have both in OpenCL C 2.0. */
static void
require_features(void)
{
   if (bench_has_c_feature("__opencl_c_generic_address_space") &&
       bench_has_c_feature("__opencl_c_program_scope_global_variables"))
      return;
   memcpy(options, "-cl-std=CL2.0", sizeof(options));
   const char *source = "int n; kernel void k(global int *p) { int *q = *p ? p : &n; *q = 1; }";
   cl_program probe = CL_NEW(clCreateProgramWithSource, bench_context(), 1, &source, NULL);
   cl_int error = clBuildProgram(probe, 0, NULL, options, NULL, NULL);
   CL(clReleaseProgram, probe);
   if (error != CL_SUCCESS)
      bench_stop(BENCH_SKIPPED, "no generic pointers or program-scope variables");
}

static void
generic_product(unsigned n)
{
   require_features();
   size_t count = (size_t)n * n;
   const float *a = job_random_floats(count, 0, 1), *b = job_random_floats(count, 0, 1);
   float *c = job_output_floats(count);
   for (size_t cell = 0; cell < count; cell++) {
      for (size_t x = 0, row = cell / n * n, k = cell % n; x < n; x++)
         c[row + x] += a[cell] * b[k * n + x];
   }
   job_launch("generic_product", GLOBAL(n, n), LOCAL(16, 16), "aaai", a, b, c, n);
}

static void
generic_halo(unsigned n)
{
   require_features();
   const float *in = job_random_floats(n + 8, 0, 1);
   float *out = job_output_floats(n);
   for (size_t i = 0; i < 8 * (size_t)n; i++)
      out[i / 8] += in[i / 8 + i % 8];
   job_launch("generic_halo", GLOBAL(n), LOCAL(256), "aa", in, out);
}

static void
variable_table(unsigned n)
{
   require_features();
   const cl_uint *words = job_random_uints(n, 0);
   cl_uint *out = job_output_uints(n);
   for (size_t i = 0; i < n; i++) {
      out[i] = words[i];
      for (unsigned bit = 0; bit < 16 * 8; bit++)
         out[i] = out[i] >> 1 ^ (-(out[i] & 1) & 0xedb88320);
   }
   job_launch("fill_crc_table", GLOBAL(256), ANY_LOCAL, "");
   job_launch("crc_of_words", GLOBAL(n), LOCAL(256), "aa", words, out);
}

static const struct kernel kernels[] = {
   {"generic-product", generic_product, {64, 512, 2048}, 1e-4},
   {"generic-halo", generic_halo, {1 << 15, 1 << 21, 1 << 26}, 1e-5},
   {"variable-table", variable_table, {1 << 13, 1 << 19, 1 << 24}},
   {0},
};

KERNEL_FAMILY(pointers, kernels, options);
