/* One work-item for each row. */
kernel void spmv_csr(global const uint *row_start, global const uint *columns,
                     global const float *values, global const float *x, global float *y)
{
   uint row = get_global_id(0);
   float sum = 0.0f;
   for (uint k = row_start[row]; k < row_start[row + 1]; k++)
      sum += values[k] * x[columns[k]];
   y[row] = sum;
}

/* Sixteen work-items share a row. */
kernel void spmv_csr_vector(global const uint *row_start, global const uint *columns,
                            global const float *values, global const float *x, global float *y)
{
   local float partial[128];
   uint id = get_local_id(0), lane = id % 16, row = get_global_id(0) / 16;
   float sum = 0.0f;
   for (uint k = row_start[row] + lane; k < row_start[row + 1]; k += 16)
      sum += values[k] * x[columns[k]];
   partial[id] = sum;
   for (uint step = 8; step > 0; step >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lane < step)
         partial[id] += partial[id + step];
   }
   if (lane == 0)
      y[row] = partial[id];
}

/* Rows are padded to one length and stored by columns. */
kernel void spmv_ell(global const uint *columns, global const float *values,
                     global const float *x, global float *y, int rows, int width)
{
   int row = get_global_id(0);
   float sum = 0.0f;
   for (int k = 0; k < width; k++) {
      float value = values[k * rows + row];
      if (value != 0.0f)
         sum += value * x[columns[k * rows + row]];
   }
   y[row] = sum;
}
