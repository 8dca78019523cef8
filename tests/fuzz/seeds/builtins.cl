/* The instructions that become stubs. */
kernel void
k(global float *out, local float *shared, global atomic_int *count)
{
   float4 v = fma(vload4(0, out), 2, native_sin(out[1]));
   vstore4(normalize(v), 0, out);
   prefetch(out, 1);
   async_work_group_copy(shared, out, get_enqueued_local_size(0), 0);
   barrier(CLK_LOCAL_MEM_FENCE);
   mem_fence(CLK_GLOBAL_MEM_FENCE);
   *out = work_group_reduce_add(mad_sat(atomic_fetch_add(count, 1), 2, 3)) + half_exp(*out);
}
