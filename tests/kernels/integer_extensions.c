/* Dot products, bit fields, hints and clocks. */
#include <stdint.h>
#include <stdio.h>

#include "run.h"

#define COUNT 1024

static void *
random_bytes(size_t size)
{
   static const uint8_t extremes[] = {0, 0x7f, 0x80, 0xff};
   uint8_t *bytes = tf_scratch(size);
   uint32_t state = 1;
   for (size_t i = 0; i < size; i++) {
      state = state * 1664525 + 1013904223;
      bytes[i] = i % 1024 < 512 ? extremes[state >> 30] : state >> 24;
   }
   return bytes;
}

static int64_t
dot(uint32_t a, bool a_signed, uint32_t b, bool b_signed)
{
   int64_t sum = 0;
   for (unsigned shift = 0; shift < 32; shift += 8) {
      sum += (a_signed ? (int64_t)(int8_t)(a >> shift) : (uint8_t)(a >> shift)) *
             (b_signed ? (int8_t)(b >> shift) : (uint8_t)(b >> shift));
   }
   return sum;
}

static uint32_t
saturate(int64_t value, int64_t low, int64_t high)
{
   return value < low ? low : value > high ? high : value;
}

TF_TEST(dot_products_take_either_sign_and_saturate)
{
   tf_need_extension("cl_khr_integer_dot_product");
   const uint32_t(*in)[16] = random_bytes(COUNT * sizeof(*in));
   /* The barrier keeps the groups, and each size gives a CPU another length of vector. */
   for (size_t group = 1; group <= 32; group *= 2) {
      const uint32_t(*out)[16] = tf_run(
         "kernel void k(global uint *rows) {\n"
         "   global uint *row = rows + 16 * get_global_id(0);\n"
         "   uint a = row[0], b = row[1], c = row[2], shared = rows[0];\n"
         "   char4 sa = *(global char4 *)row; uchar4 ub = vload4(1, (global uchar *)row);\n"
         "   barrier(CLK_GLOBAL_MEM_FENCE);\n"
         "   row[3] = dot(sa, as_char4(b)); row[4] = dot(as_uchar4(a), ub) + c;\n"
         "   row[5] = dot(sa, ub); row[6] = dot(ub.wzyx, sa.wzyx) + sa.y;\n"
         "   row[7] = dot_4x8packed_ss_int(shared, b); row[8] = dot_4x8packed_uu_uint(a, shared);\n"
         "   row[9] = dot_4x8packed_us_int(a, b);\n"
         "   row[10] = dot_acc_sat(sa, as_char4(b), (int)c);\n"
         "   row[11] = dot_acc_sat_4x8packed_uu_uint(a, b, c);\n"
         "   row[12] = dot_acc_sat_4x8packed_su_int(a, b, c);\n"
         "}",
         COUNT * sizeof(*in), in, COUNT, group);
      for (unsigned i = 0; i < COUNT; i++) {
         uint32_t a = in[i][0], b = in[i][1], c = in[i][2];
         const uint32_t expected[] = {
            dot(a, true, b, true),
            dot(a, false, b, false) + c,
            dot(a, true, b, false),
            dot(a, true, b, false) + (int8_t)(a >> 8),
            dot(in[0][0], true, b, true),
            dot(a, false, in[0][0], false),
            dot(a, false, b, true),
            saturate(dot(a, true, b, true) + (int32_t)c, INT32_MIN, INT32_MAX),
            saturate(dot(a, false, b, false) + c, 0, UINT32_MAX),
            saturate(dot(a, true, b, false) + (int32_t)c, INT32_MIN, INT32_MAX),
         };
         for (unsigned e = 0; e < TF_COUNT(expected); e++)
            TF_CHECK_MSG(out[i][3 + e] == expected[e], "result %u of %#x, %#x, %#x", e, a, b, c);
      }
   }
}

static void
check_bit_fields(const char *type, unsigned bits)
{
   char options[32];
   snprintf(options, sizeof(options), "-D T=%s -D U=u%s", type, type);
   size_t count = (size_t)(bits + 1) * (bits + 1);
   const uint64_t(*in)[4] = random_bytes(count * sizeof(*in));
   const uint64_t(*out)[4] = tf_run_kernel(
      tf_build_kernel(
         "kernel void k(global ulong4 *rows) {\n"
         "   uint i = get_global_id(0), bits = 8 * sizeof(T), offset = i / (bits + 1);\n"
         "   uint count = min(i % (bits + 1), bits - offset);\n"
         "   T x = rows[i].x, y = rows[i].y;\n"
         "   rows[i] = (ulong4)((U)bitfield_insert(x, y, offset, count), (U)bit_reverse(x),\n"
         "                      bitfield_extract_unsigned(x, offset, count),\n"
         "                      (long)bitfield_extract_signed((U)x, offset, count));\n"
         "}",
         options),
      count * sizeof(*in), in, count, 0);
   for (size_t i = 0; i < count; i++) {
      unsigned offset = i / (bits + 1), length = i % (bits + 1);
      length = length < bits - offset ? length : bits - offset;
      uint64_t x = in[i][0], y = in[i][1], expected[4] = {0};
      for (unsigned bit = 0; bit < bits; bit++) {
         expected[0] |= ((bit - offset < length ? y >> (bit - offset) : x >> bit) & 1) << bit;
         expected[1] |= (x >> (bits - 1 - bit) & 1) << bit;
         expected[2] |= bit < length ? (x >> (offset + bit) & 1) << bit : 0;
      }
      bool is_negative = length && expected[2] >> (length - 1);
      expected[3] = expected[2] | (is_negative ? UINT64_MAX << (length - 1) : 0);
      TF_CHECK_MSG(!memcmp(out[i], expected, sizeof(expected)), "%s, %u bits from %u", type, length,
                   offset);
   }
}

TF_TEST(bit_fields_have_any_place_and_length)
{
   tf_need_extension("cl_khr_extended_bit_ops");
   check_bit_fields("char", 8);
   check_bit_fields("short", 16);
   check_bit_fields("int", 32);
   check_bit_fields("long", 64);
}

TF_TEST(hints_leave_results_alone)
{
   tf_need_extension("cl_khr_expect_assume");
   const cl_int *out =
      tf_run("kernel void k(global int *out) {\n"
             "   int i = get_global_id(0);\n"
             "   __builtin_assume(i < 4);\n"
             "   out[i] = __builtin_expect(i, 2) + (__builtin_expect(i == 3, 0) ? 10 : 0);\n"
             "   if (__builtin_expect(i, 1)) out[i] += 60 / i; else out[i] = -1;\n"
             "   if (!__builtin_expect(i != 2, 1)) out[i] *= 2;\n"
             "}",
             4 * sizeof(*out), NULL, 4, 0);
   TF_CHECK(!memcmp(out, (cl_int[]){-1, 61, 64, 33}, 4 * sizeof(*out)));
}

/* A clock that stood still would never end the loop, so its rounds are bounded. */
TF_TEST(each_clock_advances)
{
   tf_need_extension("cl_khr_kernel_clock");
   const cl_int *out = tf_run(
      "#define CHECK(scope) { \\\n"
      "   ulong first = clock_read_##scope(), last = first; \\\n"
      "   for (int i = 0; i < 1 << 24 && last == first; i++) last = clock_read_##scope(); \\\n"
      "   uint2 words = clock_read_hilo_##scope(); \\\n"
      "   out[get_global_id(0)] += first < last && last <= upsample(words.hi, words.lo) ? 1 : -9; }\n"
      "kernel void k(global int *out) {\n"
      "#ifdef __opencl_c_kernel_clock_scope_device\n CHECK(device)\n#endif\n"
      "#ifdef __opencl_c_kernel_clock_scope_work_group\n CHECK(work_group)\n#endif\n"
      "#ifdef __opencl_c_kernel_clock_scope_sub_group\n CHECK(sub_group)\n#endif\n"
      "}",
      64 * sizeof(*out), NULL, 64, 0);
   const cl_device_info clock_capabilities = 0x1076;
   cl_bitfield scopes = TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(), clock_capabilities);
   for (unsigned i = 0; i < 64; i++)
      TF_CHECK_EQ(out[i], __builtin_popcountl(scopes));
}
