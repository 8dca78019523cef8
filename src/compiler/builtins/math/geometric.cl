/* Lengths. The sum of squares is taken again, at another scale, if it overflows or underflows. */
#include "real.h"

typedef real real2 __attribute__((ext_vector_type(2)));
typedef real real3 __attribute__((ext_vector_type(3)));
typedef real real4 __attribute__((ext_vector_type(4)));

#define GROW BY_PRECISION(0x1p100, 0x1p600)
#define SHRINK BY_PRECISION(0x1p-70, 0x1p-600)

static int
needs_scaling(real squares)
{
   uword lowest = as_uword(BY_PRECISION(0x1p-100, 0x1p-900));
   return as_uword(squares) - lowest >= as_uword((real)INFINITY) - lowest;
}

static BUILTIN real
squares_of(real v)
{
   return v * v;
}

static BUILTIN real
squares_of(real2 v)
{
   return mad(v.y, v.y, squares_of(v.x));
}

static BUILTIN real
squares_of(real3 v)
{
   return mad(v.z, v.z, squares_of(v.xy));
}

static BUILTIN real
squares_of(real4 v)
{
   return mad(v.w, v.w, squares_of(v.xyz));
}

#define DEFINE_EXACT_FORMS(vector)                                                                 \
   BUILTIN real tf_length(vector v)                                                                \
   {                                                                                               \
      real squares = squares_of(v), result = sqrt(squares);                                        \
      if (needs_scaling(squares)) {                                                                \
         rare_branch();                                                                            \
         result = sqrt(squares_of(v * (squares < 1 ? GROW : SHRINK)));                             \
         result *= squares < 1 ? 1 / GROW : 1 / SHRINK;                                            \
      }                                                                                            \
      return result;                                                                               \
   }                                                                                               \
                                                                                                   \
   BUILTIN vector tf_normalize(vector v)                                                           \
   {                                                                                               \
      real squares = squares_of(v);                                                                \
      vector result = v * rsqrt(squares);                                                          \
      if (needs_scaling(squares)) {                                                                \
         vector scaled = v * (squares < 1 ? GROW : SHRINK);                                        \
         vector directions = copysign(isinf(v) ? (vector)1 : 0, v);                                \
         bool infinite = isinf(squares_of(scaled));                                                \
         scaled = infinite ? directions : scaled;                                                  \
         real rescaled = squares_of(scaled), factor = rsqrt(rescaled == 0 ? 1 : rescaled);         \
         /* Shrinking comes last, or small components would underflow. */                          \
         result = (squares < 1) | infinite ? scaled * factor : v * factor * SHRINK;                \
      }                                                                                            \
      return result;                                                                               \
   }

DEFINE_EXACT_FORMS(real2)
DEFINE_EXACT_FORMS(real3)
DEFINE_EXACT_FORMS(real4)

BUILTIN real
tf_length(real x)
{
   return fabs(x);
}

BUILTIN real
tf_normalize(real x)
{
   return fabs(x) > 0 ? copysign((real)1, x) : x;
}

#define DEFINE_DISTANCE(name, length, vector)                                                      \
   BUILTIN real name(vector a, vector b)                                                           \
   {                                                                                               \
      return length(a - b);                                                                        \
   }

#define DEFINE_FAST_FORMS(vector)                                                                  \
   BUILTIN real tf_fast_length(vector v)                                                           \
   {                                                                                               \
      return sqrt(squares_of(v));                                                                  \
   }                                                                                               \
                                                                                                   \
   BUILTIN vector tf_fast_normalize(vector v)                                                      \
   {                                                                                               \
      real squares = squares_of(v), factor = rsqrt(squares);                                       \
      return v * (squares == 0 ? 1 : factor);                                                      \
   }                                                                                               \
                                                                                                   \
   DEFINE_DISTANCE(tf_fast_distance, tf_fast_length, vector)

DEFINE_DISTANCE(tf_distance, tf_length, real)
DEFINE_DISTANCE(tf_distance, tf_length, real2)
DEFINE_DISTANCE(tf_distance, tf_length, real3)
DEFINE_DISTANCE(tf_distance, tf_length, real4)

#if PRECISION == 32
DEFINE_FAST_FORMS(real)
DEFINE_FAST_FORMS(real2)
DEFINE_FAST_FORMS(real3)
DEFINE_FAST_FORMS(real4)
#endif

BUILTIN real
tf_hypot(real x, real y)
{
   real result = tf_length((real2)(x, y));
   if (isnan(result)) {
      rare_branch();
      result = isinf(x) | isinf(y) ? INFINITY : result;
   }
   return result;
}
