/* Kernels on explicit vectors, for which the cpu driver may give each component a lane. */
#include <stdio.h>

#include "run.h"

enum {
   ITEMS = 1003, /* The last group of the driver's choosing overhangs. */
   WORDS = 32 * ITEMS,
   STEPS = 5,
};

static cl_uint
word(size_t index)
{
   return (cl_uint)index * 2654435761u >> 12;
}

/* The body sees `in`, `out`, its index `i`, and V, LOAD and STORE for vectors of that length. */
static const cl_uint *
run(unsigned length, const char *body)
{
   char source[1024];
   snprintf(source, sizeof(source),
            "#define V uint%u\n#define LOAD vload%u\n#define STORE vstore%u\n"
            "kernel void k(global uint *out, global const uint *in, uint steps) {\n"
            "uint i = get_global_id(0);\n%s }",
            length, length, length, body);
   cl_uint *words = tf_scratch(WORDS * sizeof(*words));
   for (size_t i = 0; i < WORDS; i++)
      words[i] = word(i);
   cl_kernel kernel = tf_build_kernel(source, "");
   cl_mem in = tf_buffer(WORDS * sizeof(*words), words);
   TF_SET_ARG(kernel, 1, in);
   TF_SET_ARG(kernel, 2, (cl_uint){STEPS});
   const cl_uint *out = tf_run_kernel(kernel, WORDS * sizeof(*words), NULL, ITEMS, 0);
   TF_OK(clReleaseMemObject(in));
   return out;
}

TF_TEST(sliding_windows_are_summed)
{
   for (size_t n = 4; n <= 16; n *= 2) {
      const cl_uint *out =
         run(n, "V sum = 0;\n"
                "for (uint k = 0; k < steps; k++) sum += LOAD(i, in + k) * in[k];\n"
                "STORE(sum, i, out);");
      for (size_t i = 0; i < WORDS; i++) {
         cl_uint sum = 0;
         for (size_t k = 0; k < STEPS && i < n * ITEMS; k++)
            sum += word(i + k) * word(k);
         TF_CHECK_EQ(out[i], sum);
      }
   }
}

TF_TEST(components_change_places_and_leave_loops_of_their_own)
{
   const cl_uint *out =
      run(4, "V v = LOAD(i, in);\n"
             "for (uint k = 0; k < i % steps; k++)\n"
             "   v = v.yzwx * (V)(3, 5, 7, 9) + LOAD(i + k, in).wzyx;\n"
             "if (v.z & 1) out[i] = v.x + v.y; else vstore2(v.wx, i, out + 2048);");
   for (size_t i = 0; i < ITEMS; i++) {
      cl_uint v[4], old[4];
      for (size_t c = 0; c < 4; c++)
         v[c] = word(4 * i + c);
      for (size_t k = 0; k < i % STEPS; k++) {
         memcpy(old, v, sizeof(v));
         for (cl_uint c = 0; c < 4; c++)
            v[c] = old[(c + 1) % 4] * (3 + 2 * c) + word(4 * (i + k) + 3 - c);
      }
      TF_CHECK_EQ(out[i], v[2] & 1 ? v[0] + v[1] : 0);
      TF_CHECK_EQ(out[2048 + 2 * i], v[2] & 1 ? 0 : v[3]);
      TF_CHECK_EQ(out[2049 + 2 * i], v[2] & 1 ? 0 : v[0]);
   }
}

TF_TEST(a_work_item_reads_its_own_vectors_back_at_an_offset)
{
   const cl_uint *out =
      run(8, "global uint *own = out + 16 * i;\n"
             "STORE(LOAD(i, in), 0, own);\n"
             "for (uint k = 0; k < steps; k++) STORE(LOAD(0, own + k) + 1, 0, own + k + 1);");
   for (size_t i = 0; i < ITEMS; i++) {
      cl_uint own[16] = {0};
      for (size_t c = 0; c < 8; c++)
         own[c] = word(8 * i + c);
      for (size_t k = 0; k < STEPS; k++) {
         for (size_t c = 8; c-- > 0;)
            own[k + 1 + c] = own[k + c] + 1;
      }
      TF_CHECK(memcmp(out + 16 * i, own, sizeof(own)) == 0);
   }
}

TF_TEST(constants_are_taken_apart_into_vectors)
{
   const cl_uint *out =
      tf_run("kernel void k(global uint4 *out) {\n"
             "   out[0] = convert_uint4(as_uchar4(0x01020304));\n"
             "   out[1].xy = as_uint2(0x500000006UL) ^ as_uint2(-2.0f * (float2)1);\n"
             "   out[1].z = as_ushort2(1.0f).y + as_uchar3(0x70000).z;\n"
             "   out[1].w = as_float2(0x4100000000000000L).y;\n"
             "}",
             8 * sizeof(cl_uint), NULL, 1, 1);
   const cl_uint expected[] = {4, 3, 2, 1, 0xc0000006, 0xc0000005, 0x3f87, 8};
   TF_CHECK(memcmp(out, expected, sizeof(expected)) == 0);
}

TF_TEST(every_second_component_is_negated)
{
   const cl_uint *out = run(8, "float8 x = convert_float8(LOAD(i, in));\n"
                               "x = 2 * x + x.s10325476 * (float8)(-1, 1, -1, 1, -1, 1, -1, 1);\n"
                               "STORE(as_uint8(convert_int8(x)), i, out);");
   for (size_t i = 0; i < (size_t)8 * ITEMS; i++)
      TF_CHECK_EQ(out[i], 2 * word(i) + (i % 2 ? word(i - 1) : -word(i + 1)));
}
