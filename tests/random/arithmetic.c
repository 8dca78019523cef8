/* The reference's arithmetic. Integers are computed exactly, in 128 bits, and then cut down. Floats
 * must stay zero or normal, as devices may differ on the rest. */
#include <float.h>
#include <math.h>

#include "program.h"

typedef __int128 exact;

static exact
widen(struct type type, uint64_t bits)
{
   return is_signed(type) ? (exact)(int64_t)bits : (exact)bits;
}

static exact
saturate(struct type type, exact number)
{
   exact high = ((exact)1 << (bits_of(type) - is_signed(type))) - 1,
         low = is_signed(type) ? -high - 1 : 0;
   return number < low ? low : number > high ? high : number;
}

static bool
compare(enum op op, bool is_less, bool is_equal)
{
   switch (op) {
   case LESS:
      return is_less;
   case LESS_OR_EQUAL:
      return is_less || is_equal;
   case GREATER:
      return !is_less && !is_equal;
   case GREATER_OR_EQUAL:
      return !is_less;
   default:
      return is_equal == (op == EQUAL);
   }
}

static exact
compute_integer(enum op op, struct type type, exact x, exact y)
{
   unsigned bits = bits_of(type), count = (unsigned)y % bits;
   uint64_t raw = (uint64_t)x << (64 - bits) >> (64 - bits);
   exact product = (exact)((unsigned __int128)x * (unsigned __int128)y);
   switch (op) {
   case ADD:
      return x + y;
   case SUBTRACT:
      return x - y;
   case MULTIPLY:
      return product;
   case DIVIDE:
      return x / y;
   case REMAINDER:
      return x % y;
   case AND:
      return x & y;
   case OR:
      return x | y;
   case XOR:
      return x ^ y;
   case SHIFT_LEFT:
      return raw << count;
   case SHIFT_RIGHT:
      return x >> count;
   case MINIMUM:
      return x < y ? x : y;
   case MAXIMUM:
      return x > y ? x : y;
   case ROTATE:
      return raw << count | raw >> (bits - count) % bits;
   case MULTIPLY_HIGH:
      return product >> bits;
   case ADD_SATURATED:
      return saturate(type, x + y);
   case SUBTRACT_SATURATED:
      return saturate(type, x - y);
   case HALVING_ADD:
      return (x + y) >> 1;
   case NEGATE:
      return -x;
   case INVERT:
      return ~x;
   case POPULATION:
      return __builtin_popcountll(raw);
   case LEADING_ZEROS:
      return raw ? __builtin_clzll(raw) - (64 - bits) : bits;
   default:
      return compare(op, x < y, x == y);
   }
}

static bool
operate_on_integers(const struct node *node, struct type type, exact x, exact y, uint64_t *result)
{
   enum op op = node->detail;
   if (op == DIVIDE || op == REMAINDER) {
      y = node->is_tamed && y < 1 ? 1 : y;
      if (y == 0 || x / y != saturate(type, x / y))
         return false;
   }
   /* Narrow scalars are promoted, and would shift further. */
   if ((op == SHIFT_LEFT || op == SHIFT_RIGHT) && !node->is_tamed && (y < 0 || y >= bits_of(type)))
      return false;
   exact number = compute_integer(op, type, x, y);
   *result = wrap(node->type, (uint64_t)number);
   bool must_fit = (op <= MULTIPLY || op == NEGATE) && (is_signed(type) || type.scalar == USHORT);
   return !must_fit || node->is_tamed || number == saturate(type, number);
}

/* A double holds a sum or product of floats well enough that rounding it again changes nothing. */
static double
compute_float(enum op op, struct type type, const double x[3])
{
   switch (op) {
   case ADD:
      return x[0] + x[1];
   case SUBTRACT:
      return x[0] - x[1];
   case MULTIPLY:
      return x[0] * x[1];
   case DIVIDE:
      return x[0] / x[1];
   case MINIMUM:
   case MAXIMUM:
      /* Either zero may be the lesser. */
      if (x[0] == x[1] && signbit(x[0]) != signbit(x[1]))
         return NAN;
      return (x[0] < x[1]) == (op == MINIMUM) ? x[0] : x[1];
   case NEGATE:
      return -x[0];
   case ABSOLUTE:
      return fabs(x[0]);
   case FLOOR:
      return floor(x[0]);
   case CEILING:
      return ceil(x[0]);
   case TRUNCATE:
      return trunc(x[0]);
   case ROUND:
      return rint(x[0]);
   case ROOT:
      return sqrt(x[0]);
   default:
      return type.scalar == FLOAT ? fmaf((float)x[0], (float)x[1], (float)x[2])
                                  : fma(x[0], x[1], x[2]);
   }
}

static bool
round_to(struct type type, double number, uint64_t *result)
{
   bool is_single = type.scalar == FLOAT;
   if (number != 0 && !(fabs(number) >= (is_single ? FLT_MIN : DBL_MIN) &&
                        fabs(number) <= (is_single ? FLT_MAX : DBL_MAX)))
      return false;
   *result = from_double(type, number);
   return true;
}

bool
operate(const struct node *node, const uint64_t operands[3], uint64_t *result)
{
   struct type type = node->operands[0]->type;
   if (is_integer(type))
      return operate_on_integers(node, type, widen(type, operands[0]), widen(type, operands[1]),
                                 result);
   const double x[] = {to_double(type, operands[0]), to_double(type, operands[1]),
                       to_double(type, operands[2])};
   if (node->detail < LESS)
      return round_to(type, compute_float(node->detail, type, x), result);
   *result = compare(node->detail, x[0] < x[1], x[0] == x[1]);
   return true;
}

bool
convert(const struct node *node, uint64_t operand, uint64_t *result)
{
   struct type from = node->operands[0]->type, to = node->type;
   if (is_integer(from)) {
      exact number = widen(from, operand);
      *result = is_integer(to)
                   ? wrap(to, operand)
                   : from_double(to, to.scalar == FLOAT ? (float)number : (double)number);
      return true;
   }
   double number = to_double(from, operand);
   if (!is_integer(to))
      return round_to(to, number, result);
   exact whole = (exact)fmax(fmin(number, 0x1p100), -0x1p100);
   *result = (uint64_t)saturate(to, whole);
   return node->is_tamed || whole == saturate(to, whole);
}
