kernel void jacobi(global const float *in, global float *out, int n)
{
   int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
   if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
      out[i] = in[i];
   else
      out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

kernel void heat3d(global const float *in, global float *out, int n, float rate)
{
   int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
   int i = (z * n + y) * n + x;
   float centre = in[i], sum = 0.0f;
   sum += x > 0 ? in[i - 1] : centre;
   sum += x < n - 1 ? in[i + 1] : centre;
   sum += y > 0 ? in[i - n] : centre;
   sum += y < n - 1 ? in[i + n] : centre;
   sum += z > 0 ? in[i - n * n] : centre;
   sum += z < n - 1 ? in[i + n * n] : centre;
   out[i] = centre + rate * (sum - 6.0f * centre);
}

kernel void convolve(global const float *in, constant float *weights, global float *out, int n,
                     int radius)
{
   int x = get_global_id(0), y = get_global_id(1), k = 0;
   float sum = 0.0f;
   for (int dy = -radius; dy <= radius; dy++) {
      for (int dx = -radius; dx <= radius; dx++)
         sum += weights[k++] * in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
   }
   out[y * n + x] = sum;
}

#define RADIUS 2
#define TILE (16 + 2 * RADIUS)

/* The same filter, from a tile with a halo in local memory. */
kernel void convolve_tiled(global const float *in, constant float *weights, global float *out,
                           int n)
{
   local float tile[TILE][TILE];
   int lx = get_local_id(0), ly = get_local_id(1);
   int x0 = get_group_id(0) * 16 - RADIUS, y0 = get_group_id(1) * 16 - RADIUS;
   for (int y = ly; y < TILE; y += 16) {
      for (int x = lx; x < TILE; x += 16)
         tile[y][x] = in[clamp(y0 + y, 0, n - 1) * n + clamp(x0 + x, 0, n - 1)];
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   float sum = 0.0f;
   for (int dy = 0; dy <= 2 * RADIUS; dy++) {
      for (int dx = 0; dx <= 2 * RADIUS; dx++)
         sum += weights[dy * (2 * RADIUS + 1) + dx] * tile[ly + dy][lx + dx];
   }
   out[get_global_id(1) * n + get_global_id(0)] = sum;
}

/* The input has a border of one pixel. */
kernel void sobel(global const uchar *in, global uchar *out, int n)
{
   int x = get_global_id(0), y = get_global_id(1), pitch = n + 2;
   global const uchar *top = in + y * pitch + x, *middle = top + pitch, *bottom = middle + pitch;
   int gx = top[2] - top[0] + 2 * (middle[2] - middle[0]) + bottom[2] - bottom[0];
   int gy = bottom[0] - top[0] + 2 * (bottom[1] - top[1]) + bottom[2] - top[2];
   out[y * n + x] = convert_uchar_sat((abs(gx) + abs(gy)) / 4);
}
