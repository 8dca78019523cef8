/* Making programs from source, building them, and asking about them. */
#include <pthread.h>

#include "programs.h"

static const char *
source_of(cl_program program)
{
   return TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

TF_TEST(strings_are_joined_without_their_zeros)
{
   const char *strings[] = {"kernel void k(global int *out)IGNORED", "{ *out", " = 7;\0 }"};
   const size_t lengths[] = {30, 0, 9};
   cl_program program = TF_CREATE(clCreateProgramWithSource, tf_context(), 3, strings, lengths);
   TF_CHECK_STR(source_of(program), "kernel void k(global int *out){ *out = 7; }");
   TF_CHECK_EQ(result_of(built(program, NULL)), 7);
}

TF_TEST(bad_arguments_are_refused)
{
   const char *strings[] = {"", NULL};
   cl_device_id device = tf_device();
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithSource, tf_context(), 0, strings, NULL);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithSource, tf_context(), 2, strings, NULL);
   TF_REFUSE(CL_INVALID_CONTEXT, clCreateProgramWithSource, (cl_context)device, 1, strings, NULL);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, tf_context(), 1, &device, "k");

   cl_program program = from_source("");
   cl_device_id wrong = (cl_device_id)program;
   TF_CHECK_EQ(clBuildProgram(program, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
   TF_CHECK_EQ(clBuildProgram(program, 0, &device, NULL, NULL, NULL), CL_INVALID_VALUE);
   TF_CHECK_EQ(clBuildProgram(program, 1, &wrong, NULL, NULL, NULL), CL_INVALID_DEVICE);
   TF_CHECK_EQ(clBuildProgram(program, 0, NULL, NULL, NULL, &device), CL_INVALID_VALUE);
   TF_CHECK_EQ(clGetProgramBuildInfo(program, wrong, CL_PROGRAM_BUILD_LOG, 0, NULL, NULL),
               CL_INVALID_DEVICE);
   TF_CHECK_EQ(status_of(program), CL_BUILD_NONE);
   TF_OK(clReleaseProgram(program));
}

TF_TEST(queries_follow_the_build)
{
   cl_program program = from_source("kernel void a(void) {} kernel void b(int x) {}");
   TF_CHECK_EQ(type_of(program), CL_PROGRAM_BINARY_TYPE_NONE);
   TF_CHECK_EQ(TF_QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
   TF_CHECK_EQ(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL),
               CL_INVALID_PROGRAM_EXECUTABLE);
   TF_REFUSE(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "a");

   built(program, " -w ");
   TF_CHECK_EQ(status_of(program), CL_BUILD_SUCCESS);
   TF_CHECK_EQ(type_of(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
   TF_CHECK_STR(
      TF_QUERY_STRING(clGetProgramBuildInfo, program, tf_device(), CL_PROGRAM_BUILD_OPTIONS),
      " -w ");
   TF_CHECK_EQ(TF_QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2);
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b");
   TF_CHECK(TF_QUERY(cl_context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT) == tf_context());
   TF_CHECK(TF_QUERY(cl_device_id, clGetProgramInfo, program, CL_PROGRAM_DEVICES) == tf_device());
   TF_CHECK(!TF_QUERY(cl_bool, clGetProgramInfo, program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
   size_t il_size = 1;
   TF_OK(clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &il_size));
   TF_CHECK_EQ(il_size, 0);
   TF_REFUSE(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "c");
   TF_OK(clReleaseProgram(program));
}

TF_TEST(a_program_may_be_empty)
{
   cl_program program = built(from_source(""), NULL);
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "");
   TF_OK(clReleaseProgram(program));
}

TF_TEST(the_log_is_empty_or_points_at_the_fault)
{
   cl_program clean = built(from_source(STORE("1")), NULL);
   TF_CHECK_STR(log_of(clean), "");
   TF_OK(clReleaseProgram(clean));

   const char *log = failure_of(from_source("\n" STORE("nothing")), NULL, CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_CONTAINS(log, "program.cl:2:41: error: use of undeclared identifier 'nothing'");
   TF_CHECK_CONTAINS(log, "^");
}

TF_TEST(a_mismatched_pointer_is_only_a_warning)
{
   const char *source = "int f(global float4 *p) { return 3; }" STORE("f((global float2 *)out)");
   /* The second build is served by the cache. */
   for (unsigned i = 0; i < 2; i++) {
      cl_program program = built(from_source(source), NULL);
      TF_CHECK_CONTAINS(log_of(program), "warning: incompatible pointer types");
      TF_CHECK_EQ(result_of(program), 3);
   }
}

TF_TEST(missing_code_is_named)
{
   static const char *const cases[][2] = {
      {"int absent(int);" STORE("absent(1)"), "'absent' is called but not defined"},
      {"extern constant int lost;" STORE("lost"), "'lost' is used but not defined"},
      {"int loop(int n) { return n ? loop(n - 1) : 0; }" STORE("loop(*out)"),
       "'loop' is recursive"},
      {"int b(int); int a(int n) { return b(n); } int b(int n) { return a(n); }" STORE("a(*out)"),
       "'a' is recursive"},
      {STORE("get_no_such_id(0)"), "get_no_such_id"},
      {"kernel void k(void) { __asm__(\"no_such_instruction;\"); }", "no_such_instruction"},
   };
   for (unsigned i = 0; i < TF_COUNT(cases); i++)
      TF_CHECK_CONTAINS(failure_of(from_source(cases[i][0]), NULL, CL_BUILD_PROGRAM_FAILURE),
                        cases[i][1]);
}

TF_TEST(code_that_no_kernel_calls_may_be_missing)
{
   const char *source = "int absent(void); int unused(void) { return absent(); }" STORE("5");
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 5);
}

TF_TEST(text_builds_as_editors_save_it)
{
   static const char *const sources[] = {
      "\xef\xbb\xbf" STORE("9"),
      "#define NINE 9\n\xef\xbb\xbf" STORE("NINE"),
      "#define NINE 4 + \\\r\n 5\r\nkernel void k(global int *out)\r\n{ *out = NINE; }\r\n",
      "// caf\xe9\n/* \xfc\xff */" STORE("9"),
      "kernel void k(global int *out) { *out = 9; } // No final newline.",
      "inline int nine(void) { return 9; }" STORE("nine()"),
      "inline __attribute__((noinline)) int nine(void) { return 9; }" STORE("nine()"),
      "extern inline int nine(void) { return 9; }" STORE("nine()"),
   };
   for (unsigned i = 0; i < TF_COUNT(sources); i++) {
      cl_program program = tf_build(sources[i], NULL);
      TF_CHECK_STR(log_of(program), "");
      TF_CHECK_EQ(result_of(program), 9);
   }
}

TF_TEST(a_rebuild_waits_for_kernels_to_go)
{
   cl_program program = tf_build(STORE("N"), "-D N=1");
   cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
   TF_CHECK_EQ(build(program, "-D N=2"), CL_INVALID_OPERATION);
   TF_CHECK_EQ(run(program), 1);
   TF_OK(clReleaseKernel(kernel));
   TF_CHECK_EQ(run(built(program, "-D N=2")), 2);

   TF_CHECK_EQ(build(program, NULL), CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_EQ(type_of(program), CL_PROGRAM_BINARY_TYPE_NONE);
   TF_REFUSE(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
   TF_OK(clReleaseProgram(program));
}

static void CL_CALLBACK
note_status_and_release(cl_program program, void *status)
{
   clGetProgramBuildInfo(program, tf_device(), CL_PROGRAM_BUILD_STATUS, sizeof(cl_build_status),
                         status, NULL);
   clReleaseProgram(program);
}

TF_TEST(the_callback_sees_the_outcome)
{
   cl_build_status status = CL_BUILD_NONE;
   TF_OK(clBuildProgram(from_source(STORE("1")), 0, NULL, NULL, note_status_and_release, &status));
   TF_CHECK_EQ(status, CL_BUILD_SUCCESS);
   clBuildProgram(from_source("?"), 0, NULL, NULL, note_status_and_release, &status);
   TF_CHECK_EQ(status, CL_BUILD_ERROR);
}

TF_TEST(a_release_callback_is_refused)
{
   cl_program program = from_source("");
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
   TF_CHECK_EQ(clSetProgramReleaseCallback(program, note_status_and_release, NULL),
               CL_INVALID_OPERATION);
   TF_OK(clReleaseProgram(program));
}

/* __TIME__ keeps the cache from answering in the compiler's place. */
#define UNCACHED STORE("sizeof(__TIME__)")

TF_TEST(the_compiler_comes_back_after_unloading)
{
   TF_CHECK_EQ(result_of(tf_build(UNCACHED, NULL)), 9);
   TF_OK(clUnloadPlatformCompiler(tf_platform()));
   TF_CHECK_EQ(result_of(tf_build(UNCACHED, NULL)), 9);
}

TF_TEST(cached_programs_and_binaries_need_no_compiler)
{
   TF_CHECK_EQ(result_of(tf_build(STORE("31"), NULL)), 31);
   TF_OK(clUnloadPlatformCompiler(tf_platform()));
   unsigned without_server = count_sockets();
   cl_program program = tf_build(STORE("31"), NULL);
   TF_CHECK_EQ(run(program), 31);
   TF_CHECK_EQ(result_of(built(from_binary(binary_of(program)), NULL)), 31);
   TF_CHECK_EQ(count_sockets(), without_server);

   TF_OK(clReleaseProgram(tf_build(UNCACHED, NULL)));
   TF_CHECK_EQ(count_sockets(), without_server + 1);
}

TF_TEST(a_crash_of_the_compiler_is_a_build_error)
{
   const char *log = failure_of(from_source("#pragma clang __debug parser_crash\n"), NULL,
                                CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_CONTAINS(log, "error: the compiler");
   TF_CHECK_EQ(result_of(tf_build(UNCACHED, NULL)), 9);
}

static void *
build_on_thread(void *program)
{
   build(program, NULL);
   return NULL;
}

TF_TEST(threads_build_side_by_side)
{
   pthread_t threads[8];
   cl_program programs[TF_COUNT(threads)];
   for (unsigned i = 0; i < TF_COUNT(threads); i++) {
      char source[128];
      snprintf(source, sizeof(source), STORE("%u + 0 * sizeof(__TIME__)"), i);
      programs[i] = from_source(source);
      TF_OK(pthread_create(&threads[i], NULL, build_on_thread, programs[i]));
   }
   for (unsigned i = 0; i < TF_COUNT(threads); i++) {
      TF_OK(pthread_join(threads[i], NULL));
      TF_CHECK_EQ(result_of(programs[i]), i);
   }
}

TF_TEST(the_build_reports_a_kernel_that_cannot_be_lowered)
{
   const char *source = "#define READ(a) read_imagei(a, (int2)0).x\n"
                        "kernel void k(global int *out, image2d_t a, image2d_t b) {\n"
                        "   *out = READ(CHOICE ? a : b);\n"
                        "}";
   const char *log = failure_of(from_source(source), "-DCHOICE=*out", CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_CONTAINS(log, "chosen at run time");
   TF_CHECK_CONTAINS(log, "'k'");
   TF_OK(clReleaseProgram(built(from_source(source), "-DCHOICE=get_work_dim()*0")));

   /* Barriers keep any driver from calling these. */
   source = "#define LEVEL(name, inner) void name(void) { inner(); inner(); inner(); inner(); }\n"
            "#define LEVELS(n, inner) LEVEL(a##n, inner) LEVEL(b##n, a##n) LEVEL(c##n, b##n)\n"
            "void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
            "LEVELS(1, wait) LEVELS(2, c1) LEVELS(3, c2) LEVELS(4, c3) LEVELS(5, c4)\n"
            "kernel void k(void) { c5(); }";
   TF_CHECK_CONTAINS(failure_of(from_source(source), NULL, CL_BUILD_PROGRAM_FAILURE), "inlining");
}
