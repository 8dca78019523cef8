float2 multiply(float2 a, float2 b)
{
   return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* One radix-2 pass of Stockham's algorithm, which doubles the length of the finished runs. */
kernel void fft_pass(global const float2 *in, global float2 *out, uint run)
{
   uint i = get_global_id(0), k = i & (run - 1);
   float cosine, sine = sincos(-M_PI_F * k / run, &cosine);
   float2 even = in[i], odd = multiply(in[i + get_global_size(0)], (float2)(cosine, sine));
   out[2 * i - k] = even + odd;
   out[2 * i - k + run] = even - odd;
}

/* Each group transforms 256 points in local memory. */
kernel void fft_local(global const float2 *in, constant float2 *twiddles, global float2 *out)
{
   local float2 points[256];
   uint i = get_local_id(0), base = get_group_id(0) * 256;
   float2 even = in[base + i], odd = in[base + i + 128];
   for (uint run = 1; run < 256; run <<= 1) {
      uint k = i & (run - 1);
      odd = multiply(odd, twiddles[k * (128 / run)]);
      points[2 * i - k] = even + odd;
      points[2 * i - k + run] = even - odd;
      barrier(CLK_LOCAL_MEM_FENCE);
      even = points[i];
      odd = points[i + 128];
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   out[base + i] = even;
   out[base + i + 128] = odd;
}
