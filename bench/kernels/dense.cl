kernel void gemm_naive(global const float *a, global const float *b, global float *c, int n)
{
   int column = get_global_id(0), row = get_global_id(1);
   float sum = 0.0f;
   for (int k = 0; k < n; k++)
      sum += a[row * n + k] * b[k * n + column];
   c[row * n + column] = sum;
}

kernel void gemm_tiled(global const float *a, global const float *b, global float *c, int n)
{
   local float a_tile[16][16], b_tile[16][16];
   int lx = get_local_id(0), ly = get_local_id(1);
   int column = get_global_id(0), row = get_global_id(1);
   float sum = 0.0f;
   for (int k0 = 0; k0 < n; k0 += 16) {
      a_tile[ly][lx] = a[row * n + k0 + lx];
      b_tile[ly][lx] = b[(k0 + ly) * n + column];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < 16; k++)
         sum += a_tile[ly][k] * b_tile[k][lx];
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   c[row * n + column] = sum;
}

/* A group computes 64 x 64 results, each work-item 4 x 4 of them in registers. */
kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void gemm_blocked(global const float *restrict a, global const float *restrict b,
                  global float *restrict c, int n)
{
   local float a_tile[64][17], b_tile[16][64];
   int lx = get_local_id(0), ly = get_local_id(1);
   int column0 = get_group_id(0) * 64, row0 = get_group_id(1) * 64;
   float sum[4][4] = {{0.0f}};
   for (int k0 = 0; k0 < n; k0 += 16) {
      for (int i = 0; i < 4; i++) {
         a_tile[ly + 16 * i][lx] = a[(row0 + ly + 16 * i) * n + k0 + lx];
         b_tile[ly][lx + 16 * i] = b[(k0 + ly) * n + column0 + lx + 16 * i];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < 16; k++) {
         float b_row[4];
#pragma unroll
         for (int j = 0; j < 4; j++)
            b_row[j] = b_tile[k][lx + 16 * j];
#pragma unroll
         for (int i = 0; i < 4; i++) {
            float a_value = a_tile[ly + 16 * i][k];
#pragma unroll
            for (int j = 0; j < 4; j++)
               sum[i][j] = mad(a_value, b_row[j], sum[i][j]);
         }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
         c[(row0 + ly + 16 * i) * n + column0 + lx + 16 * j] = sum[i][j];
   }
}

kernel void gemv(global const float *matrix, global const float *x, global float *y, int n)
{
   int row = get_global_id(0);
   float sum = 0.0f;
   for (int k = 0; k < n; k++)
      sum += matrix[row * n + k] * x[k];
   y[row] = sum;
}

/* The squared distance to the nearest centre. Each feature is an array over the points. */
kernel void nearest_centre(global const float *features, constant float *centres,
                           global float *nearest, int points, int dimensions, int centre_count)
{
   int point = get_global_id(0);
   float best = INFINITY;
   for (int centre = 0; centre < centre_count; centre++) {
      float distance = 0.0f;
      for (int d = 0; d < dimensions; d++) {
         float difference = features[d * points + point] - centres[centre * dimensions + d];
         distance += difference * difference;
      }
      best = fmin(best, distance);
   }
   nearest[point] = best;
}
