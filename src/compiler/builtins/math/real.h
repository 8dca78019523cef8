/* The type real, and arithmetic on its bits. Each file here is compiled with PRECISION 32, where
 * real and all literals are floats, and with PRECISION 64.
 *
 * The code is shaped for SIMD lanes: no tables, straight lines for common arguments, and one branch
 * for the rest. Conditions use & and |, which do not branch. Every function keeps its accuracy
 * whether or not mad() is fused, and when a division is a product with a reciprocal. */
#pragma once

#include "../builtin.h"

#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"

#if PRECISION == 32
#define BY_PRECISION(single, wide) single
#else
#define BY_PRECISION(single, wide) wide
#endif

typedef BY_PRECISION(float, double) real;
typedef BY_PRECISION(int, long) word;
typedef BY_PRECISION(uint, ulong) uword;

#define as_real BY_PRECISION(as_float, as_double)
#define as_word BY_PRECISION(as_int, as_long)
#define as_uword BY_PRECISION(as_uint, as_ulong)

#define FRACTION_BITS BY_PRECISION(23, 52)
#define BIAS BY_PRECISION(127, 1023)
#define SIGN_BIT ((uword)1 << (PRECISION - 1))
#define FRACTION_MASK (((uword)1 << FRACTION_BITS) - 1)
#define MIN_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)

/* Adding this rounds a small number to an integer, which the sum's low bits then hold. */
#define ROUNDER BY_PRECISION(0x1.8p23, 0x1.8p52)

/* Below this, f(x) rounds to x for a function that starts like x. */
#define NEGLIGIBLE 0x1p-60

#include "polynomials.h"

/* A number with more digits than a real has. */
struct pair {
   real high, low;
};

/* For an exponent of the normal range. */
static inline real
power_of_two(int exponent)
{
   return as_real((uword)(exponent + BIAS) << FRACTION_BITS);
}

/* Negates x if the other's sign bit is set. This also stands in for copysign, which LLVM 19 can
 * miscompile for AVX-512 when a select follows. */
static inline real
flip_sign(real x, real sign)
{
   return as_real(as_uword(x) ^ (as_uword(sign) & SIGN_BIT));
}

/* Unlike fmin and fmax, these keep a NaN, and are one instruction on x86. */

static inline real
at_most(real x, real limit)
{
   return x > limit ? limit : x;
}

static inline real
at_least(real x, real limit)
{
   return x < limit ? limit : x;
}

static inline struct pair
halves(real x)
{
   real high = as_real(as_uword(x) & ~(uword)0 << (FRACTION_BITS / 2 + 1));
   return (struct pair){high, x - high};
}

/* As good as fma(a, b, c) where c nearly cancels the product, and cheap on any device. */
static inline real
cancelling_mad(real a, real b, real c)
{
   if (target_fuses(PRECISION))
      return mad(a, b, c);
   struct pair x = halves(a), y = halves(b);
   real product = a * b;
   real error = mad(x.high, y.low, mad(x.low, y.high, mad(x.high, y.high, -product)));
   return (product + c) + mad(x.low, y.low, error);
}

/* Exact, provided that large is zero or has no smaller exponent than small. */
static inline struct pair
ordered_sum(real large, real small)
{
   real sum = large + small;
   return (struct pair){sum, (large - sum) + small};
}
