constant sampler_t nearest =
   CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear =
   CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void invert(read_only image2d_t in, write_only image2d_t out)
{
   int2 position = (int2)(get_global_id(0), get_global_id(1));
   write_imagef(out, position, 1.0f - read_imagef(in, position));
}

kernel void box_blur(read_only image2d_t in, write_only image2d_t out)
{
   int2 position = (int2)(get_global_id(0), get_global_id(1));
   float4 sum = 0.0f;
   for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++)
         sum += read_imagef(in, nearest, position + (int2)(dx, dy));
   }
   write_imagef(out, position, sum / 9.0f);
}

kernel void resize(read_only image2d_t in, write_only image2d_t out)
{
   int2 position = (int2)(get_global_id(0), get_global_id(1));
   float2 centre = (convert_float2(position) + 0.5f) / convert_float2(get_image_dim(out));
   write_imagef(out, position, read_imagef(in, linear, centre));
}

/* Grades colours through a 3D table. */
kernel void look_up(read_only image3d_t table, global const float4 *colours, global float4 *out)
{
   out[get_global_id(0)] = read_imagef(table, linear, colours[get_global_id(0)]);
}
