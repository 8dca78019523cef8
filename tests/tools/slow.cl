/* Kernels for check_cc.py. A comment with a finding's name marks each line that must have it. */

kernel void plain(global float *out, global const float *in)
{
   size_t i = get_global_id(0);
   out[i] = 2 * in[i];
}

float look_up(global const float *table, int index)
{
   return table[index]; /* gather */
}

kernel void permute(global float *out, global const float *in, global const int *order)
{
   size_t i = get_global_id(0);
   float own = in[i];
   float other = look_up(in, order[i]);
   float2 two = vload2(order[i + 1], in); /* gather */
   out[order[i + 2]] = own + other + two.x * two.y; /* scatter */
}

kernel void reverse(global float *out, global const float *in, local float *tile)
{
   size_t i = get_global_id(0);
   float own = in[i] * in[i + 1]; /* barrier */
   tile[get_local_id(0)] = in[i + 2];
   barrier(CLK_LOCAL_MEM_FENCE);
   out[i] = own + tile[get_local_size(0) - 1 - get_local_id(0)];
}

#define MIX(a, b) a = a * b + b.s123456789abcdef0

kernel void crowded(global float *out, global const float *in, int rounds)
{
   size_t i = get_global_id(0);
   float16 a = in[i], b = 2, c = 3, d = 4;
   a += (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
   for (int n = 0; n < rounds; n++) { MIX(b, a); MIX(c, b); MIX(d, c); MIX(a, d); } /* spill */
   out[i] = a.s0;
}

kernel void count(global int *bins, global const int *in)
{
   atomic_inc(&bins[in[get_global_id(0)]]); /* atomic */
}
