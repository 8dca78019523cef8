#include <string.h>

#include "cases.h"

static cl_uint
rotate_right(cl_uint x, unsigned n)
{
   return x >> n | x << (32 - n);
}

static cl_uint
fraction_bits(double x)
{
   return (cl_uint)((x - floor(x)) * 0x1p32);
}

/* SHA-256 takes its initial state and round constants from the roots of the first primes. */
static const cl_uint *
sha256_constants(void)
{
   cl_uint *constants = job_input((8 + 64) * sizeof(cl_uint));
   for (unsigned number = 2, found = 0; found < 64; number++) {
      unsigned divisor = 2;
      while (number % divisor)
         divisor++;
      if (divisor < number)
         continue;
      if (found < 8)
         constants[found] = fraction_bits(sqrt(number));
      constants[8 + found++] = fraction_bits(cbrt(number));
   }
   return constants;
}

static void
sha256_block(const cl_uint block[16], const cl_uint *constants, cl_uint digest[8])
{
   cl_uint w[64];
   memcpy(w, block, 16 * sizeof(*w));
   for (int i = 16; i < 64; i++) {
      cl_uint p = w[i - 15], q = w[i - 2];
      w[i] = w[i - 16] + w[i - 7] + (rotate_right(p, 7) ^ rotate_right(p, 18) ^ p >> 3) +
             (rotate_right(q, 17) ^ rotate_right(q, 19) ^ q >> 10);
   }
   /* The eight working values are a window that slides down by one in each round. */
   cl_uint history[64 + 8], *v = memcpy(&history[64], constants, 8 * sizeof(*v));
   for (int i = 0; i < 64; i++, v--) {
      cl_uint a = v[0], e = v[4];
      cl_uint t = v[7] + (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                  ((e & v[5]) ^ (~e & v[6])) + constants[8 + i] + w[i];
      v[3] += t;
      v[-1] = t + (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
              ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));
   }
   for (int i = 0; i < 8; i++)
      digest[i] = constants[i] + v[i];
}

static void
sha256(unsigned n)
{
   const cl_uint *blocks = job_random_uints(16 * n, 0), *constants = sha256_constants();
   cl_uint *digests = job_output_uints(8 * n);
   for (size_t i = 0; i < n; i++)
      sha256_block(&blocks[16 * i], constants, &digests[8 * i]);
   job_launch("sha256", GLOBAL(n), LOCAL(64), "aaa", blocks, constants, digests);
}

static void
crc32(unsigned n)
{
   const unsigned length = 100;
   const cl_uchar *messages = job_random_bytes(n * length);
   cl_uint *table = job_input(256 * sizeof(cl_uint)), *sums = job_output_uints(n);
   for (cl_uint byte = 0; byte < 256; byte++) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; bit++)
         table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
   }
   for (size_t i = 0; i < n; i++) {
      cl_uint crc = ~0u;
      for (size_t k = 0; k < length; k++)
         crc = table[(crc ^ messages[i * length + k]) & 0xff] ^ crc >> 8;
      sums[i] = ~crc;
   }
   job_launch("crc32", GLOBAL(n), LOCAL(64), "aaai", messages, table, sums, length);
}

static void
monte_carlo(unsigned n)
{
   const unsigned samples = 128;
   cl_uint *hits = job_output_uints(n);
   for (cl_ulong i = 0; i < n; i++) {
      for (cl_ulong sample = 1; sample <= samples; sample++) {
         cl_ulong z = (i << 32) + sample * 0x9e3779b97f4a7c15u;
         z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
         z = (z ^ z >> 27) * 0x94d049bb133111ebu;
         cl_ulong x = z >> 33, y = (cl_uint)z >> 1;
         hits[i] += (x * x >> 32) + (y * y >> 32) < 1u << 30;
      }
   }
   job_launch("monte_carlo", GLOBAL(n), ANY_LOCAL, "ai", hits, samples);
}

static const struct kernel kernels[] = {
   {"sha256", sha256, {1 << 10, 1 << 17, 1 << 22}},
   {"crc32", crc32, {1 << 9, 1 << 15, 1 << 21}},
   {"monte-carlo-64", monte_carlo, {1 << 9, 1 << 16, 1 << 22}},
   {0},
};

KERNEL_FAMILY(hash, kernels);
