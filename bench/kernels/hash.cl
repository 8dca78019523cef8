uint rotate_right(uint x, uint n)
{
   return rotate(x, 32 - n);
}

/* One SHA-256 compression for each 64-byte block. The constants are the initial state and then
 * the 64 round constants. */
kernel void sha256(global const uint *blocks, constant uint *constants, global uint *digests)
{
   size_t id = get_global_id(0);
   uint w[16];
   for (int i = 0; i < 16; i++)
      w[i] = blocks[id * 16 + i];
   uint8 initial = vload8(0, constants);
   uint a = initial.s0, b = initial.s1, c = initial.s2, d = initial.s3;
   uint e = initial.s4, f = initial.s5, g = initial.s6, h = initial.s7;
#pragma unroll
   for (int i = 0; i < 64; i++) {
      if (i >= 16) {
         uint early = w[(i + 1) & 15], late = w[(i + 14) & 15];
         w[i & 15] += (rotate_right(early, 7) ^ rotate_right(early, 18) ^ (early >> 3)) +
                      (rotate_right(late, 17) ^ rotate_right(late, 19) ^ (late >> 10)) +
                      w[(i + 9) & 15];
      }
      uint t1 = h + (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                bitselect(g, f, e) + constants[8 + i] + w[i & 15];
      uint t2 = (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                bitselect(a, b, a ^ c);
      h = g;
      g = f;
      f = e;
      e = d + t1;
      d = c;
      c = b;
      b = a;
      a = t1 + t2;
   }
   vstore8(initial + (uint8)(a, b, c, d, e, f, g, h), id, digests);
}

kernel void crc32(global const uchar *messages, constant uint *table, global uint *sums, int length)
{
   global const uchar *message = messages + get_global_id(0) * length;
   uint crc = ~0u;
   for (int i = 0; i < length; i++)
      crc = table[(crc ^ message[i]) & 0xff] ^ (crc >> 8);
   sums[get_global_id(0)] = ~crc;
}

/* Counts random points inside a quarter circle, from a 64-bit mixing function. */
kernel void monte_carlo(global uint *hits, int samples)
{
   ulong state = get_global_id(0) << 32;
   uint inside = 0;
   for (int i = 0; i < samples; i++) {
      ulong z = state += 0x9e3779b97f4a7c15ul;
      z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
      z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
      uint x = z >> 33, y = (uint)z >> 1;
      inside += mul_hi(x, x) + mul_hi(y, y) < 1u << 30;
   }
   hits[get_global_id(0)] = inside;
}
