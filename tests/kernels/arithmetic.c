/* The rounding of what programs write: fma, contraction and conversions. */
#include <math.h>

#include "run.h"

static cl_ulong
random_bits(void)
{
   static cl_ulong state = 88172645463325252;
   state ^= state << 13;
   state ^= state >> 7;
   return state ^= state << 17;
}

/* Short fractions make ties and cancellation common. */
static double
random_number(int digits, int exponent_range)
{
   cl_ulong fraction = random_bits() >> (64 - digits) & -1ull << random_bits() % digits;
   int exponent = (int)(random_bits() % (2 * (cl_ulong)exponent_range)) - exponent_range;
   return ldexp(random_bits() & 1 ? (double)fraction : -(double)fraction, exponent - digits);
}

enum {
   FMA_CASES = 30000
};

TF_TEST(fma_rounds_once)
{
   cl_float(*cases)[4] = tf_scratch(sizeof(cl_float[FMA_CASES][4]));
   for (unsigned i = 0; i < FMA_CASES; i++) {
      for (unsigned j = 0; j < 3; j++)
         cases[i][j] = (float)random_number(24, 25);
      if (i % 3 == 0)
         cases[i][2] = -cases[i][0] * cases[i][1];
   }
   cases = tf_run("kernel void k(global float4 *v) {\n"
                  "   v += get_global_id(0); v->w = fma(v->x, v->y, v->z);\n"
                  "}",
                  sizeof(cl_float[FMA_CASES][4]), cases, FMA_CASES, 0);
   for (unsigned i = 0; i < FMA_CASES; i++) {
      const float *v = cases[i];
      TF_CHECK_MSG(v[3] == fmaf(v[0], v[1], v[2]), "fma(%a, %a, %a) = %a", v[0], v[1], v[2], v[3]);
   }
}

TF_TEST(double_fma_rounds_once)
{
   tf_need_extension("cl_khr_fp64");
   cl_double(*cases)[4] = tf_scratch(sizeof(cl_double[FMA_CASES][4]));
   for (unsigned i = 0; i < FMA_CASES; i++) {
      for (unsigned j = 0; j < 3; j++)
         cases[i][j] = random_number(53, i % 2 ? 55 : 1020);
      if (i % 3 == 0 && isfinite(cases[i][0] * cases[i][1]))
         cases[i][2] = -cases[i][0] * cases[i][1];
   }
   cases = tf_run("kernel void k(global double4 *v) {\n"
                  "   v += get_global_id(0); v->w = fma(v->x, v->y, v->z);\n"
                  "}",
                  sizeof(cl_double[FMA_CASES][4]), cases, FMA_CASES, 0);
   for (unsigned i = 0; i < FMA_CASES; i++) {
      const double *v = cases[i];
      TF_CHECK_MSG(v[3] == fma(v[0], v[1], v[2]), "fma(%a, %a, %a) = %a", v[0], v[1], v[2], v[3]);
   }
}

TF_TEST(arithmetic_is_not_rearranged)
{
   const cl_float in[] = {1, 0x1p30f, 0x1.001p0f, -0x1.002p0f};
   const cl_float *out = tf_run("#pragma OPENCL FP_CONTRACT OFF\n"
                                "kernel void k(global float *v) {\n"
                                "   v[0] = v[0] + v[1] - v[1];\n"
                                "   v[1] = v[2] * v[2] + v[3];\n"
                                "}",
                                sizeof(in), in, 1, 1);
   TF_CHECK(out[0] == 0 && out[1] == 0);
}

TF_TEST(vector_functions_give_second_results)
{
   const cl_float in[16] = {0.5f, 100, -3.25f};
   const cl_float *out = tf_run("kernel void k(global float3 *v) {\n"
                                "   local int3 exponent;\n"
                                "   float3 x = v[0];\n"
                                "   v[0] = sincos(x, v + 1);\n"
                                "   v[2] = ldexp(frexp(x, &exponent), 1);\n"
                                "   v[3] = convert_float3(exponent);\n"
                                "}",
                                sizeof(in), in, 1, 1);
   for (unsigned i = 0; i < 3; i++) {
      int exponent;
      TF_CHECK(fabsf(out[i] - sinf(in[i])) < 1e-6f && fabsf(out[4 + i] - cosf(in[i])) < 1e-6f);
      TF_CHECK(out[8 + i] == 2 * frexpf(in[i], &exponent) && out[12 + i] == (float)exponent);
   }
}

TF_TEST(relaxed_math_stays_close)
{
   const cl_float in[] = {0.75f, 0, 0, 0};
   cl_kernel kernel =
      tf_build_kernel("kernel void k(global float4 *v) {\n"
                      "   float x = v->x;\n"
                      "   *v = (float4)(exp(x), log(x), cos(x), length((float2)(x, 1)));\n"
                      "}",
                      "-cl-fast-relaxed-math");
   const cl_float *out = tf_run_kernel(kernel, sizeof(in), in, 1, 1);
   const float expected[] = {expf(in[0]), logf(in[0]), cosf(in[0]), 1.25f};
   for (unsigned i = 0; i < 4; i++)
      TF_CHECK(fabsf(out[i] - expected[i]) < 0x1p-11f);
}

TF_TEST(conversions_saturate_and_round)
{
   const cl_float in[] = {1e20f, -2.5f, NAN, 300.5f, 0, 0};
   const cl_int *out =
      tf_run("kernel void k(global int *out) {\n"
             "   float4 v = *(global float4 *)out;\n"
             "   out[0] = convert_int_sat(v.x); out[1] = convert_int_rtn(v.y);\n"
             "   out[2] = convert_int_sat(v.z); out[3] = convert_uchar_sat(v.w);\n"
             "   out[4] = convert_int_rte(v.y); out[5] = convert_float_rtz(out[0]);\n"
             "}",
             sizeof(in), in, 1, 1);
   const cl_int expected[] = {INT32_MAX, -3, 0, 255, -2, INT32_MAX - 127};
   for (unsigned i = 0; i < TF_COUNT(expected); i++)
      TF_CHECK_EQ(out[i], expected[i]);
}

/* With AVX-512, LLVM folds such a choice and the merging of bits into one wrong instruction. */
TF_TEST(choices_between_merged_bits)
{
   cl_float in[64];
   for (unsigned i = 0; i < 64; i++)
      in[i] = i < 32 ? (float)i - 20.5f : (float)(i % 4);
   const cl_float *out = tf_run("kernel void k(global float *v) {\n"
                                "   int i = get_global_id(0);\n"
                                "   float x = v[i], y = v[i + 32];\n"
                                "   v[i] = y > 1 ? x : copysign(y + 3, x);\n"
                                "}",
                                sizeof(in), in, 32, 32);
   for (unsigned i = 0; i < 32; i++) {
      float x = in[i], y = in[i + 32];
      TF_CHECK(out[i] == (y > 1 ? x : copysignf(y + 3, x)));
   }
}

TF_TEST(finite_values_are_told_apart)
{
   const cl_float in[] = {1.5f, INFINITY, NAN, -0.0f};
   const cl_float *out = tf_run(
      "kernel void k(global float *v) { v[get_global_id(0)] = isfinite(v[get_global_id(0)]); }",
      sizeof(in), in, 4, 4);
   TF_CHECK(out[0] == 1 && out[1] == 0 && out[2] == 0 && out[3] == 1);
}

TF_TEST(negative_floats_saturate_to_an_unsigned_zero)
{
   const cl_float in[] = {-1, -300.5f, -1e20f, -INFINITY, NAN};
   const cl_uint *out =
      tf_run("kernel void k(global uint *out) {\n"
             "   float x = as_float(out[get_global_id(0)]);\n"
             "   out[get_global_id(0)] = convert_uchar_sat(x) || convert_ushort_sat_rte(x) ||\n"
             "                           convert_uint_sat(x) || convert_ulong_sat(x);\n"
             "}",
             sizeof(in), in, TF_COUNT(in), 0);
   for (unsigned i = 0; i < TF_COUNT(in); i++)
      TF_CHECK_EQ(out[i], 0);
}

TF_TEST(doubles_round_towards_zero_on_either_side_of_one)
{
   tf_need_extension("cl_khr_fp64");
   const cl_double in[] = {1 - 0x1p-53, 0x1p-53 - 1, 2 - 0x1p-52, 0.5 + 0x1p-40, 1e300};
   const cl_double expected[] = {1 - 0x1p-24, 0x1p-24 - 1, 2 - 0x1p-23, 0.5, 0x1.fffffep127};
   const cl_double *out =
      tf_run("kernel void k(global double *v) {\n"
             "   v[get_global_id(0)] = convert_float_rtz(v[get_global_id(0)]);\n"
             "}",
             sizeof(in), in, TF_COUNT(in), 0);
   for (unsigned i = 0; i < TF_COUNT(in); i++)
      TF_CHECK_MSG(out[i] == expected[i], "%a became %a", in[i], out[i]);
}

TF_TEST(the_lowest_short_is_its_own_negative)
{
   const cl_short in[] = {CL_SHRT_MIN, CL_SHRT_MIN, -512, -512};
   const cl_short *out = tf_run("kernel void k(global short2 *v) {\n"
                                "   short2 x = v[get_global_id(0)];\n"
                                "   v[get_global_id(0)] = (short2)(-x.x, abs(x.y)) >> (short)8;\n"
                                "}",
                                sizeof(in), in, 2, 0);
   TF_CHECK(out[0] == -128 && out[1] == -128 && out[2] == 2 && out[3] == 2);
}

TF_TEST(the_next_number_after_a_zero_towards_a_zero_is_the_second)
{
   const cl_uint signs[] = {0, 0x80000000};
   const cl_uint *next = tf_run("kernel void k(global float2 *x) { *x = nextafter(*x, x->yx); }",
                                sizeof(signs), signs, 1, 1);
   TF_CHECK(next[0] == signs[1] && next[1] == signs[0]);
}

/* Only a result may be flushed, not what decides it. */
TF_TEST(remainders_of_tiny_numbers_survive_flushing)
{
   enum {
      COUNT = 64
   };
   float in[COUNT][2];
   for (unsigned i = 0; i < COUNT; i++) {
      in[i][1] = 0x1.8p-126f;
      in[i][0] = 0x1p-129f * (float)(12 + i);
   }
   const char *source = "kernel void k(global float2 *x) {\n"
                        "   int quotient;\n"
                        "   x += get_global_id(0);\n"
                        "   x->x = remquo(x->x, x->y, &quotient);\n"
                        "   x->y = quotient;\n"
                        "}";
   const float(*out)[2] =
      tf_run_kernel(tf_build_kernel(source, "-cl-denorms-are-zero"), sizeof(in), in, COUNT, 0);
   for (unsigned i = 0; i < COUNT; i++) {
      int quotient;
      float rest = remquof(in[i][0], in[i][1], &quotient);
      TF_CHECK((out[i][0] == rest || out[i][0] == 0) && out[i][1] == (float)quotient);
   }
}

/* The first kernel may flush, and on the cpu driver it sets each thread's mode to do so. */
TF_TEST(flushing_denormals_ends_with_its_kernel)
{
   if (!(TF_QUERY(cl_device_fp_config, clGetDeviceInfo, tf_device(), CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_DENORM))
      tf_test_skip("no denormals");
   enum {
      COUNT = 1 << 20
   };
   const char *source = "kernel void k(global float *x) {\n"
                        "   x[get_global_id(0)] = as_float((int)get_global_id(0)) * 2;\n"
                        "}";
   for (unsigned round = 0; round < 4; round++) {
      bool may_flush = round % 2 == 0;
      const cl_uint *out =
         tf_run_kernel(tf_build_kernel(source, may_flush ? "-cl-denorms-are-zero" : ""),
                       COUNT * sizeof(cl_uint), NULL, COUNT, 0);
      for (cl_uint i = 0; i < COUNT; i++)
         TF_CHECK(out[i] == 2 * i || (may_flush && out[i] == 0));
      volatile float tiny = 0x1p-140f;
      TF_CHECK(fpclassify(tiny * 2) == FP_SUBNORMAL);
   }
}
