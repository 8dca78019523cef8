/* A logarithm is that of a power of two plus that of a number near 1. */
#pragma once

#include "exponential.h"

/* The number (1 + excess) * 2^k, with excess in [-1/4, 1/2). */
struct factors {
   real excess, k;
};

/* The k of a positive normal number, in the place of an exponent field. */
static inline word
factor_bits(real x)
{
   return (as_uword(x) - as_uword((real)0.75)) & ~FRACTION_MASK;
}

static inline struct factors
factor_normal(real x)
{
   word bits = factor_bits(x);
   return (struct factors){as_real(as_uword(x) - bits) - 1, (int)(bits >> FRACTION_BITS)};
}

/* Where the logarithm is infinite or NaN, so is k. */
static inline struct factors
factor(real x)
{
   struct factors factors = factor_normal(x);
   uword lowest = as_uword(MIN_NORMAL);
   if (as_uword(x) - lowest >= as_uword((real)INFINITY) - lowest) {
      rare_branch();
      factors = factor_normal(x * 0x1p64);
      real special = x < 0 ? NAN : x;
      factors.k = (x > 0) & (x < 1) ? factors.k - 64 : special;
      factors.k = x == 0 ? -INFINITY : factors.k;
   }
   return factors;
}

/* log(1 + x) for an excess. A series in x converges too slowly for doubles, which take
 * 2 atanh(s) with s = x / (2 + x), and 2s = x - sx. */
static inline real
log1p_near_zero(real x)
{
#if PRECISION == 32
   return mad(x * x, log1p_series(x), x);
#else
   real s = x / (2 + x), square = s * s;
   return mad(s, mad(square + square, atanh_series(square), -x), x);
#endif
}

/* atanh(s + s_low). A double's larger exponents need the cubic term to be exact too. */
static inline struct pair
long_atanh(real s, real s_low)
{
   real square = s * s;
#if PRECISION == 32
   return ordered_sum(s, mad(square, mad(s, atanh_series(square), s_low), s_low));
#else
   real cube = s * square, third = cube * (1.0 / 3);
   real cube_low = mad(s, cancelling_mad(s, s, -square), cancelling_mad(s, square, -cube));
   real third_low = (cancelling_mad(third, -3, cube) + cube_low) * (1.0 / 3);
   real tail = mad(square, mad(cube, atanh_tail_series(square), mad(square, s_low, s_low)), s_low);
   struct pair sum = ordered_sum(s, third);
   return ordered_sum(sum.high, sum.low + third_low + tail);
#endif
}

/* With enough digits to be multiplied by any exponent. */
static inline struct pair
long_log2(struct factors factors)
{
   real x = factors.excess, inverse = 1 / (2 + x), s = x * inverse;
   struct pair half_log = long_atanh(s, cancelling_mad(-s, x, mad(s, -2, x)) * inverse);

   real high = half_log.high * (2 * M_LOG2E);
   real low = cancelling_mad(half_log.high, 2 * M_LOG2E, -high);
   low = mad(half_log.low, 2 * M_LOG2E, mad(half_log.high, 2 * LOG2E_LOW, low));
   struct pair sum = ordered_sum(factors.k, high);
   return (struct pair){sum.high, sum.low + low};
}
