/* Loops, barriers, calls, and what must not trap in lanes that are switched off. */
#include "run.h"

static bool
is_lavapipe(void)
{
   const char *name = TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_NAME);
   return strstr(name, "zink") && strstr(name, "llvmpipe");
}

TF_TEST(a_loop_may_run_for_long)
{
   if (is_lavapipe())
      tf_test_skip("an old lavapipe ends a work-item's loops after 65535 rounds in all");
   const cl_uint counts[] = {70000, 3, 300000, 65536};
   const cl_uint *out = tf_run("kernel void k(global uint *v) {\n"
                               "   uint n = v[get_global_id(0)], x = 1;\n"
                               "   for (uint i = 0; i < n; i++) x = x * 5 + i;\n"
                               "   v[get_global_id(0)] = x;\n"
                               "}",
                               sizeof(counts), counts, TF_COUNT(counts), 0);
   for (unsigned item = 0; item < TF_COUNT(counts); item++) {
      cl_uint x = 1;
      for (cl_uint i = 0; i < counts[item]; i++)
         x = x * 5 + i;
      TF_CHECK_EQ(out[item], x);
   }
}

TF_TEST(barriers_hold_in_nested_loops_and_odd_groups)
{
   enum {
      GROUP = 13,
      ROUNDS = 2 * 3
   };
   const cl_int *out = tf_run("kernel void k(global int *out) {\n"
                              "   local int ring[13];\n"
                              "   int i = get_local_id(0), value = get_global_id(0);\n"
                              "   if (value < 0) return;\n"
                              "   for (int a = 0; a < get_num_groups(0); a++)\n"
                              "      for (int b = 0; b <= get_num_groups(0); b++) {\n"
                              "         ring[i] = value;\n"
                              "         barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "         value = ring[(i + 1) % 13];\n"
                              "         barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "      }\n"
                              "   out[get_global_id(0)] = value;\n"
                              "}",
                              sizeof(cl_int[2][GROUP]), NULL, 2 * (size_t)GROUP, GROUP);
   for (int i = 0; i < 2 * GROUP; i++)
      TF_CHECK_EQ(out[i], i / GROUP * GROUP + (i + ROUNDS) % GROUP);
}

TF_TEST(division_never_traps)
{
   const cl_long values[] = {INT64_MIN, -1, 0, INT32_MIN, 0, 0, 0};
   const cl_long *out =
      tf_run("int quotient(int a, int b) { return a / b + a % b; }\n"
             "long wide(long a, long b) { return a / b + a % b; }\n"
             "kernel void k(global long *v) {\n"
             "   size_t i = get_global_id(0);\n"
             "   v[4] = wide(v[0], v[1 + i]) + (ulong)v[0] / v[2] + quotient(v[3], v[1 + i]);\n"
             "   v[5] = quotient(INT_MIN, -1) + wide(LONG_MIN, -1) + quotient(1, 0) + wide(1, 0);\n"
             "   v[6] = 1;\n"
             "}",
             sizeof(values), values, 2, 0);
   TF_CHECK_EQ(out[6], 1);
}

TF_TEST(a_load_that_no_work_item_reaches_is_not_made)
{
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global int *out, global int *optional, long far, int count) {\n"
      "   int sum = 1;\n"
      "   if (optional) sum += *optional;\n"
      "   for (int i = 0; i < count; i++) sum += optional[i];\n"
      "   for (int i = 0; i <= count; i++) sum += out[8 + i * far];\n"
      "   local int table[2];\n"
      "   table[0] = 0;\n"
      "   barrier(CLK_LOCAL_MEM_FENCE);\n"
      "   if (count) sum += table[(int)(far >> 12)];\n"
      "   out[get_global_id(0)] = sum;\n"
      "}",
      "");
   cl_mem none = NULL;
   cl_long far = 1LL << 40;
   cl_int count = 0;
   TF_SET_ARG(kernel, 1, none);
   TF_SET_ARG(kernel, 2, far);
   TF_SET_ARG(kernel, 3, count);
   const cl_int *out = tf_run_kernel(kernel, 9 * sizeof(cl_int), NULL, 8, 0);
   TF_CHECK_EQ(out[7], 1);
}

TF_TEST(loop_hints_are_accepted)
{
   const cl_int *out =
      tf_run("kernel void k(global int *out) {\n"
             "   int id = get_global_id(0), n = id, sum = 0;\n"
             "   do { if (n > 1) sum += n; n /= 2; } while (n);\n"
             "#pragma unroll 2\n"
             "   for (int i = 0; i < id; i++) { if (i == 1) continue; sum += 100; }\n"
             "   out[id] = sum;\n"
             "}",
             5 * sizeof(cl_int), NULL, 5, 0);
   TF_CHECK_EQ(out[4], 306);
}

TF_TEST(jumps_into_a_loop_are_followed)
{
   const cl_int *out =
      tf_run("kernel void k(global int *out) {\n"
             "   int n = get_global_id(0), sum = 0;\n"
             "   if (n & 1) goto middle;\n"
             "top: sum += 10;\n"
             "middle:\n"
             "   switch (n) { case 0: sum += 100; case 1: sum++; break; default: sum += 2; }\n"
             "   if (n-- > 0) goto top;\n"
             "   out[get_global_id(0)] = sum;\n"
             "}",
             4 * sizeof(cl_int), NULL, 4, 0);
   const cl_int expected[] = {111, 112, 134, 136};
   TF_CHECK(!memcmp(out, expected, sizeof(expected)));
}

/* Inlined everywhere, this would be over a hundred thousand instructions. */
TF_TEST(a_large_function_is_called_from_many_places)
{
   if (is_lavapipe())
      tf_test_skip("Zink takes no calls, and lavapipe needs minutes for the inlined kernel");
   const cl_uint *out = tf_run(
      "#define X4(s) s s s s\n"
      "constant uint table[4] = {3, 5, 7, 11};\n"
      "uint stir(uint *state, global uint *seed) {\n"
      "   X4(X4(state[0] = state[0] * table[state[1] & 3] + *seed; state[1] ^= state[0] >> 7;))\n"
      "   return state[0] + get_global_id(0);\n"
      "}\n"
      "kernel void k(global uint *out) {\n"
      "   uint state[2] = {get_global_id(0), 1}, sum = 0;\n"
      "   X4(X4(X4(X4(sum += stir(state, out + 9); sum ^= stir(state, out + 9);))))\n"
      "   out[get_global_id(0)] = sum;\n"
      "}",
      10 * sizeof(cl_uint), (cl_uint[10]){[9] = 99}, 9, 0);
   static const cl_uint table[4] = {3, 5, 7, 11};
   for (cl_uint id = 0; id < 9; id++) {
      cl_uint state[2] = {id, 1}, sum = 0;
      for (unsigned call = 0; call < 512; call++) {
         for (unsigned i = 0; i < 16; i++) {
            state[0] = state[0] * table[state[1] & 3] + 99;
            state[1] ^= state[0] >> 7;
         }
         sum = call % 2 ? sum ^ (state[0] + id) : sum + state[0] + id;
      }
      TF_CHECK_EQ(out[id], sum);
   }
}

TF_TEST(a_pointer_may_stay_unset_where_it_is_not_used)
{
   const cl_int *out = tf_run("kernel void k(global int *out) {\n"
                              "   global int *p;\n"
                              "   p = out[0] ? p + 1 : out + 1;\n"
                              "   *p = 5;\n"
                              "}",
                              2 * sizeof(cl_int), NULL, 1, 1);
   TF_CHECK_EQ(out[1], 5);
}

TF_TEST(a_pointer_outlives_an_unrolled_loop)
{
   const cl_int *out = tf_run("kernel void k(global int *out) {\n"
                              "   global int *p;\n"
                              "   while (!out[0]) {\n"
                              "      for (int i = 0; i < 5; i++) p = &out[get_global_id(0) + 2];\n"
                              "      if (!out[1]) { *p = 5; return; }\n"
                              "   }\n"
                              "}",
                              3 * sizeof(cl_int), NULL, 1, 1);
   TF_CHECK_EQ(out[2], 5);
}

TF_TEST(vectors_may_be_stored_through_an_unset_pointer_where_nobody_comes)
{
   const cl_uint *out = tf_run("kernel void k(global uint *out) {\n"
                               "   private float *unset;\n"
                               "   if (out[0]) vstore2(vload2(1, unset) + 1, 0, unset);\n"
                               "   out[0] = 7;\n"
                               "}",
                               sizeof(cl_uint), NULL, 1, 1);
   TF_CHECK_EQ(out[0], 7);
}

TF_TEST(code_that_is_never_reached_need_not_make_sense)
{
   const cl_int *out =
      tf_run("kernel void k(global int *out) {\n"
             "   int3 v __attribute__((annotate(\"note\"))) = 7;\n"
             "   __builtin_prefetch(0);\n"
             "   if (out[0]) {\n"
             "      v[3] = *(global int *)0;\n"
             "      *(global int *)0 = v[3];\n"
             "   }\n"
             "   ((global struct { int a __attribute__((annotate(\"note\"))); } *)out)->a = v.z;\n"
             "}",
             sizeof(cl_int), NULL, 1, 1);
   TF_CHECK_EQ(*out, 7);
}
