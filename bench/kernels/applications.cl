/* Kernels in the style of whole applications, from fields that the other families leave out. */

/* A lattice Boltzmann step with nine velocities, on a torus. Each velocity is an array. */
constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

kernel void lattice_boltzmann(global const float *in, global float *out, int n, float omega)
{
   int x = get_global_id(0), y = get_global_id(1);
   float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
   for (int i = 0; i < 9; i++) {
      f[i] = in[(i * n + (y - step_y[i] + n) % n) * n + (x - step_x[i] + n) % n];
      density += f[i];
      ux += step_x[i] * f[i];
      uy += step_y[i] * f[i];
   }
   ux /= density;
   uy /= density;
   for (int i = 0; i < 9; i++) {
      float weight = i == 0 ? 4.0f / 9 : i < 5 ? 1.0f / 9 : 1.0f / 36;
      float along = 3.0f * (step_x[i] * ux + step_y[i] * uy);
      float rest = weight * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
      out[(i * n + y) * n + x] = f[i] + omega * (rest - f[i]);
   }
}

/* One round of Floyd and Warshall's shortest paths. */
kernel void relax_paths(global const uint *in, global uint *out, uint n, uint k)
{
   uint to = get_global_id(0), from = get_global_id(1);
   out[from * n + to] = min(in[from * n + to], in[from * n + k] + in[k * n + to]);
}

/* One level of a breadth-first search. */
kernel void expand_frontier(global const uint *first_edge, global const uint *targets,
                            global const uchar *frontier, global const uchar *visited,
                            global uchar *next)
{
   uint node = get_global_id(0);
   if (!frontier[node])
      return;
   for (uint edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
      if (!visited[targets[edge]])
         next[targets[edge]] = 1;
   }
}

/* The median of 3 x 3 pixels. */
kernel void median(global const uchar *in, global uchar *out, int n)
{
   int x = get_global_id(0), y = get_global_id(1);
   uchar window[9];
   for (int i = 0; i < 9; i++)
      window[i] = in[clamp(y + i / 3 - 1, 0, n - 1) * n + clamp(x + i % 3 - 1, 0, n - 1)];
   for (int i = 0; i < 5; i++) {
      for (int j = i + 1; j < 9; j++) {
         uchar low = min(window[i], window[j]);
         window[j] = max(window[i], window[j]);
         window[i] = low;
      }
   }
   out[y * n + x] = window[4];
}

/* Transforms each block of 8 x 8 values by rows, then by columns. */
kernel void block_transform(global const float *in, constant float *basis, global float *out, int n)
{
   local float block[8][8], rows[8][8];
   int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * n + get_global_id(0);
   block[y][x] = in[i];
   barrier(CLK_LOCAL_MEM_FENCE);
   float sum = 0.0f;
   for (int k = 0; k < 8; k++)
      sum += block[y][k] * basis[x * 8 + k];
   rows[y][x] = sum;
   barrier(CLK_LOCAL_MEM_FENCE);
   sum = 0.0f;
   for (int k = 0; k < 8; k++)
      sum += rows[k][x] * basis[y * 8 + k];
   out[i] = sum;
}

/* The edit distance from each word of 32 letters to one query. */
kernel void edit_distance(global const uchar *words, constant uchar *query, int length,
                          global uint *distances)
{
   global const uchar *word = words + get_global_id(0) * 32;
   int row[33];
   for (int j = 0; j <= length; j++)
      row[j] = j;
   for (int i = 1; i <= 32; i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= length; j++) {
         int best = min(min(row[j], row[j - 1]) + 1, diagonal + ((word[i - 1] ^ query[j - 1]) % 4 != 0));
         diagonal = row[j];
         row[j] = best;
      }
   }
   distances[get_global_id(0)] = row[length];
}

/* Blocks of a stream cipher's key, by twenty rounds of additions, rotations and xors. */
kernel void cipher_blocks(constant uint4 *key, global uint4 *stream)
{
   uint id = get_global_id(0);
   uint4 a = key[0], b = key[1], c = key[2], d = key[3] + (uint4)(id, 0, 0, 0);
   for (int round = 0; round < 20; round++) {
      a += b;
      d = rotate(d ^ a, (uint4)16);
      c += d;
      b = rotate(b ^ c, (uint4)12);
      a += b;
      d = rotate(d ^ a, (uint4)8);
      c += d;
      b = rotate(b ^ c, (uint4)7);
      b = b.yzwx;
      c = c.zwxy;
      d = d.wxyz;
   }
   stream[4 * id] = a;
   stream[4 * id + 1] = b;
   stream[4 * id + 2] = c;
   stream[4 * id + 3] = d;
}

/* A layer of a convolutional network: 3 x 3 weights for each pair of channels, and zero padding. */
kernel void convolution_layer(global const float *in, global const float *weights, global float *out,
                              int n, int channels)
{
   int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
   float sum = 0.0f;
   for (int channel = 0; channel < channels; channel++) {
      for (int dy = -1; dy <= 1; dy++) {
         for (int dx = -1; dx <= 1; dx++) {
            if (x + dx >= 0 && x + dx < n && y + dy >= 0 && y + dy < n)
               sum += in[(channel * n + y + dy) * n + x + dx] *
                      weights[(filter * channels + channel) * 9 + dy * 3 + dx + 4];
         }
      }
   }
   out[(filter * n + y) * n + x] = fmax(sum, 0.0f);
}

/* Soft forces between atoms and their listed neighbours, within a cut-off. */
kernel void neighbour_forces(global const float4 *atoms, global const uint *neighbours,
                             global float4 *forces, int count, int list_length)
{
   int i = get_global_id(0);
   float4 own = atoms[i];
   float3 force = 0.0f;
   for (int k = 0; k < list_length; k++) {
      float4 other = atoms[neighbours[k * count + i]];
      float3 offset = own.xyz - other.xyz;
      float square = dot(offset, offset);
      if (square < 1.0f)
         force += offset * (own.w * other.w * (1.0f - square) / (square + 0.1f));
   }
   forces[i] = (float4)(force, 0.0f);
}

/* Implicit diffusion along each row: Thomas's algorithm, forwards and then backwards. */
kernel void solve_rows(global const float *in, global float *factors, global float *out, int n,
                       float rate)
{
   int row = get_global_id(0) * n;
   float factor = 0.0f, value = 0.0f;
   for (int i = 0; i < n; i++) {
      float pivot = 1.0f / (1.0f + 2.0f * rate + rate * factor);
      factors[row + i] = factor = -rate * pivot;
      out[row + i] = value = (in[row + i] + rate * value) * pivot;
   }
   for (int i = n - 2; i >= 0; i--)
      out[row + i] = value = out[row + i] - factors[row + i] * value;
}
