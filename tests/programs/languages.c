/* OpenCL C 2.0 and C++ for OpenCL. */
#include "programs.h"

#define CXX "-cl-std=CLC++2021"

TF_TEST(each_name_of_cxx_has_its_version)
{
   const char *source = STORE("__OPENCL_CPP_VERSION__");
   cl_version version = TF_QUERY(cl_version, clGetDeviceInfo, tf_device(),
                                 CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT);
   TF_CHECK_EQ(result_of(built(from_source(source), "-cl-std=CLC++")),
               100 * CL_VERSION_MAJOR(version));
   TF_CHECK_EQ(result_of(built(from_source(source), CXX)), 202100);
}

TF_TEST(cxx_has_templates_classes_and_lambdas)
{
   const char *source =
      "template <class T, int N> struct array {\n"
      "   T items[N];\n"
      "   T *begin() { return items; }\n"
      "   T *end() { return items + N; }\n"
      "   template <class F> void each(F f) { for (T &item : *this) f(item); }\n"
      "};\n"
      "struct base { int a = 1; };\n"
      "struct other { float b = 2; float twice() const { return 2 * b; } };\n"
      "struct both : base, other { int &target; both(int &t) : target(t) {} ~both() { target++; } };\n"
      "constexpr int square(int x) { return x * x; }\n"
      "kernel void k(global int *out) {\n"
      "   array<int, square(2)> own = {{1, 2, 3, 4}};\n"
      "   int sum = 0;\n"
      "   own.each([&](int x) { sum += x; });\n"
      "   reinterpret_cast<global array<int, 3> *>(out + 1)->each([=](int &x) { x = sum; });\n"
      "   { both b(sum); other *o = &b; sum += o->twice() * 100; }\n"
      "   *out = sum + out[3] * 1000;\n"
      "}";
   TF_CHECK_EQ(result_of(built(from_source(source), CXX)), 10411);
   TF_CHECK_EQ(result_of(built(from_source(source), "-cl-std=CLC++")), 10411);
}

TF_TEST(a_constexpr_array_can_be_indexed)
{
   const char *source = "constexpr int table[] = {4, 5, 6};\n"
                        "kernel void k(global int *out) {\n"
                        "   constexpr int own[] = {10, 20};\n"
                        "   *out = table[*out + 1] + own[*out + 1];\n"
                        "}";
   TF_CHECK_EQ(result_of(built(from_source(source), CXX)), 25);
}

TF_TEST(cxx_has_the_built_in_functions)
{
   const char *source = "kernel void k(global int *out) {\n"
                        "   local atomic_int count;\n"
                        "   atomic_init(&count, 5);\n"
                        "   barrier(CLK_LOCAL_MEM_FENCE);\n"
                        "   float whole, part = fract(2.5f + *out, &whole);\n"
                        "   int *generic_out = out;\n"
                        "   vstore2(convert_int2_rte((float2)(whole, 10 * part)), 1, out);\n"
                        "   *to_global(generic_out) = 100 * atomic_fetch_add(&count, 1) +\n"
                        "      10 * out[2] + out[3] + get_global_id(0);\n"
                        "}";
   TF_CHECK_EQ(result_of(built(from_source(source), CXX)), 525);
   TF_CHECK_EQ(result_of(built(from_source(source), "-cl-std=CLC++")), 525);
}

static bool
has(cl_program program, cl_program_info query)
{
   return TF_QUERY(cl_bool, clGetProgramInfo, program, query);
}

#define COUNTER                                                                                    \
   "inline int next() { static int count; return ++count; }\n"                                     \
   "struct numbered { int number; numbered() : number(next()) {} };\n"

TF_TEST(constructors_run_once_before_any_kernel)
{
   cl_program program = built(from_source(COUNTER "numbered a, b[2];\n" STORE(
                                 "a.number * 100 + b[1].number * 10 + next()")),
                              CXX);
   TF_CHECK(has(program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
   TF_CHECK(!has(program, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
   TF_CHECK_EQ(run(program), 134);
   TF_CHECK_EQ(run(program), 135);
   TF_CHECK_EQ(result_of(built(from_binary(binary_of(program)), NULL)), 134);
}

TF_TEST(linked_objects_share_inline_definitions_and_are_all_constructed)
{
   cl_program parts[] = {
      compiled(from_source(COUNTER "numbered a; template <class T> T same(T x) { return x; }\n"
                                   "template int same<int>(int);"),
               CXX),
      compiled(
         from_source(COUNTER "extern numbered a; numbered b; template <class T> T same(T);\n" STORE(
            "same<int>(a.number * 100 + b.number * 10 + next())")),
         CXX),
   };
   TF_CHECK_EQ(result_of(linked(NULL, 2, parts)), 123);
}

TF_TEST(blocks_can_be_called_in_2_0)
{
   TF_CHECK_EQ(
      result_of(built(from_source("kernel void k(global int *out) {\n"
                                  "   int factor = *out + 6;\n"
                                  "   int (^scale)(int) = ^(int x) { return x * factor; };\n"
                                  "   *out = scale(7);\n"
                                  "}"),
                      "-cl-std=CL2.0")),
      42);
}

TF_TEST(pipes_and_enqueues_are_build_errors_that_name_them)
{
   static const char *const cases[][3] = {
      {"kernel void k(read_only pipe int p, global int *out) { read_pipe(p, out); }", "Pipes",
       "pipe"},
      {"kernel void k(global int *out) {\n"
       "   enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *out = 1; });\n"
       "}",
       "device-side enqueue", "enqueue_kernel"},
   };
   for (unsigned i = 0; i < TF_COUNT(cases); i++) {
      TF_CHECK_CONTAINS(
         failure_of(from_source(cases[i][0]), "-cl-std=CL2.0", CL_BUILD_PROGRAM_FAILURE),
         cases[i][1]);
      TF_CHECK_CONTAINS(
         failure_of(from_source(cases[i][0]), "-cl-std=CL3.0", CL_BUILD_PROGRAM_FAILURE),
         cases[i][2]);
   }
}

TF_TEST(a_constructor_with_a_priority_runs_before_those_of_templates)
{
   const char *source =
      "int made;\n"
      "struct T { int rank; T() : rank(++made) {} };\n"
      "template <int N> T later;\n"
      "T first __attribute__((init_priority(200)));\n" STORE("10 * first.rank + later<0>.rank");
   TF_CHECK_EQ(result_of(tf_build(source, "-cl-std=CLC++2021")), 12);
}

TF_TEST(empty_assembly_and_long_double_constants_are_taken)
{
   const char *source =
      "int f(void) { __asm__ volatile(\"\" ::: \"memory\"); return 2.5L * 2; }\n" STORE("f()");
   TF_CHECK_EQ(result_of(tf_build(source, "")), 5);
}

TF_TEST(a_virtual_base_class_is_refused)
{
   const char *source = "struct A { int a = 1; };\nstruct B : virtual A {};\n" STORE("B().a");
   TF_CHECK_CONTAINS(failure_of(from_source(source), "-cl-std=CLC++", CL_BUILD_PROGRAM_FAILURE),
                     "virtual base");
}
