/* Logarithms and inverse hyperbolic functions. */
#include "logarithm.h"

#define LOG10_2 0x1.34413509f79ffp-2

/* Beyond this, 1 vanishes beside x. */
#define LARGE 0x1p60

BUILTIN real
tf_log(real x)
{
   struct factors factors = factor(x);
   return mad(factors.k, M_LN2, log1p_near_zero(factors.excess));
}

BUILTIN real
tf_log2(real x)
{
   struct factors factors = factor(x);
   return mad(log1p_near_zero(factors.excess), M_LOG2E, factors.k);
}

BUILTIN real
tf_log10(real x)
{
   struct factors factors = factor(x);
   return mad(factors.k, LOG10_2, log1p_near_zero(factors.excess) * M_LOG10E);
}

/* log(1 + x) + doublings * ln 2. The rounded sum gives only k; the excess comes from x itself. */
static real
log1p_doubled(real x, real doublings)
{
   real sum = 1 + x, scale = as_real(as_uword((real)1) - factor_bits(sum));
   struct factors factors = factor_normal(sum);
   real excess = x > LARGE ? factors.excess : mad(x, scale, scale - 1), k = factors.k + doublings;
   real result = mad(k, LN2_HIGH, mad(k, LN2_LOW, log1p_near_zero(excess)));

   real pole = x == -1 ? -INFINITY : NAN;
   result = x > -1 ? result : pole;
   return x == INFINITY ? x : result;
}

BUILTIN real
tf_log1p(real x)
{
   real result = log1p_doubled(x, 0);
   return fabs(x) < NEGLIGIBLE ? x : result;
}

BUILTIN real
tf_asinh(real x)
{
   real a = fabs(x), sum = a + a * a / (1 + sqrt(mad(a, a, 1)));
   return flip_sign(log1p_doubled(a > LARGE ? a : sum, a > LARGE ? 1 : 0), x);
}

BUILTIN real
tf_acosh(real x)
{
   real above = x - 1, sum = above + sqrt(mad(above, above, 2 * above));
   real result = log1p_doubled(x > LARGE ? x : sum, x > LARGE ? 1 : 0);
   return x < 1 ? NAN : result;
}

BUILTIN real
tf_atanh(real x)
{
   real a = fabs(x), result = flip_sign(0.5 * log1p_doubled(2 * a / (1 - a), 0), x);
   result = a > 1 ? NAN : result;
   return a < NEGLIGIBLE ? x : result;
}
