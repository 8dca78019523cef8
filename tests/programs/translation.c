/* OpenCL C that Clang or the SPIR-V translator get wrong without help. */
#include "programs.h"

TF_TEST(waiting_for_a_copy_needs_no_generic_pointer)
{
   const char *source = "kernel void k(global int *out) {"
                        "  local int staged[1];"
                        "  staged[0] = 6;"
                        "  barrier(CLK_LOCAL_MEM_FENCE);"
                        "  event_t copied = async_work_group_copy(out, staged, 1, 0);"
                        "  wait_group_events(1, &copied);"
                        "}";
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 6);
}

TF_TEST(integer_conversions_may_name_a_rounding_mode)
{
   TF_CHECK_EQ(result_of(tf_build(STORE("convert_char_sat_rte(*out + 300) + convert_char_sat(*out)"
                                        "+ convert_uint2_sat_rtz((int2)(*out - 1)).y"
                                        "+ convert_long_rtp(*out + 1) + convert_uint_rtn(*out)"),
                                  NULL)),
               128);
}

TF_TEST(odd_parts_of_a_variable_can_be_copied)
{
   const char *source = "typedef struct { uchar b[5]; } Five;"
                        "kernel void k(global int *out) {"
                        "  union { uchar8 all; Five part; } u;"
                        "  u.all = (uchar8)(1, 2, 3, 4, 5, 6, 7, 8);"
                        "  u.part = *(global Five *)out;"
                        "  uchar8 all = u.all;"
                        "  *out = all.s4 + all.s5;"
                        "}";
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 6);
}

TF_TEST(a_program_may_have_many_kernels)
{
   enum {
      COUNT = 300,
      MAX_LENGTH = 96
   };
   char *source = tf_scratch(COUNT * MAX_LENGTH), *end = source;
   end = stpcpy(end, STORE("get_global_size(0) + 10 * get_work_dim() + 100 * get_local_size(5)"));
   for (unsigned i = 1; i < COUNT; i++)
      end += sprintf(end, "kernel void k%u(global int *out) { *out = get_global_size(1); }", i);
   cl_program program = tf_build(source, NULL);
   TF_CHECK_EQ(TF_QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), COUNT);
   TF_CHECK_EQ(result_of(program), 111);
}

TF_TEST(a_program_may_overload_a_built_in)
{
   const char *source =
      "__attribute__((overloadable)) float sin(float x, float y) { return x + y; }"
      "__attribute__((overloadable)) int rotate(int x) { return x + 1; }" STORE(
         "sin(*out + 1.0f, 2.0f) + rotate(*out)");
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 4);
}

TF_TEST(any_loop_may_have_a_hint)
{
   const char *source = "kernel void k(global int *out) {\n"
                        "  int i = *out, sum = 0;\n"
                        "#pragma unroll 4\n"
                        "  while (i < 8) { if (++i & 1) continue; sum += i; }\n"
                        "#pragma unroll\n"
                        "  do { if (++sum > 22) break; } while (sum < 30);\n"
                        "#pragma unroll\n"
                        "  for (int a = 0; a < 2; a++)\n"
                        "#pragma nounroll\n"
                        "    for (int b = 0; b < i; b++)\n"
                        "      switch (b) { case 0: sum++; continue; default: goto done; }\n"
                        "done:\n"
                        "  *out = sum;\n"
                        "}";
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 24);
}

TF_TEST(definitions_may_be_marked_as_used)
{
   TF_CHECK_EQ(result_of(tf_build("__attribute__((used)) constant int u = 3;" STORE("u"), NULL)),
               3);
}

TF_TEST(overflow_can_be_checked)
{
   TF_CHECK_EQ(
      result_of(tf_build(STORE("__builtin_add_overflow(*out + 1, INT_MAX, out + 1)"), NULL)), 1);
}

#define ROWS "constant int row[] = {1, 2}; constant int *constant rows[] = {row + 1, row, 0};"

TF_TEST(constant_data_may_hold_addresses)
{
   TF_CHECK_EQ(
      result_of(tf_build(ROWS STORE("*rows[*out] + 10 * *rows[1] + 100 * !rows[2]"), NULL)), 112);
   const char *source = "typedef struct { int length; constant char *text; } Word;"
                        "constant Word words[] = {{2, \"ab\"}, {3, \"xyz\"}};"
                        "constant Word *constant first = words;"
                        "char last(Word word) { return word.text[word.length - 1]; }"
                        "kernel void k(global int *out) {"
                        "  constant char *own[] = {\"p\", \"q\"};"
                        "  *out = last(first[*out + 1]) - own[*out][0];"
                        "}";
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 'z' - 'p');
}

TF_TEST(addresses_in_constant_data_survive_a_link)
{
   const cl_program objects[] = {
      compiled(from_source(ROWS "constant char *constant names[] = {\"ab\", \"xyz\"};"), NULL),
      compiled(from_source("extern constant int *constant rows[3];"
                           "extern constant char *constant names[2];"
                           "kernel void k(global int *out) {"
                           "  int i = get_global_id(0);"
                           "  *out = max(*rows[i], 1) + 10 * (names[i + 1][2] - 'a') + !rows[2];"
                           "}"),
               NULL),
   };
   TF_CHECK_EQ(result_of(linked(NULL, 2, objects)), 253);

   const char *source = "typedef struct { int length; constant char *text; } Word;"
                        "constant Word words[] = {{2, \"ab\"}, {2, &\"xyz\"[1]}};"
                        "constant Word *constant last = words + 1;" STORE("last->text[*out + 1]");
   cl_program object = compiled(from_source(source), NULL);
   TF_CHECK_EQ(result_of(linked(NULL, 1, &object)), 'z');
}
