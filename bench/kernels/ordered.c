#include "cases.h"

#define GROUP 256
#define CELLS 4096

static void
require_orders(void)
{
   bench_require_c_feature("__opencl_c_atomic_order_seq_cst");
   bench_require_c_feature("__opencl_c_atomic_scope_device");
}

static void
count_sequentially(unsigned n)
{
   require_orders();
   const cl_uint *bins = job_random_uints(n, CELLS);
   cl_uint *counts = job_output_uints(CELLS);
   for (size_t i = 0; i < n; i++)
      counts[bins[i]]++;
   job_clear(counts);
   job_launch("count_sequentially", GLOBAL(n), LOCAL(GROUP), "aa", bins, counts);
}

static void
sum_in_one_pass(unsigned n)
{
   require_orders();
   const cl_uint *data = job_random_uints(n, 0);
   cl_uint *total = job_output_uints(1), *done = job_output_uints(1);
   for (size_t i = 0; i < n; i++)
      *total += data[i];
   *done = n / GROUP;
   job_clear(done);
   job_launch("sum_in_one_pass", GLOBAL(n), LOCAL(GROUP), "aaaa", data,
              job_temporary(n / GROUP * sizeof(cl_uint)), done, total);
}

static void
scatter_longs(unsigned n)
{
   bench_require_extension("cl_khr_int64_base_atomics");
   const cl_uint *cells = job_random_uints(n, n / 8), *amounts = job_random_uints(n, 0);
   cl_uint *halves = job_output_uints(n / 4);
   for (size_t i = 0; i < n; i++) {
      cl_uint *total = &halves[2 * (size_t)cells[i]];
      total[1] += __builtin_add_overflow(total[0], amounts[i], &total[0]);
   }
   job_clear(halves);
   job_launch("scatter_longs", GLOBAL(n), LOCAL(GROUP), "aaa", cells, amounts, halves);
}

static void
scatter(unsigned n, unsigned cell_count, bool adds)
{
   require_orders();
   bench_require_c_feature(adds ? "__opencl_c_ext_fp32_global_atomic_add"
                                : "__opencl_c_ext_fp32_global_atomic_min_max");
   const cl_uint *cells = job_random_uints(n, cell_count);
   const float *values = job_random_floats(n, 0, 1);
   float *results = job_output_floats(cell_count);
   for (size_t i = 0; i < n; i++)
      results[cells[i]] =
         adds ? results[cells[i]] + values[i] : fmaxf(results[cells[i]], values[i]);
   job_clear(results);
   job_launch(adds ? "scatter_floats" : "scatter_maxima", GLOBAL(n), LOCAL(GROUP), "aaa", cells,
              values, results);
}

static void
scatter_floats(unsigned n)
{
   scatter(n, n / 8, true);
}

static void
scatter_maxima(unsigned n)
{
   scatter(n, CELLS, false);
}

/* The terms are whole numbers, so that their order does not matter. */
static void
sum_floats(unsigned n)
{
   require_orders();
   bench_require_c_feature("__opencl_c_ext_fp32_global_atomic_add");
   const cl_uint *data = job_random_uints(n, 4);
   float *total = job_output_floats(1);
   for (size_t i = 0; i < n; i++)
      *total += data[i] == 0 ? 1.0f : 0.0f;
   job_clear(total);
   job_launch("sum_floats", GLOBAL(n), LOCAL(GROUP), "aa", data, total);
}

static const struct kernel kernels[] = {
   {"atomic-sequential", count_sequentially, {1 << 13, 1 << 19, 1 << 24}},
   {"atomic-last-group", sum_in_one_pass, {1 << 15, 1 << 21, 1 << 25}},
   {"atomic-long", scatter_longs, {1 << 13, 1 << 19, 1 << 24}},
   {"atomic-float-scatter", scatter_floats, {1 << 13, 1 << 19, 1 << 24}, 1e-5},
   {"atomic-float-max", scatter_maxima, {1 << 13, 1 << 19, 1 << 24}},
   {"atomic-float-sum", sum_floats, {1 << 13, 1 << 18, 1 << 22}},
   {0},
};

KERNEL_FAMILY(ordered, kernels, "-cl-std=CL3.0");
