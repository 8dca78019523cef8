/* C11 atomics, of 32 and 64 bits and of floats. */
#define RELAXED memory_order_relaxed, memory_scope_device

#if defined(__opencl_c_atomic_order_seq_cst) && defined(__opencl_c_atomic_scope_device)
/* With the default order and scope. */
kernel void count_sequentially(global const uint *bins, global atomic_uint *counts)
{
   atomic_fetch_add(&counts[bins[get_global_id(0)]], 1);
}

/* The group that ends last adds up the others' sums. */
kernel void sum_in_one_pass(global const uint *data, global uint *sums, global atomic_uint *done,
                            global uint *total)
{
   local atomic_uint sum;
   if (get_local_id(0) == 0)
      atomic_init(&sum, 0);
   barrier(CLK_LOCAL_MEM_FENCE);
   atomic_fetch_add_explicit(&sum, data[get_global_id(0)], memory_order_relaxed,
                             memory_scope_work_group);
   barrier(CLK_LOCAL_MEM_FENCE);
   if (get_local_id(0) != 0)
      return;
   sums[get_group_id(0)] = atomic_load_explicit(&sum, memory_order_relaxed, memory_scope_work_group);
   if (atomic_fetch_add_explicit(done, 1, memory_order_acq_rel, memory_scope_device) ==
       get_num_groups(0) - 1) {
      uint all = 0;
      for (uint i = 0; i < get_num_groups(0); i++)
         all += sums[i];
      *total = all;
   }
}
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void scatter_longs(global const uint *cells, global const uint *amounts, global ulong *totals)
{
   atom_add(&totals[cells[get_global_id(0)]], amounts[get_global_id(0)]);
}
#endif

#ifdef __opencl_c_ext_fp32_global_atomic_add
kernel void scatter_floats(global const uint *cells, global const float *amounts,
                           global atomic_float *totals)
{
   atomic_fetch_add_explicit(&totals[cells[get_global_id(0)]], amounts[get_global_id(0)], RELAXED);
}

kernel void sum_floats(global const uint *data, global atomic_float *total)
{
   atomic_fetch_add_explicit(total, data[get_global_id(0)] == 0 ? 1.0f : 0.0f, RELAXED);
}
#endif

#ifdef __opencl_c_ext_fp32_global_atomic_min_max
kernel void scatter_maxima(global const uint *cells, global const float *values,
                           global atomic_float *maxima)
{
   atomic_fetch_max_explicit(&maxima[cells[get_global_id(0)]], values[get_global_id(0)], RELAXED);
}
#endif
