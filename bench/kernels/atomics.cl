/* Each group counts in local memory, then adds its counts to the total. */
kernel void histogram_local(global const uchar *data, global uint *histogram, uint n)
{
   local uint counts[256];
   counts[get_local_id(0)] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);
   for (uint i = get_global_id(0); i < n; i += get_global_size(0))
      atomic_inc(&counts[data[i]]);
   barrier(CLK_LOCAL_MEM_FENCE);
   atomic_add(&histogram[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void histogram_global(global const uint *bins, global uint *histogram)
{
   atomic_inc(&histogram[bins[get_global_id(0)]]);
}

kernel void scatter_add(global const uint *cells, global const float *amounts,
                        volatile global uint *totals)
{
   size_t i = get_global_id(0);
   volatile global uint *total = &totals[cells[i]];
   uint expected, seen = *total;
   do {
      expected = seen;
      seen = atomic_cmpxchg(total, expected, as_uint(as_float(expected) + amounts[i]));
   } while (seen != expected);
}
