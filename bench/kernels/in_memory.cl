/* Loops as they are first ported from C: the running sums stay in global memory. */

/* A work-item for each column of the upper triangle. */
kernel void
covariance(global const float *data, global float *out, int n)
{
   int a = get_global_id(0);
   if (a >= n)
      return;
   for (int b = a; b < n; b++) {
      out[a * n + b] = 0;
      for (int row = 0; row < n; row++)
         out[a * n + b] += data[row * n + a] * data[row * n + b];
      out[b * n + a] = out[a * n + b];
   }
}

/* The products of each row with every other. */
kernel void
gram_matrix(global const float *rows, global float *out, int n)
{
   int x = get_global_id(0), y = get_global_id(1);
   if (x >= n || y >= n)
      return;
   out[y * n + x] = 0;
   for (int k = 0; k < n; k++)
      out[y * n + x] += rows[y * n + k] * rows[x * n + k];
}

/* Each work-item smooths its row, from the end to the start. */
kernel void
smooth_backwards(global const float *in, global float *out, int width)
{
   int first = get_global_id(0) * width;
   float state = 0;
   for (int i = 1; i <= width; i++) {
      state = 0.75f * state + 0.25f * in[first + width - i];
      out[first + width - i] = state;
   }
}
