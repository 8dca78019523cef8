#define BLOCK 512

uint pair_start(uint pair, uint stride)
{
   return 2 * pair - (pair & (stride - 1));
}

/* Builds the bitonic runs from first_run to last_run long, as far as strides stay in a block. */
kernel void bitonic_local(global const uint *in, global uint *out, uint first_run, uint last_run)
{
   local uint keys[BLOCK];
   uint id = get_local_id(0), base = get_group_id(0) * BLOCK;
   keys[id] = in[base + id];
   keys[id + BLOCK / 2] = in[base + id + BLOCK / 2];
   for (uint run = first_run; run <= last_run; run <<= 1) {
      for (uint stride = min(run, (uint)BLOCK) / 2; stride > 0; stride >>= 1) {
         barrier(CLK_LOCAL_MEM_FENCE);
         uint i = pair_start(id, stride), a = keys[i], b = keys[i + stride];
         if ((a > b) == (((base + i) & run) == 0)) {
            keys[i] = b;
            keys[i + stride] = a;
         }
      }
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   out[base + id] = keys[id];
   out[base + id + BLOCK / 2] = keys[id + BLOCK / 2];
}

kernel void bitonic_global(global uint *keys, uint run, uint stride)
{
   uint i = pair_start(get_global_id(0), stride), a = keys[i], b = keys[i + stride];
   bool ascending = (i & run) == 0;
   keys[i] = ascending ? min(a, b) : max(a, b);
   keys[i + stride] = ascending ? max(a, b) : min(a, b);
}

/* Each work-item sorts sixteen keys in a private array. */
kernel void insertion_sort(global const uint *in, global uint *out)
{
   uint keys[16];
   size_t base = get_global_id(0) * 16;
   for (int i = 0; i < 16; i++) {
      uint key = in[base + i];
      int slot = i;
      for (; slot > 0 && keys[slot - 1] > key; slot--)
         keys[slot] = keys[slot - 1];
      keys[slot] = key;
   }
   for (int i = 0; i < 16; i++)
      out[base + i] = keys[i];
}
