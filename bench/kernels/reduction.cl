float group_sum(float value, local float *scratch)
{
   uint id = get_local_id(0);
   scratch[id] = value;
   barrier(CLK_LOCAL_MEM_FENCE);
   for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
      if (id < step)
         scratch[id] += scratch[id + step];
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   return scratch[0];
}

kernel void sum_tree(global const float *in, global float *sums, local float *scratch)
{
   float sum = group_sum(in[get_global_id(0)], scratch);
   if (get_local_id(0) == 0)
      sums[get_group_id(0)] = sum;
}

kernel void dot_product(global const float *a, global const float *b, global float *sums,
                        local float *scratch, uint n)
{
   float sum = 0.0f;
   for (uint i = get_global_id(0); i < n; i += get_global_size(0))
      sum += a[i] * b[i];
   sum = group_sum(sum, scratch);
   if (get_local_id(0) == 0)
      sums[get_group_id(0)] = sum;
}

/* One group for each row. */
kernel void softmax(global const float *in, global float *out, local float *scratch, int width)
{
   int id = get_local_id(0), size = get_local_size(0);
   in += get_group_id(0) * width;
   out += get_group_id(0) * width;

   float largest = -INFINITY;
   for (int i = id; i < width; i += size)
      largest = fmax(largest, in[i]);
   scratch[id] = largest;
   barrier(CLK_LOCAL_MEM_FENCE);
   for (int step = size / 2; step > 0; step >>= 1) {
      if (id < step)
         scratch[id] = fmax(scratch[id], scratch[id + step]);
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   largest = scratch[0];
   barrier(CLK_LOCAL_MEM_FENCE);

   float sum = 0.0f;
   for (int i = id; i < width; i += size)
      sum += out[i] = exp(in[i] - largest);
   float scale = width / group_sum(sum, scratch);
   for (int i = id; i < width; i += size)
      out[i] *= scale;
}

/* Hillis and Steele's inclusive scan of each group's values. */
kernel void scan_segments(global const uint *in, global uint *out)
{
   local uint values[256];
   uint id = get_local_id(0);
   values[id] = in[get_global_id(0)];
   for (uint step = 1; step < 256; step <<= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint earlier = id >= step ? values[id - step] : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      values[id] += earlier;
   }
   out[get_global_id(0)] = values[id];
}

/* Blelloch's exclusive scan of each block of 512 values. */
kernel void scan_blocks(global const uint *in, global uint *out, global uint *totals, uint n)
{
   local uint tree[512];
   uint id = get_local_id(0), first = get_group_id(0) * 512 + id, second = first + 256;
   tree[id] = first < n ? in[first] : 0;
   tree[id + 256] = second < n ? in[second] : 0;

   uint stride = 1;
   for (uint active = 256; active > 0; active >>= 1, stride <<= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < active)
         tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
   }
   if (id == 0) {
      totals[get_group_id(0)] = tree[511];
      tree[511] = 0;
   }
   for (uint active = 1; active <= 256; active <<= 1) {
      stride >>= 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < active) {
         uint left = stride * (2 * id + 1) - 1, right = left + stride, carried = tree[left];
         tree[left] = tree[right];
         tree[right] += carried;
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   if (first < n)
      out[first] = tree[id];
   if (second < n)
      out[second] = tree[id + 256];
}

kernel void add_block_offsets(global uint *values, global const uint *offsets)
{
   values[get_global_id(0)] += offsets[get_global_id(0) / 512];
}
