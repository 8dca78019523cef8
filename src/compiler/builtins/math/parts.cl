/* Functions that take numbers apart or put them together. All are exact. */
#include "real.h"

static int
is_special(real x)
{
   return (x == 0) | !(fabs(x) < INFINITY);
}

/* frexp of a finite number that is not zero. */
static real
normal_form(real x, int *exponent)
{
   bool denormal = fabs(x) < MIN_NORMAL;
   uword bits = as_uword(denormal ? x * 0x1p64 : x);
   *exponent = (int)(bits << 1 >> (FRACTION_BITS + 1)) - (denormal ? BIAS + 63 : BIAS - 1);
   return as_real((bits & (SIGN_BIT | FRACTION_MASK)) | as_uword((real)0.5));
}

BUILTIN real
tf_frexp(real x, int *exponent)
{
   real fraction = normal_form(x, exponent);
   *exponent = is_special(x) ? 0 : *exponent;
   return is_special(x) ? x : fraction;
}

BUILTIN int
tf_ilogb(real x)
{
   int exponent, special = x == 0 ? FP_ILOGB0 : INT_MAX;
   normal_form(x, &exponent);
   _Static_assert(FP_ILOGBNAN == INT_MAX, "NaN shares its result with infinity");
   return is_special(x) ? special : exponent - 1;
}

BUILTIN real
tf_logb(real x)
{
   int exponent;
   normal_form(x, &exponent);
   real special = x == 0 ? -INFINITY : fabs(x);
   return is_special(x) ? special : exponent - 1;
}

BUILTIN real
tf_ldexp(real x, int n)
{
   if ((n <= -BIAS) | (n > BIAS)) {
      rare_branch();
      /* An exact first step, so that only the last one rounds. */
      int exponent;
      x = tf_frexp(x, &exponent);
      n = clamp(exponent + clamp(n, -4 * BIAS, 4 * BIAS), 4 - 2 * BIAS, 2 * BIAS);
      x *= power_of_two(n >> 1);
      n -= n >> 1;
   }
   return x * power_of_two(n);
}

BUILTIN real
tf_modf(real x, real *whole)
{
   *whole = trunc(x);
   return copysign(isinf(x) ? 0 : x - *whole, x);
}

BUILTIN real
tf_fract(real x, real *whole)
{
   *whole = floor(x);
   real fraction = at_most(x - *whole, as_real(as_uword((real)1) - 1));
   return (x == 0) | isinf(x) ? copysign((real)0, x) : fraction;
}

#if PRECISION == 32
/* Rounding must not take the fraction up to 1. */
BUILTIN half
tf_fract(half x, half *whole)
{
   real floored, fraction = tf_fract((real)x, &floored);
   *whole = floored;
   return at_most(fraction, 0x1.ffcp-1);
}
#endif

/* A full half would take the number just below 1/2 up to 1. */
BUILTIN real
tf_round(real x)
{
   return flip_sign(trunc(fabs(x) + as_real(as_uword((real)0.5) - 1)), x);
}

/* How many bits of a quotient one inexact division finds. */
#define QUOTIENT_BITS BY_PRECISION(20, 30)

struct division {
   uint quotient; /* Its low bits. */
   real rest;
};

/* For a quotient of no more than QUOTIENT_BITS. */
static struct division
divide_once(real a, real b)
{
   real quotient = a < b ? 0 : rint(a / b), rest = cancelling_mad(-quotient, b, a);
   return (struct division){(int)quotient - (rest < 0), rest < 0 ? rest + b : rest};
}

static struct division
round_to_nearest(struct division division, real b)
{
   real twice = 2 * division.rest;
   int rounds_up = (twice > b) | ((twice == b) & division.quotient);
   return (struct division){division.quotient + rounds_up,
                            rounds_up ? division.rest - b : division.rest};
}

/* Long division of the fractions, which are safe from overflow, underflow and flushing. */
static struct division
divide_in_steps(real a, real b, bool to_nearest)
{
   if (is_special(a) | is_special(b) | (a < b * (real)0.25))
      return (struct division){0, a < b ? a : NAN};
   int a_exponent, b_exponent;
   struct division division = {0, normal_form(a, &a_exponent)};
   real divisor = normal_form(b, &b_exponent);
   int remaining = a_exponent - b_exponent;
   do {
      int bits = min(remaining, QUOTIENT_BITS - 1);
      uint earlier = division.quotient << bits;
      division = divide_once(division.rest * power_of_two(bits), divisor);
      division.quotient += earlier;
      remaining -= bits;
   } while (remaining > 0);
   if (to_nearest)
      division = round_to_nearest(division, divisor);
   division.rest =
      division.rest * power_of_two(b_exponent >> 1) * power_of_two(b_exponent - (b_exponent >> 1));
   return division;
}

/* Of magnitudes. */
static struct division
divide(real a, real b, bool to_nearest)
{
   struct division division = divide_once(a, b);
   if (to_nearest)
      division = round_to_nearest(division, b);
   if (!((b > 0x1p-60) & (b < 0x1p100) & (a < b * power_of_two(QUOTIENT_BITS)))) {
      rare_branch();
      division = divide_in_steps(a, b, to_nearest);
   }
   return division;
}

BUILTIN real
tf_fmod(real x, real y)
{
   return flip_sign(divide(fabs(x), fabs(y), false).rest, x);
}

/* SPIR-V's OpFMod, which has the divisor's sign. */
BUILTIN real
tf_modulo(real x, real y)
{
   real rest = tf_fmod(x, y);
   return rest == 0 ? flip_sign(0, y) : (as_word(rest) ^ as_word(y)) < 0 ? rest + y : rest;
}

BUILTIN real
tf_remquo(real x, real y, int *quotient)
{
   struct division division = divide(fabs(x), fabs(y), true);
   int count = division.quotient & 0x7f;
   *quotient = (as_word(x) ^ as_word(y)) < 0 ? -count : count;
   return flip_sign(division.rest, x);
}

BUILTIN real
tf_remainder(real x, real y)
{
   int quotient;
   return tf_remquo(x, y, &quotient);
}
