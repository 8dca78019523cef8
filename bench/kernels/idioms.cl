/* Common ways to write a loop or a choice, each of which hides something from a compiler. */

/* Each work-item starts elsewhere, yet all do the same number of rounds. */
kernel void
normalize_rows(global const float *in, global float *out, int width)
{
   local float sums[256];
   int id = get_local_id(0);
   size_t row = get_group_id(0) * width;
   float sum = 0;
   for (int i = id; i < width; i += 256)
      sum += in[row + i] * in[row + i];
   sums[id] = sum;
   for (int reach = 128; reach; reach /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < reach)
         sums[id] += sums[id + reach];
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   float scale = rsqrt(sums[0] / width);
   for (int i = id; i < width; i += 256)
      out[row + i] = in[row + i] * scale;
}

kernel void
hash_runs(global uint *hashes, int length)
{
   int start = get_global_id(0) * length;
   uint hash = 0;
   for (int i = start; i < start + length; i++)
      hash = rotate(hash, 7u) + (i ^ i >> 3);
   hashes[get_global_id(0)] = hash;
}

kernel void
nearest_descriptor(global const uchar *queries, global const uchar *known, int count,
                   global uint *distances)
{
   uchar query[32];
   for (int j = 0; j < 32; j++)
      query[j] = queries[32 * get_global_id(0) + j];
   int least = INT_MAX;
   for (int i = 0; i < count; i++) {
      int distance = 0;
      for (int j = 0; j < 32; j++) {
         int a = query[j], b = known[32 * i + j];
         distance += a > b ? a - b : b - a;
      }
      least = min(least, distance);
   }
   distances[get_global_id(0)] = least;
}

/* Gaussian elimination without pivots. The arrays fit registers once every loop is unrolled. */
kernel void
solve_small(global const float *systems, global float *solutions)
{
   float m[6][7];
   for (int i = 0; i < 6; i++) {
      for (int j = 0; j < 7; j++)
         m[i][j] = systems[42 * get_global_id(0) + 7 * i + j];
   }
   for (int k = 0; k < 6; k++) {
      for (int i = k + 1; i < 6; i++) {
         float factor = m[i][k] / m[k][k];
         for (int j = k + 1; j < 7; j++)
            m[i][j] -= factor * m[k][j];
      }
   }
   for (int i = 5; i >= 0; i--) {
      for (int j = i + 1; j < 6; j++)
         m[i][6] -= m[i][j] * m[j][6];
      solutions[6 * get_global_id(0) + i] = m[i][6] /= m[i][i];
   }
}

/* The inner loop's length follows the outer counter. */
kernel void
sum_powers(global const uint *bases, int count, global uint *sums)
{
   uint sum = 0;
   for (int i = 0; i < count; i++) {
      uint power = 1, base = bases[get_global_id(0)] + i;
      for (int j = 0; j < i + 1; j++)
         power *= base;
      sum += power;
   }
   sums[get_global_id(0)] = sum;
}

/* Each row of the range has a list of its own length. */
kernel void
sum_listed_rows(global const float4 *table, global const uint *rows, global const uint *starts,
                global float4 *sums)
{
   int x = get_global_id(0), list = get_global_id(1);
   float4 sum = 0;
   for (uint i = starts[list]; i < starts[list + 1]; i++)
      sum += table[16 * rows[i] + x];
   sums[16 * list + x] = sum;
}

/* Four complex samples in each vector. */
kernel void
filter_complex(global const float *samples, constant float2 *taps, int count, global float8 *out)
{
   size_t i = get_global_id(0);
   float8 sum = 0;
   for (int t = 0; t < count; t++) {
      float8 x = vload8(i, samples + 2 * t);
      sum += taps[t].x * x + taps[t].y * x.s10325476 * (float8)(-1, 1, -1, 1, -1, 1, -1, 1);
   }
   out[i] = sum;
}

struct view {
   long sizes[2], strides[2];
};

/* Array libraries describe each array in a struct. */
kernel void
add_views(global const float *a, struct view of_a, global const float *b, struct view of_b,
          global float *out, struct view of_out)
{
   int x = get_global_id(0), y = get_global_id(1);
   if (x < of_out.sizes[0] && y < of_out.sizes[1])
      out[x * of_out.strides[0] + y * of_out.strides[1]] =
         a[x * of_a.strides[0] + y * of_a.strides[1]] + b[x * of_b.strides[0] + y * of_b.strides[1]];
}

/* Each round drops both extremes of a shorter window, so it is a long sequence of short loops. */
kernel void
select_median(global const uchar *in, global uchar *out)
{
   size_t i = get_global_id(0);
   uchar kept[14];
   for (int k = 1; k < 14; k++)
      kept[k] = in[i + k - 1];
   for (int last = 13; last > 1; last--) {
      kept[0] = in[i + 26 - last];
      for (int k = 1; k <= last; k++) {
         uchar least = min(kept[0], kept[k]);
         kept[k] = max(kept[0], kept[k]);
         kept[0] = least;
      }
      for (int k = 1; k < last; k++) {
         uchar most = max(kept[k], kept[last]);
         kept[k] = min(kept[k], kept[last]);
         kept[last] = most;
      }
   }
   out[i] = kept[1];
}
