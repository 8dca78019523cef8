/* Powers, roots and the gamma function. */
#include "logarithm.h"

/* Up to this power, the rounding errors of a plain logarithm stay within the limit of 16 ulp. */
#define SMALL_POWER 10

/* The number 2^(k + rest). */
struct power {
   struct exponent exponent;
   real rest;
};

static struct power
long_exp2(struct pair logarithm, real y)
{
   struct exponent exponent = nearest_exponent(y, logarithm.high);
   real rest = cancelling_mad(y, logarithm.high, -exponent.k);
   return (struct power){exponent, mad(y, logarithm.low, rest)};
}

static struct power
raise(struct factors base, real y)
{
   if (fabs(y) > SMALL_POWER)
      return long_exp2(long_log2(base), y);
   real fraction = log1p_near_zero(base.excess) * M_LOG2E;
   struct exponent exponent = nearest_exponent(y, base.k + fraction);
   return (struct power){exponent, mad(y, fraction, cancelling_mad(y, base.k, -exponent.k))};
}

static real
evaluate(struct power power)
{
   return apply_exponent(exp2_near_zero(power.rest), power.exponent);
}

/* x^(y.high + y.low) for x >= 0. */
static real
long_power(real x, struct pair y)
{
   struct factors base = factor(x);
   struct power power = raise(base, y.high);
   power.rest = mad(y.low, (power.exponent.k + power.rest) / y.high, power.rest);
   return evaluate(power);
}

static int
is_whole(real x)
{
   return rint(x) == x;
}

/* The arithmetic gives NaN for just the arguments that the specification lists. */
BUILTIN real
tf_powr(real x, real y)
{
   return evaluate(raise(factor(x), y));
}

BUILTIN real
tf_pow(real x, real y)
{
   real result = tf_powr(fabs(x), y);
   if ((as_word(x) < 0) | isnan(result)) {
      rare_branch();
      result = is_whole(y) & !is_whole(0.5 * y) ? flip_sign(result, x) : result;
      result = (x < 0) & (x > -INFINITY) & !is_whole(y) ? NAN : result;
      result = (y == 0) | (x == 1) | ((x == -1) & isinf(y)) ? 1 : result;
   }
   return y == 2 ? x * x : result; /* All that remains when y is that constant. */
}

/* Exact, though a float has fewer digits than an int. */
static struct pair
integer_pair(int n)
{
   int low = (PRECISION == 32) & (abs(n) > 1 << 24) ? n & 0xff : 0;
   return (struct pair){n - low, low};
}

BUILTIN real
tf_pown(real x, int n)
{
   if ((uint)n < 16) {
      real x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
      return (n & 1 ? x : 1) * (n & 2 ? x2 : 1) * (n & 4 ? x4 : 1) * (n & 8 ? x8 : 1);
   }
   real result = long_power(fabs(x), integer_pair(n));
   return n & 1 ? flip_sign(result, x) : result;
}

BUILTIN real
tf_rootn(real x, int n)
{
   real y = (real)1 / n;
   real result = long_power(fabs(x), (struct pair){y, y * cancelling_mad(-y, n, 1)});
   result = n & 1 ? flip_sign(result, x) : result;
   return (n == 0) | ((x < 0) & ~n & 1) ? NAN : result;
}

/* From a guess at x^(-1/3) to one with four times the digits, without dividing. */
static real
refine_inverse_cbrt(real x, real guess)
{
   real miss = mad(-x * guess, guess * guess, 1);
   return mad(guess * miss, mad(mad(miss, 14.0 / 81, 2.0 / 9), miss, 1.0 / 3), guess);
}

BUILTIN real
tf_cbrt(real x)
{
   /* Moves away from both ends of the range, so far that the last residue is no denormal. */
   const real shift = BY_PRECISION(0x1p18, 0x1p36), cube = shift * shift * shift;
   real a = fabs(x), scaled = a * (a > 1 ? 1 / cube : cube);

   /* The leading bits are nearly a logarithm, so a third of them is within 4% of the root. */
   int leading = as_uword(scaled) >> (PRECISION - 32);
   int guess = mad((float)leading, -1.0f / 3, BY_PRECISION(0x1.528cp30f, 0x1.54fbcp30f));
   real inverse = refine_inverse_cbrt(scaled, as_real((uword)guess << (PRECISION - 32)));
   if (PRECISION == 64)
      inverse = refine_inverse_cbrt(scaled, inverse);

   real slope = inverse * inverse, root = scaled * slope;
   root = mad(mad(-root * root, root, scaled), slope * (1.0 / 3), root);
   real result = flip_sign(root * (a > 1 ? shift : 1 / shift), x);
   return (a == 0) | (a == INFINITY) ? x : result;
}

/* Stirling's formula for w >= 1, with gamma(x) = gamma(1 + x) / x below that, and
 * gamma(-a) = -pi / (sinpi(a) gamma(1 + a)). */
BUILTIN real
tf_tgamma(real x)
{
   real a = fabs(x), w = a < 1 ? a + 1 : at_most(a, 256);
   struct pair log_w = long_log2(factor_normal(w));
   real high = log_w.high - M_LOG2E, taken = high - log_w.high;
   real low = (log_w.high - (high - taken)) - (M_LOG2E + taken) + (log_w.low - LOG2E_LOW);
   struct power power = long_exp2((struct pair){high, low}, flip_sign(w - 0.5, x));

   real ratio = gamma_ratio(1 / w), top = ratio, bottom = at_most(a, 1);
   if (x < 0) {
      top = M_PI;
      bottom = sinpi(x) * at_least(a, 1) * ratio;
   }
   real result = apply_exponent(exp2_near_zero(power.rest) * fabs(top / bottom), power.exponent);
   result = a < NEGLIGIBLE ? 1 / x : flip_sign(result, bottom);
   return (x < 0) & is_whole(x) ? NAN : result;
}
