/* An exponential is 2^k times a polynomial of what remains once the integer k is taken out. */
#pragma once

#include "real.h"

/* The high part is short enough for its product with any k to be exact. */
#define LN2_HIGH BY_PRECISION(0x1.62e4p-1, 0x1.62e42fefa4p-1)
#define LN2_LOW BY_PRECISION(0x1.7f7d1cp-20, -0x1.8432a1b0e2634p-43)
#define LOG2E_LOW BY_PRECISION(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56)
#define LOG2_10 0x1.a934f0979a371p1

struct exponent {
   real k;
   uword bits; /* Of 2^k, if that is normal. */
};

/* The integer nearest to a * b. */
static inline struct exponent
nearest_exponent(real a, real b)
{
   real sum = mad(a, b, ROUNDER + BIAS);
   return (struct exponent){sum - (ROUNDER + BIAS), as_uword(sum) << FRACTION_BITS};
}

/* 2^(k + offset), which must be normal. */
static inline real
offset_power(struct exponent exponent, int offset)
{
   return as_real(exponent.bits + ((uword)offset << FRACTION_BITS));
}

/* x * 2^-shift for x >= 0. Processors are slow at a product that underflows, so this works on the
 * bits, and rounds a denormal result by adding the least number that would stay normal. */
static inline real
shift_down(real x, int shift)
{
   real least = power_of_two(1 - BIAS + shift);
   uword denormal = as_uword(x + least) - as_uword(least);
   return as_real(x < least ? denormal : as_uword(x) - ((uword)shift << FRACTION_BITS));
}

/* x * 2^k for x >= 0. Where k is far out of range, x is ignored. */
static inline real
apply_exponent(real x, struct exponent exponent)
{
   real result = x * as_real(exponent.bits);
   if (fabs(exponent.k) >= BIAS) {
      rare_branch();
      bool rises = exponent.k > 0, is_far = fabs(exponent.k) >= BIAS + BIAS / 2;
      real power = offset_power(exponent, rises ? -BIAS / 2 : BIAS / 2);
      real extreme = rises ? INFINITY : 0;
      real part = (is_far ? 1 : x) * (is_far ? extreme : power);
      result = rises ? part * power_of_two(BIAS / 2) : shift_down(part, BIAS / 2);
   }
   return result;
}

/* x - k ln 2 */
static inline real
natural_rest(real x, struct exponent exponent)
{
   return mad(exponent.k, -LN2_LOW, mad(exponent.k, -LN2_HIGH, x));
}

static inline real
exp_near_zero(real x)
{
   return mad(exp_series(x), x, 1);
}

static inline real
exp2_near_zero(real x)
{
   return mad(exp2_series(x), x, 1);
}
