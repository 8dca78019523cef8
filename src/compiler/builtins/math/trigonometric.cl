/* sin, cos and tan. An angle becomes a count of half or quarter turns, and a rest. */
#include "real.h"

/* M_PI is the first part. Three serve up to the limit. */
#define PI_SECOND BY_PRECISION(-0x1.777a5cp-24, 0x1.1a62633145c07p-53)
#define PI_THIRD BY_PRECISION(-0x1.ee59dap-49, -0x1.f1976b7ed8fbcp-109)
#define HUGE_ANGLE BY_PRECISION(0x1p17, 0x1p40)

/* The digits of 1 / (2 pi), after one word of zeros. */
static constant uword turns_per_radian[] = {
#if PRECISION == 32
   0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea,
#else
   0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
   0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
   0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
   0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
   0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
#endif
};

struct angle {
   uword steps; /* Only the lowest two bits count. */
   real rest;
};

/* A word of that table. A float starts at one of only five, and selects are faster than a
 * gather. */
static uword
table_word(uint start, uint offset)
{
#if PRECISION == 32
   uword early = start == 0 ? turns_per_radian[offset] : turns_per_radian[offset + 1];
   uword late = start == 2 ? turns_per_radian[offset + 2] : turns_per_radian[offset + 3];
   uword either = start < 2 ? early : late;
   return start < 4 ? either : turns_per_radian[offset + 4];
#else
   return turns_per_radian[start + offset];
#endif
}

/* The word that lies offset words past the given bit. */
static uword
digits_from(uint position, uint offset)
{
   uint start = position / PRECISION;
   return table_word(start, offset) << position | table_word(start, offset + 1) >> 1 >> ~position;
}

/* Payne and Hanek's method: x is an integer times a power of two, which selects the three words of
 * the table that decide the fraction of a turn. */
static struct angle
reduce_huge(real x, int step_bits, bool adds_quarter)
{
   uword integer = (as_uword(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
   uint position = (as_uword(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS + PRECISION;
   uword first = digits_from(position, 0), second = digits_from(position, 1);
   uword carried = mul_hi(integer, digits_from(position, 2));
   uword low = integer * second + carried;
   uword high = integer * first + mul_hi(integer, second) + (low < carried);
   high += adds_quarter ? SIGN_BIT / 2 : 0;

   uword steps = (high + (SIGN_BIT >> step_bits)) >> (PRECISION - step_bits);
   word rest = high - (steps << (PRECISION - step_bits)) + (low >> (PRECISION - 1));
   real unit = power_of_two(-PRECISION), head = rest;
   real tail = mad((real)(word)low, unit, (real)(rest - (word)head));
   real radians = mad(head, M_PI, mad(head, PI_SECOND, tail * M_PI)) * (2 * unit);
   return (struct angle){steps, x == INFINITY ? NAN : radians};
}

/* Divides x >= 0, perhaps plus a quarter turn, into steps of 2^-step_bits turns. */
static struct angle
reduce(real x, int step_bits, bool adds_quarter)
{
   real step = step_bits == 1 ? 1 : 0.5;
   real sum = adds_quarter ? mad(x, M_1_PI, 0.5) + ROUNDER : mad(x, M_1_PI / step, ROUNDER);
   real k = adds_quarter ? sum - ROUNDER - 0.5 : sum - ROUNDER;
   real rest = cancelling_mad(k, -M_PI * step, x);
   rest = mad(k, -PI_THIRD * step, cancelling_mad(k, -PI_SECOND * step, rest));
   struct angle angle = {as_uword(sum), rest};
   if (x > HUGE_ANGLE) {
      rare_branch();
      angle = reduce_huge(x, step_bits, adds_quarter);
   }
   return angle;
}

/* For |x| up to pi / 2, where rounding must not take the result past 1. */
static real
wide_sin(real x)
{
   real square = x * x;
   return at_least(at_most(mad(x * square, wide_sin_series(square), x), 1), -1);
}

static real
sign_if_odd(uword count)
{
   return as_real(count << (PRECISION - 1));
}

BUILTIN real
tf_sin(real x)
{
   struct angle angle = reduce(fabs(x), 1, false);
   return flip_sign(flip_sign(wide_sin(angle.rest), sign_if_odd(angle.steps)), x);
}

BUILTIN real
tf_cos(real x)
{
   struct angle angle = reduce(fabs(x), 1, true);
   return flip_sign(wide_sin(angle.rest), sign_if_odd(angle.steps));
}

/* Of an angle in quarter turns. */
static real
sin_and_cos(struct angle angle, real *cosine)
{
   real x = angle.rest, square = x * x;
   real odd = mad(x * square, sin_series(square), x), even = mad(square, cos_series(square), 1);
   real second_half = as_real(angle.steps << (PRECISION - 2));
   *cosine = flip_sign(angle.steps & 1 ? -odd : even, second_half);
   return flip_sign(angle.steps & 1 ? even : odd, second_half);
}

BUILTIN real
tf_sincos(real x, real *cosine)
{
   return flip_sign(sin_and_cos(reduce(fabs(x), 2, false), cosine), x);
}

BUILTIN real
tf_tan(real x)
{
   struct angle angle = reduce(fabs(x), 2, false);
   angle.steps &= 1;
   real cosine, sine = sin_and_cos(angle, &cosine);
   return flip_sign(sine / cosine, x);
}

/* In [-1, 1], and exact. */
static real
half_turns(real x)
{
   return mad(rint(0.5 * x), -2, x);
}

BUILTIN real
tf_sinpi(real x)
{
   real angle = half_turns(fabs(x));
   real folded = fabs(angle) > 0.5 ? copysign((real)1, angle) - angle : angle;
   return flip_sign(wide_sin(folded * M_PI), x);
}

BUILTIN real
tf_cospi(real x)
{
   return wide_sin((0.5 - fabs(half_turns(x))) * M_PI);
}

/* The signs of the zeros are those that the specification asks for. */
BUILTIN real
tf_tanpi(real x)
{
   return tf_sinpi(x) / tf_cospi(x);
}
