/* OpenCL C reserves `long long`, but programs use it, and above all its constants. */
#include <stdio.h>

#include "run.h"

typedef unsigned __int128 wide;
typedef __int128 signed_wide;

enum {
   COUNT = 512
};

static wide
sample(size_t index)
{
   wide bits = (index + 1) * ((wide)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835);
   bits = bits >> index * 37 % 128 | 1;
   return index % 3 ? bits : -bits;
}

/* The expression means the same in C. */
#define CHECK_EXPRESSION(...)                                                                      \
   do {                                                                                            \
      const wide *out = run_expression(#__VA_ARGS__);                                              \
      for (size_t i = 0; i < COUNT; i++) {                                                         \
         wide a = sample(2 * i), b = sample(2 * i + 1);                                            \
         TF_CHECK(out[2 * i] == (wide)(__VA_ARGS__));                                              \
      }                                                                                            \
   } while (0)

static const wide *
run_expression(const char *expression)
{
   char source[512];
   snprintf(
      source, sizeof(source),
      "typedef unsigned long long wide;\ntypedef long long signed_wide;\n"
      "wide compute(wide a, wide b) { return %s; }\n"
      "kernel void k(global wide *x) { x += 2 * get_global_id(0); *x = compute(x[0], x[1]); }",
      expression);
   wide in[2 * COUNT];
   for (size_t i = 0; i < TF_COUNT(in); i++)
      in[i] = sample(i);
   return tf_run(source, sizeof(in), in, COUNT, 0);
}

TF_TEST(sums_products_and_shifts_carry_between_the_halves)
{
   CHECK_EXPRESSION((a + b) * (a - b) ^ (~a & b));
   CHECK_EXPRESSION(a << (b >> 1 & 127) | a >> (b >> 3 & 127));
   CHECK_EXPRESSION((signed_wide)a >> (b >> 1 & 127));
}

TF_TEST(quotients_are_exact)
{
   CHECK_EXPRESSION(a / b + 3 * (a % b));
   CHECK_EXPRESSION((wide)((signed_wide)a / (signed_wide)b) +
                    3 * (wide)((signed_wide)a % (signed_wide)b));
}

TF_TEST(comparisons_and_conversions_see_all_bits)
{
   CHECK_EXPRESSION((a < b) + 2 * ((signed_wide)a >= (signed_wide)b) + 4 * (a >> 90 == b >> 90));
   CHECK_EXPRESSION(a > b ? (wide)(int)a : (wide)(unsigned short)b);
   CHECK_EXPRESSION((wide)(float)(a >> 1) ^ (wide)(signed_wide)(float)((signed_wide)b >> 1));
}

TF_TEST(constants_tables_and_fields_have_the_type)
{
   const cl_ulong *out =
      tf_run("constant unsigned long long table[] = {3, 1ULL << 70, 5};\n"
             "struct total { int count; long long sums[2]; };\n"
             "kernel void k(global ulong *x) {\n"
             "   int n = get_global_size(0);\n"
             "   struct total total = {0};\n"
             "   for (int i = 0; i < n + 2; i++) total.sums[i & 1] += table[i];\n"
             "   x[0] = 1ULL << (40 + n) | (~x[0] & 0xffULL);\n"
             "   x[1] = total.sums[n] >> 64;\n"
             "   x[2] = total.sums[n - 1] * table[2] % 7ULL;\n"
             "}",
             3 * sizeof(cl_ulong), NULL, 1, 1);
   TF_CHECK(out[0] == (1ull << 41 | 0xff) && out[1] == 64 && out[2] == 5);
}

TF_TEST(a_struct_may_end_in_an_array_of_no_length)
{
   const cl_int *out = tf_run("struct list { int count; int items[]; };\n"
                              "kernel void k(global struct list *list) {\n"
                              "   list->items[get_global_id(0)] = 7 + get_global_id(0);\n"
                              "}",
                              3 * sizeof(cl_int), NULL, 2, 0);
   TF_CHECK(out[0] == 0 && out[1] == 7 && out[2] == 8);
}
