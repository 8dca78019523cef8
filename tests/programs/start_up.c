/* What makes builds quick must not show: precompiled declarations, kernels that are cut out of
 * their program, and compiling side by side. Nor may a cached program need a compiler. */
#include <unistd.h>

#include "programs.h"

#define UNCACHED " + 0 * sizeof(__TIME__)"
/* The first build with some options parses the declarations, and the later ones load them. */
#define ROUNDS 3

static bool
has_mapped(const char *name)
{
   FILE *maps = fopen("/proc/self/maps", "r");
   TF_CHECK(maps);
   bool found = false;
   for (char line[4096]; fgets(line, sizeof(line), maps);)
      found |= strstr(line, name) != NULL;
   fclose(maps);
   return found;
}

/* One launch stays on a draft, one outgrows it, and a run of them turns it hot. */
static void
run_sums(void)
{
   static const cl_int launches[][2] = {{10, 1}, {3000000, 1}, {1000, 500}};
   for (unsigned i = 0; i < TF_COUNT(launches); i++) {
      char options[16];
      snprintf(options, sizeof(options), "-DSTEP=%u", i + 1);
      cl_kernel kernel = tf_build_kernel("kernel void k(global uint *x, int n) {\n"
                                         "   while (n--) *x = *x * 3 + STEP;\n"
                                         "}",
                                         options);
      cl_mem x = tf_buffer(sizeof(cl_uint), NULL);
      TF_SET_ARG(kernel, 0, x);
      TF_SET_ARG(kernel, 1, launches[i][0]);
      cl_uint expected = 0;
      for (cl_int launch = 0; launch < launches[i][1]; launch++) {
         tf_launch(kernel, 1, 1);
         for (cl_int n = 0; n < launches[i][0]; n++)
            expected = expected * 3 + i + 1;
      }
      TF_CHECK_EQ(*(cl_uint *)tf_read(x), expected);
      TF_OK(clReleaseMemObject(x));
      TF_OK(clReleaseKernel(kernel));
   }
}

static void
fill_cache(void)
{
   run_sums();
   TF_CHECK(!has_mapped("libLLVM") && !has_mapped("libclang"));
   exit(EXIT_SUCCESS);
}

static void
use_cache(void)
{
   unsigned sockets = count_sockets();
   TF_CHECK(*TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_EXTENSIONS));
   TF_CHECK_EQ(count_sockets(), sockets);
   run_sums();
   TF_CHECK_EQ(count_sockets(), sockets);
   TF_CHECK(has_mapped("libTrefoilOpenCL"));
   TF_CHECK(!has_mapped("libLLVM") && !has_mapped("libclang") && !has_mapped("libtrefoil-mesa"));
}

/* It comes first, so that each child opens the driver afresh. */
TF_TEST(listing_devices_and_cached_programs_need_neither_llvm_nor_a_server)
{
   const char *devices = getenv("TREFOIL_DEVICES");
   if (!devices || strcmp(devices, "cpu") != 0 || getenv("TREFOIL_DEBUG"))
      tf_test_skip("it is about the cpu driver, without switches");
   tf_test_in_child(fill_cache);
   tf_test_in_child(use_cache);
}

TF_TEST(repeated_builds_keep_their_own_macros_and_options)
{
   static const struct {
      const char *options;
      cl_int result;
   } builds[] = {
      {"-DVALUE=1", 1},
      {"-D VALUE=2 -DOTHER -UOTHER", 2},
      {"-DVALUE=sizeof(0.5) -cl-single-precision-constant", 4},
      {"-DVALUE=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math", 1},
      {"-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL3.0", 300},
      {"-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1", 110},
      {"-DVALUE=CHAR_BIT -DCHAR_BIT=5", 8},
      {"-DVALUE=CHAR_BIT -UCHAR_BIT", 8},
   };
   for (unsigned round = 0; round < ROUNDS; round++) {
      for (unsigned i = 0; i < TF_COUNT(builds); i++) {
         cl_program program = tf_build("#if defined OTHER || defined cl_ext_cxx_for_opencl\n"
                                       "#error\n"
                                       "#endif\n" STORE("max((int4)(VALUE), 0).w" UNCACHED),
                                       builds[i].options);
         TF_CHECK_STR(log_of(program), "");
         TF_CHECK_EQ(result_of(program), builds[i].result);
      }
   }
}

/* There are more of these programs than a context keeps, and each is built thrice in a row. */
TF_TEST(released_code_serves_only_the_same_program)
{
   for (unsigned i = 0; i < 2 * 12 * 3; i++) {
      char options[64], name[] = {"ab"[i / 3 % 2], 0};
      cl_int value = (cl_int)(i / 6 % 6);
      snprintf(options, sizeof(options), "-cl-kernel-arg-info -Dout=%s -DVALUE=%d", name, value);
      cl_program program = tf_build(STORE("VALUE"), options);
      cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
      TF_CHECK_STR(TF_QUERY_STRING(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), name);
      TF_OK(clReleaseKernel(kernel));
      TF_CHECK_EQ(result_of(program), value);
   }
}

TF_TEST(repeated_builds_give_the_same_messages)
{
   const char *first = NULL;
   for (unsigned round = 0; round < ROUNDS; round++) {
      const char *log = failure_of(from_source("#define M_PI_F 3\ntypedef char uint4;\n"),
                                   "-Wno-unused-label", CL_BUILD_PROGRAM_FAILURE);
      TF_CHECK_CONTAINS(log, "'M_PI_F' macro redefined");
      TF_CHECK_CONTAINS(log, "typedef redefinition");
      first = first ? first : log;
      TF_CHECK_STR(log, first);
   }
}

TF_TEST(a_program_may_take_the_name_of_a_built_in_after_using_it)
{
   const char *source = "int before(void) { return max(1, 2) + min(1, 2) + min(3, 4); }\n"
                        "constant int length = 10;\n"
                        "static int step(int x) { int max = 100; return x + max; }\n" STORE(
                           "before() + length + step(1000) + max(0, 10000)");
   TF_CHECK_EQ(result_of(tf_build(source, NULL)), 11116);
}

#define KERNELS 40

TF_TEST(many_kernels_that_share_code_and_data_are_queued_at_once)
{
   uint16_t salt;
   TF_CHECK(!getentropy(&salt, sizeof(salt)));
   char *source = tf_scratch(KERNELS * 512);
   char *end = source + sprintf(source,
                                "typedef struct __attribute__((packed)) { char c; int i; } Pair;\n"
                                "constant Pair pairs[] = {{1, %u}, {2, 7}};\n"
                                "int shared(int i) { return pairs[i & 1].i; }\n"
                                "kernel void k0(global int *x) { x[get_global_id(0)] += 1; }\n",
                                salt);
   for (unsigned i = 1; i < KERNELS; i++)
      end += sprintf(end,
                     "kernel __attribute__((reqd_work_group_size(%u, 1, 1)))\n"
                     "void k%u(global int *x) {\n"
                     "   k%u(x);\n"
                     "   x[get_global_id(0)] += shared(get_global_id(0)) + %u;\n"
                     "}\n",
                     1 << i % 3, i, i / 8, i);
   cl_program program = tf_build(source, NULL);
   cl_mem x = tf_buffer(4 * sizeof(cl_int), NULL);
   cl_int sums[KERNELS][2] = {{1, 1}}, expected[2] = {0};
   for (unsigned i = 0; i < KERNELS; i++) {
      char name[8];
      snprintf(name, sizeof(name), "k%u", i);
      cl_kernel kernel = TF_CREATE(clCreateKernel, program, name);
      TF_SET_ARG(kernel, 0, x);
      tf_launch(kernel, 4, 1 << i % 3);
      TF_OK(clReleaseKernel(kernel));
      for (unsigned odd = 0; odd < 2; odd++) {
         if (i)
            sums[i][odd] = sums[i / 8][odd] + (odd ? 7 : salt) + (cl_int)i;
         expected[odd] += sums[i][odd];
      }
   }
   TF_OK(clReleaseProgram(program));
   const cl_int *actual = tf_read(x);
   for (unsigned i = 0; i < 4; i++)
      TF_CHECK_EQ(actual[i], expected[i % 2]);
   TF_OK(clReleaseMemObject(x));
}

TF_TEST(the_build_reports_variables_that_no_launch_could_hold)
{
   const char *source = "int part(int i) { int a[LENGTH]; a[i] = i; return a[i / 2]; }\n" STORE(
      "part(out[0]) + part(out[1]) + part(out[2])");
   TF_CHECK_CONTAINS(
      failure_of(from_source(source), "-DLENGTH=200000000", CL_BUILD_PROGRAM_FAILURE),
      "private memory");
   TF_OK(clReleaseProgram(built(from_source(source), "-DLENGTH=200")));
}

/* Clang hands such names on to the translator, which makes valid SPIR-V of them. */
TF_TEST(what_builds_can_be_launched)
{
   const char *devices = getenv("TREFOIL_DEVICES");
   if (!devices || (strcmp(devices, "cpu") != 0 && strcmp(devices, "nvidia") != 0))
      tf_test_skip("Mesa's drivers have no way to refuse a kernel");
   static const char *const oddities[][2] = {
      {"double __spirv_ocl_native_sin(double)", "__spirv_ocl_native_sin((double)*out)"},
      {"long __spirv_ocl_s_mul24(long, long)", "__spirv_ocl_s_mul24((long)*out, 3L)"},
      {"uint __spirv_BuiltInWarpIDNV(void)", "__spirv_BuiltInWarpIDNV()"},
   };
   for (unsigned i = 0; i < TF_COUNT(oddities); i++) {
      char source[256];
      snprintf(source, sizeof(source), "%s __attribute__((overloadable));\n" STORE("%s"),
               oddities[i][0], oddities[i][1]);
      cl_program program = from_source(source);
      if (build(program, NULL) == CL_SUCCESS)
         TF_CHECK_EQ(run(program), 0);
      else
         TF_CHECK_CONTAINS(log_of(program), "error: ");
      TF_OK(clReleaseProgram(program));
   }
}
