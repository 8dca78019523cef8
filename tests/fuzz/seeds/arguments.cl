/* Every kind of argument and of input. */
const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
constant int table[] = {3, 1, 4, 1};

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
k(global float4 *restrict out, int n, constant int *in, local int *shared, read_only image2d_t from,
  write_only image2d_t to, sampler_t sampler, float4 bias)
{
   *shared = table[*in & 3] + get_image_channel_order(from) + get_work_dim();
   for (int i = 0; i < n; i++)
      out[get_global_id(0)] += read_imagef(from, sampler, (int2)(i, *shared)) + bias;
   write_imagef(to, (int2)(0), read_imagef(from, nearest, (int2)(0)));
   if (n < 0)
      printf("%d\n", n);
}
