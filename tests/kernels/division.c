/* The library's division and square root of doubles serve GPUs that no test can run on. So here
 * their source runs as part of an ordinary program. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "run.h"

#define COUNT (1 << 16)

extern const char library[];
__asm__(".pushsection .rodata\n"
        "library: .incbin \"" DIVISION_SOURCE "\"\n"
        ".byte 0\n"
        ".popsection");

union number {
   double value;
   uint64_t bits;
};

static uint64_t
random_bits(void)
{
   static uint64_t state = 1;
   state ^= state << 13;
   state ^= state >> 7;
   return state ^= state << 17;
}

/* Fractions that end in a long run of ones or zeros give the results that are hardest to round. */
static double
random_number(void)
{
   uint64_t bits = random_bits(), run = (UINT64_C(1) << random_bits() % 53) - 1;
   uint64_t choice = random_bits();
   bits = choice & 1 ? bits : choice & 2 ? bits | run : bits & ~run;
   double number = (union number){.bits = bits}.value;
   return choice & 12 ? number : ldexp(frexp(number, &(int){0}), (int)(choice >> 58) - 1074);
}

static void
check(double actual, double expected, const double *operands)
{
   TF_CHECK_MSG(isnan(expected) ? isnan(actual)
                                : (union number){actual}.bits == (union number){expected}.bits,
                "%a, not %a, from %a and %a", actual, expected, operands[0], operands[1]);
}

TF_TEST(software_quotients_and_roots_are_correctly_rounded)
{
   tf_need_extension("cl_khr_fp64");
   static const double edges[] = {0,
                                  -0.0,
                                  1,
                                  -1,
                                  2,
                                  3,
                                  INFINITY,
                                  -INFINITY,
                                  NAN,
                                  0x1p-1074,
                                  0x1p-1022,
                                  0x3p-1074,
                                  0x1.fffffffffffffp1023,
                                  0x1.fffffffffffffp0,
                                  0x1.0000000000001p0};
   double(*pairs)[2] = tf_scratch(COUNT * sizeof(*pairs));
   for (unsigned i = 0; i < COUNT; i++) {
      bool is_edge = i < TF_COUNT(edges) * TF_COUNT(edges);
      pairs[i][0] = is_edge ? edges[i / TF_COUNT(edges)] : random_number();
      pairs[i][1] = is_edge ? edges[i % TF_COUNT(edges)] : random_number();
      if (!is_edge && i % 8 == 0)
         pairs[i][0] = pairs[i][1] * (i % 16 ? pairs[i][1] : pairs[i][0]);
   }

   char *source;
   TF_CHECK(asprintf(&source,
                     "#pragma OPENCL FP_CONTRACT OFF\n#define BUILTIN\n%s\n"
                     "kernel void both(global double2 *pairs) {\n"
                     "   double2 x = pairs[get_global_id(0)];\n"
                     "   pairs[get_global_id(0)] = (double2)(tf_soft_divide(x.x, x.y),\n"
                     "                                       tf_soft_sqrt(x.x));\n"
                     "}",
                     strstr(library, "#define")) > 0);
   double(*results)[2] = tf_run(source, COUNT * sizeof(*pairs), pairs, COUNT, 0);
   free(source);
   for (unsigned i = 0; i < COUNT; i++) {
      check(results[i][0], pairs[i][0] / pairs[i][1], pairs[i]);
      check(results[i][1], sqrt(pairs[i][0]), pairs[i]);
   }
}
