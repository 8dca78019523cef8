/* Arithmetic on 128 bits, with the low half first. long_long.c calls these in place of LLVM's
 * instructions, whose names they have. */
#ifdef __cplusplus
#define WIDE(type, name) extern "C" type __wide_##name
#else
#define WIDE(type, name) type __wide_##name
#endif

WIDE(ulong2, add)(ulong2 a, ulong2 b)
{
   ulong low = a.x + b.x;
   return (ulong2)(low, a.y + b.y + (low < a.x));
}

WIDE(ulong2, sub)(ulong2 a, ulong2 b)
{
   return (ulong2)(a.x - b.x, a.y - b.y - (a.x < b.x));
}

WIDE(ulong2, mul)(ulong2 a, ulong2 b)
{
   return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

/* The shifts of the halves count modulo 64. */
WIDE(ulong2, shl)(ulong2 a, ulong2 count)
{
   ulong low = a.x << count.x, high = a.y << count.x | a.x >> 1 >> ~count.x;
   return count.x & 64 ? (ulong2)(0, low) : (ulong2)(low, high);
}

WIDE(ulong2, lshr)(ulong2 a, ulong2 count)
{
   ulong low = a.x >> count.x | a.y << 1 << ~count.x, high = a.y >> count.x;
   return count.x & 64 ? (ulong2)(high, 0) : (ulong2)(low, high);
}

static ulong2
sign_of(ulong2 a)
{
   return (ulong2)((long)a.y >> 63);
}

WIDE(ulong2, ashr)(ulong2 a, ulong2 count)
{
   return __wide_lshr(a ^ sign_of(a), count) ^ sign_of(a);
}

static ulong2
with_sign(ulong2 a, ulong2 sign)
{
   return __wide_sub(a ^ sign, sign);
}

static ulong2
magnitude_of(ulong2 a)
{
   return with_sign(a, sign_of(a));
}

/* The quotient, and then the remainder. */
static ulong4
divide(ulong2 a, ulong2 b)
{
   if (!(a.y | b.y))
      return (ulong4)(a.x / b.x, 0, a.x % b.x, 0);
   ulong2 rest = 0;
   for (int bit = 0; bit < 128; bit++) {
      bool carries = rest.y >> 63;
      rest = __wide_add(rest, rest) | (ulong2)(a.y >> 63, 0);
      bool fits = carries || (rest.y == b.y ? rest.x >= b.x : rest.y > b.y);
      a = __wide_add(a, a) | (ulong2)((ulong)fits, 0);
      rest = fits ? __wide_sub(rest, b) : rest;
   }
   return (ulong4)(a, rest);
}

WIDE(ulong2, udiv)(ulong2 a, ulong2 b)
{
   return divide(a, b).lo;
}

WIDE(ulong2, urem)(ulong2 a, ulong2 b)
{
   return divide(a, b).hi;
}

WIDE(ulong2, sdiv)(ulong2 a, ulong2 b)
{
   return with_sign(divide(magnitude_of(a), magnitude_of(b)).lo, sign_of(a ^ b));
}

WIDE(ulong2, srem)(ulong2 a, ulong2 b)
{
   return with_sign(divide(magnitude_of(a), magnitude_of(b)).hi, sign_of(a));
}

/* A lowest bit stands for all that are shifted out, so that the number is rounded once. */
#define CONVERSIONS(real)                                                                          \
   WIDE(real, uitofp_##real)(ulong2 a)                                                             \
   {                                                                                               \
      int excess = 64 - (int)clz(a.y);                                                             \
      ulong lost = excess ? a.x << (64 - excess) : 0;                                              \
      return ldexp((real)(__wide_lshr(a, (ulong2)(excess)).x | (lost != 0)), excess);              \
   }                                                                                               \
   WIDE(real, sitofp_##real)(ulong2 a)                                                             \
   {                                                                                               \
      real size = __wide_uitofp_##real(magnitude_of(a));                                           \
      return (long)a.y < 0 ? -size : size;                                                         \
   }                                                                                               \
   WIDE(ulong2, fptoui_##real)(real x)                                                             \
   {                                                                                               \
      real high = trunc(x * 0x1p-64f);                                                             \
      return (ulong2)((ulong)(x - high * 0x1p64f), (ulong)high);                                   \
   }                                                                                               \
   WIDE(ulong2, fptosi_##real)(real x)                                                             \
   {                                                                                               \
      return with_sign(__wide_fptoui_##real(fabs(x)), (ulong2)(x < 0 ? ~0ul : 0));                 \
   }

CONVERSIONS(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CONVERSIONS(double)
#endif
