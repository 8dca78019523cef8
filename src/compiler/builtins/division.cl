/* Correctly rounded quotients and roots of doubles, from estimates in floats.
 * nir/lower_double_division.c calls these by name. Newton's method comes within an ulp, and then
 * exact remainders settle the last bit. */
#include "builtin.h"

#define FRACTION_BITS 52
#define ONE_BITS 0x3ff0000000000000L
#define FRACTION_MASK 0x000fffffffffffffL
#define BIAS 1023
#define ULP 0x1p-52 /* From 1 to 2. */

/* Splits a positive, finite number into a power of two and a factor from 1 up to 2. */
static double
split(double x, int *exponent)
{
   bool is_denormal = x < 0x1p-1022;
   long bits = as_long(is_denormal ? x * 0x1p54 : x);
   *exponent = (int)(bits >> FRACTION_BITS) - (is_denormal ? BIAS + 54 : BIAS);
   return as_double((bits & FRACTION_MASK) | ONE_BITS);
}

static bool
is_ordinary(double x)
{
   return fabs(x) > 0 && fabs(x) < INFINITY;
}

/* Rounds q * 2^exponent, where q was rounded down. The two bits below it are given as `below`, the
 * lower of which stands for all the rest. */
static double
round_to_even(double q, uint below, int exponent)
{
   ulong wide = ((as_long(q) & FRACTION_MASK) | 1L << FRACTION_BITS) << 2 | below;
   int shift = 2 + clamp(1 - BIAS - exponent, 0, 56);
   ulong rounded = (wide + (1UL << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;
   /* The leading one, or a carry, adds to the exponent. */
   ulong field = clamp(exponent + BIAS - 1, 0, 2 * BIAS);
   return as_double(min((field << FRACTION_BITS) + rounded, as_ulong((double)INFINITY)));
}

BUILTIN double
tf_soft_divide(double x, double y)
{
   if (!is_ordinary(x) || !is_ordinary(y)) {
      double inverse = y == 0 ? INFINITY : isinf(y) ? 0 : isnan(y) ? y : 1;
      return x * copysign(inverse, y);
   }
   int x_exponent, y_exponent;
   double a = split(fabs(x), &x_exponent), b = split(fabs(y), &y_exponent);
   int exponent = x_exponent - y_exponent - (a < b);
   a = a < b ? 2 * a : a;

   double inverse = native_recip((float)b);
   inverse = fma(fma(-b, inverse, 1), inverse, inverse);
   inverse = fma(fma(-b, inverse, 1), inverse, inverse);
   double q = a * inverse;
   q = fmax(fma(fma(-b, q, a), inverse, q), 1);

   q = fma(-b, q, a) < 0 ? q - ULP : q;
   double rest = fma(-b, q, a), midway = b * (ULP / 2);
   /* No quotient lies exactly midway. */
   double result = round_to_even(q, (rest > midway) << 1 | (rest > 0), exponent);
   return (as_long(x) ^ as_long(y)) < 0 ? -result : result;
}

BUILTIN double
tf_soft_sqrt(double x)
{
   if (!is_ordinary(x) || x < 0)
      return x < 0 ? NAN : x;
   int exponent;
   double a = split(x, &exponent);
   a = exponent & 1 ? 2 * a : a;

   double inverse = native_rsqrt((float)a);
   double root = a * inverse, half_inverse = 0.5 * inverse;
   for (int i = 0; i < 2; i++) {
      double error = fma(-root, half_inverse, 0.5);
      root = fma(root, error, root);
      half_inverse = fma(half_inverse, error, half_inverse);
   }
   root = fmax(fma(fma(-root, root, a), half_inverse, root), 1);

   root = fma(-root, root, a) < 0 ? root - ULP : root;
   /* The square of the midpoint exceeds that of the root by a little more than this. */
   root = fma(-root, root, a) > root * ULP ? root + ULP : root;
   return root * as_double((long)((exponent >> 1) + BIAS) << FRACTION_BITS);
}
