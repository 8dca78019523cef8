#include "cases.h"

/* Columns lie in a band after the diagonal, as in a mesh with a fair ordering. */
#define BAND 2048

static cl_uint
random_column(unsigned row, unsigned n)
{
   return (row + bench_random() % BAND) % n;
}

static void
describe_csr(const char *kernel, unsigned n, unsigned mean_length, unsigned items_per_row)
{
   cl_uint *row_start = job_input((n + 1) * sizeof(cl_uint));
   for (unsigned row = 0; row < n; row++)
      row_start[row + 1] = row_start[row] + 1 + bench_random() % (2 * mean_length - 1);
   cl_uint *columns = job_input(row_start[n] * sizeof(cl_uint));
   const float *values = job_random_floats(row_start[n], -1, 1), *x = job_random_floats(n, -1, 1);
   float *y = job_output_floats(n);
   for (unsigned row = 0; row < n; row++) {
      for (unsigned k = row_start[row]; k < row_start[row + 1]; k++) {
         columns[k] = random_column(row, n);
         y[row] += values[k] * x[columns[k]];
      }
   }
   job_launch(kernel, GLOBAL(n * items_per_row), LOCAL(128), "aaaaa", row_start, columns, values, x,
              y);
}

static void
spmv_csr(unsigned n)
{
   describe_csr("spmv_csr", n, 16, 1);
}

static void
spmv_csr_vector(unsigned n)
{
   describe_csr("spmv_csr_vector", n, 64, 16);
}

static void
spmv_ell(unsigned n)
{
   const unsigned width = 16;
   cl_uint *columns = job_input(n * width * sizeof(cl_uint));
   float *values = job_random_floats(n * width, -1, 1), *y = job_output_floats(n);
   const float *x = job_random_floats(n, -1, 1);
   for (unsigned row = 0; row < n; row++) {
      unsigned length = width - bench_random() % 4;
      for (unsigned k = 0, i = row; k < width; k++, i += n) {
         columns[i] = random_column(row, n);
         values[i] = k < length ? values[i] : 0;
         y[row] += values[i] * x[columns[i]];
      }
   }
   job_launch("spmv_ell", GLOBAL(n), LOCAL(128), "aaaaii", columns, values, x, y, n, width);
}

static const struct kernel kernels[] = {
   {"spmv-csr", spmv_csr, {1024, 128000, 2048000}, 1e-5},
   {"spmv-csr-vector", spmv_csr_vector, {256, 32000, 512000}, 1e-4},
   {"spmv-ell", spmv_ell, {1024, 128000, 2048000}, 1e-5},
   {0},
};

KERNEL_FAMILY(sparse, kernels);
