kernel void mandelbrot(global uint *counts, float step, uint limit)
{
   int x = get_global_id(0), y = get_global_id(1);
   float2 c = (float2)(-2.0f + x * step, -1.5f + y * step), z = 0.0f;
   uint count = 0;
   for (; count < limit && dot(z, z) <= 4.0f; count++)
      z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
   counts[y * get_global_size(0) + x] = count;
}

kernel void collatz(global uint *lengths)
{
   ulong value = get_global_id(0) + 1;
   uint length = 0;
   while (value != 1) {
      if (value & 1)
         value = 3 * value + 1;
      else
         value /= 2;
      length++;
   }
   lengths[get_global_id(0)] = length;
}

kernel void binary_search(global const uint *sorted, uint count, global const uint *keys,
                          global uint *positions)
{
   uint key = keys[get_global_id(0)], low = 0, high = count;
   while (low < high) {
      uint middle = (low + high) / 2;
      if (sorted[middle] < key)
         low = middle + 1;
      else
         high = middle;
   }
   positions[get_global_id(0)] = low;
}

kernel void gcd(global const uint2 *pairs, global uint *divisors)
{
   uint2 pair = pairs[get_global_id(0)];
   while (pair.y != 0)
      pair = (uint2)(pair.y, pair.x % pair.y);
   divisors[get_global_id(0)] = pair.x;
}
