/* printf, from the kernel to standard output. */
#include <stdio.h>
#include <unistd.h>

#include "run.h"

static FILE *file;
static int saved;

static void
begin_capture(void)
{
   file = tmpfile();
   TF_CHECK(file && fflush(stdout) == 0);
   saved = dup(STDOUT_FILENO);
   dup2(fileno(file), STDOUT_FILENO);
}

/* Takes the result of the last call that could print. */
static const char *
end_capture(cl_int result)
{
   dup2(saved, STDOUT_FILENO);
   close(saved);
   TF_OK(result);

   off_t size = lseek(fileno(file), 0, SEEK_END);
   char *text = tf_scratch(size + 1);
   TF_CHECK_EQ(pread(fileno(file), text, size, 0), size);
   fclose(file);
   return text;
}

/* Returns what the kernel printed. Its buffer has an int for each work-item. */
static const char *
capture_kernel(cl_kernel kernel, size_t count, const cl_int **results)
{
   begin_capture();
   *results = tf_run_kernel(kernel, count * sizeof(cl_int), NULL, count, 0);
   return end_capture(clFinish(tf_queue()));
}

static const char *
capture(const char *source, size_t count, const cl_int **results)
{
   return capture_kernel(tf_build_kernel(source, "-w"), count, results);
}

static const char *
print(const char *arguments)
{
   char source[512];
   snprintf(source, sizeof(source), "kernel void k(global int *r) { *r = printf(%s); }", arguments);
   const cl_int *result;
   const char *text = capture(source, 1, &result);
   TF_CHECK_EQ(*result, 0);
   return text;
}

TF_TEST(scalars_follow_their_conversions)
{
   TF_CHECK_STR(print("\"%d|%5u|%-4x|%#o|%hhd|%lu|%c|100%%\", -1, 2, 255, 8, 200, -1L, 'z'"),
                "-1|    2|ff  |010|-56|18446744073709551615|z|100%");
   TF_CHECK_STR(print("\"%f %.2e %g %a %+08.1f\", 1.5f, 1234.0f, INFINITY, 0.5f, 2.25f"),
                "1.500000 1.23e+03 inf 0x1p-1 +00002.2");
}

TF_TEST(halves_print_alone_and_as_vectors)
{
   tf_need_extension("cl_khr_fp16");
   const cl_int *result;
   TF_CHECK_STR(capture("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                        "kernel void k(global int *r) {"
                        "   printf(\"%g %v3hg\", (half)0.1f, (half3)(1, -2.5f, 65504)); }",
                        1, &result),
                "0.0999756 1,-2.5,65504");
}

TF_TEST(vectors_are_joined_by_commas)
{
   TF_CHECK_STR(
      print("\"%v3hhd %.1v2hlf %v2hu\", (char3)(-1, 2, 3), (float2)(1, 2), (ushort2)(65535)"),
      "-1,2,3 1.0,2.0 65535,65535");
   TF_CHECK_STR(print("\"%v4lx\", (ulong4)(0x123456789abcdef0, 1, 2, -1)"),
                "123456789abcdef0,1,2,ffffffffffffffff");
   TF_CHECK_STR(print("\"%v16ld\", (long16)(LONG_MIN, 1, 2, 3, (long8)4, 5, 6, 7, LONG_MAX)"),
                "-9223372036854775808,1,2,3,4,4,4,4,4,4,4,4,5,6,7,9223372036854775807");
}

TF_TEST(strings_may_be_chosen_at_run_time)
{
   TF_CHECK_STR(print("\"%s|%5.2s|%s\", *r ? \"yes\" : \"no\", \"abc\", \"%d tail\" + 3"),
                "no|   ab|tail");
}

TF_TEST(a_bad_conversion_is_printed_as_written)
{
   TF_CHECK_STR(print("\"%n %d %d %\", 4"), "%n 4 %d %");
}

TF_TEST(a_full_buffer_loses_whole_calls)
{
   size_t count = TF_QUERY(size_t, clGetDeviceInfo, tf_device(), CL_DEVICE_PRINTF_BUFFER_SIZE) / 8;
   const cl_int *results;
   const char *text = capture("kernel void k(global int *r) {\n"
                              "   int id = get_global_id(0);\n"
                              "   r[id] = printf(\"%08x %08x\\n\", id, id);\n"
                              "}",
                              count, &results);
   size_t printed = 0;
   for (size_t i = 0; i < count; i++) {
      TF_CHECK(results[i] == 0 || results[i] == -1);
      printed += results[i] == 0;
   }
   TF_CHECK(printed > 0 && printed < count);
   TF_CHECK_EQ(strlen(text), printed * 18);
   for (; *text; text += 18)
      TF_CHECK(!memcmp(text, text + 9, 8));
}

TF_TEST(sizes_and_differences_have_their_modifiers)
{
   TF_CHECK_STR(print("\"%zu %zx %td\", (size_t)1 << 40, sizeof(long16), (ptrdiff_t)-5"),
                "1099511627776 80 -5");
}

TF_TEST(strings_may_come_from_a_table)
{
   const cl_int *result;
   TF_CHECK_STR(capture("constant char *constant names[] = {\"zero\", \"one %s\"};\n"
                        "kernel void k(global int *r) { printf(\"%s\", names[*r]); }",
                        1, &result),
                "zero");
}

/* The kernel holds the last reference to its program. */
TF_TEST(destructors_run_in_reverse_when_the_program_goes)
{
   cl_kernel kernel = tf_build_kernel(
      "struct loud { int n; loud(int x) : n(x) {} ~loud() { printf(\"%d \", n); } };\n"
      "loud a(1), b[] = {2, 3};\n"
      "kernel void k(global int *r) {\n"
      "   a.n = 9;\n"
      "   static loud late(4);\n"
      "   if (*r) { static loud never(5); }\n"
      "}",
      "-cl-std=CLC++2021");
   const cl_int *result;
   TF_CHECK_STR(capture_kernel(kernel, 1, &result), "4 3 2 9 ");
}

TF_TEST(destructors_run_before_a_program_is_built_again)
{
   cl_program program = tf_build("#ifdef __opencl_cpp_global_destructor\n"
                                 "struct loud { ~loud() __global { printf(\"%d \", N); } } a;\n"
                                 "#endif\n"
                                 "kernel void k() {}",
                                 "-cl-std=CLC++2021 -DN=1");
   TF_OK(clReleaseKernel(TF_CREATE(clCreateKernel, program, "k")));
   begin_capture();
   TF_CHECK_STR(
      end_capture(clBuildProgram(program, 0, NULL, "-cl-std=CLC++2021 -DN=2", NULL, NULL)), "1 ");
   TF_OK(clReleaseKernel(TF_CREATE(clCreateKernel, program, "k")));
   begin_capture();
   TF_CHECK_STR(end_capture(clReleaseProgram(program)), "2 ");
}
