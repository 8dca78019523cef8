/* erf and erfc, each from one ratio of polynomials over its whole range. */
#include "exponential.h"

BUILTIN real
tf_erf(real x)
{
   real a = fabs(x), result = at_most(a * erf_ratio(x * x), 1);
   return flip_sign(a > BY_PRECISION(3.8, 5.9) ? 1 : result, x);
}

BUILTIN real
tf_erfc(real x)
{
   real a = at_most(fabs(x), BY_PRECISION(10.1, 27.3));
   struct exponent exponent = nearest_exponent(a * a, -M_LOG2E);
   real rest = mad(exponent.k, -LN2_LOW, cancelling_mad(-a, a, exponent.k * -LN2_HIGH));
   real tail = apply_exponent(exp_near_zero(rest) * erfc_ratio(a), exponent);
   return x < 0 ? 2 - tail : tail;
}
