kernel void saxpy(global const float *x, global const float *y, global float *out, float a, int n)
{
   int i = get_global_id(0);
   if (i < n)
      out[i] = a * x[i] + y[i];
}

kernel void blend4(global const float4 *a, global const float4 *b, global float4 *out, float t)
{
   size_t i = get_global_id(0);
   out[i] = mix(a[i], b[i], t);
}

/* A fixed grid that strides over the array. */
kernel void leaky_relu(global const float *in, global float *out, uint n)
{
   for (uint i = get_global_id(0); i < n; i += get_global_size(0))
      out[i] = in[i] > 0.0f ? in[i] : 0.125f * in[i];
}

kernel void rgb_to_gray(global const uchar *rgb, global uchar *gray)
{
   int i = get_global_id(0);
   gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

typedef struct {
   float x, y, z, vx, vy, vz;
} particle;

kernel void move_particles(global const particle *in, global particle *out, float dt)
{
   particle p = in[get_global_id(0)];
   p.vz -= 9.81f * dt;
   p.x += p.vx * dt;
   p.y += p.vy * dt;
   p.z += p.vz * dt;
   out[get_global_id(0)] = p;
}

kernel void gather(global const float *table, global const uint *index, global float *out)
{
   size_t i = get_global_id(0);
   out[i] = table[index[i]];
}

kernel void transpose(global const float *in, global float *out, int n)
{
   local float tile[16][17];
   int lx = get_local_id(0), ly = get_local_id(1);
   int x0 = get_group_id(0) * 16, y0 = get_group_id(1) * 16;
   tile[ly][lx] = in[(y0 + ly) * n + x0 + lx];
   barrier(CLK_LOCAL_MEM_FENCE);
   out[(x0 + ly) * n + y0 + lx] = tile[lx][ly];
}
