/* Compiler options, and the macros that a program sees. */
#include "programs.h"

static cl_int
value_of_x(const char *options)
{
   return result_of(tf_build(STORE("X"), options));
}

TF_TEST(words_are_split_as_by_a_shell)
{
   TF_CHECK_EQ(value_of_x("-DX"), 1);
   TF_CHECK_EQ(value_of_x("\t-D\nX=2  \"\" \r\n"), 2);
   TF_CHECK_EQ(value_of_x("-D X=\"1 + 2\""), 3);
   TF_CHECK_EQ(value_of_x("'-DX=2 * 2'"), 4);
   TF_CHECK_EQ(value_of_x("-DX=2\\ +\\ 3"), 5);
   TF_CHECK_EQ(value_of_x("-DX=max(6,2) \\\n -w"), 6);
   TF_CHECK_EQ(value_of_x("-D S(x)=#x -D X=sizeof(S(abcdef))"), 7);
   TF_CHECK_EQ(value_of_x("-DX=sizeof(\\\"-g\\ -w\\\")"), 6);
   TF_CHECK_EQ(value_of_x("-DX='sizeof(\"a\\n\")'"), 3);
   TF_CHECK_EQ(value_of_x("-DX=\"'A'\""), 'A');
   TF_CHECK_EQ(value_of_x("\xef\xbb\xbf-w\r\n-DX=\\\r\n10\r\n"), 10);
   TF_CHECK_EQ(value_of_x("-DX=(int[]){3,9}[1]"), 9);
   TF_CHECK_EQ(value_of_x("-DX=1 -UX -DX=8"), 8);
}

TF_TEST(every_option_of_the_specification_is_taken)
{
   static const char *const options[] = {
      "",
      "-cl-single-precision-constant",
      "-cl-denorms-are-zero",
      "-cl-opt-disable",
      "-cl-strict-aliasing",
      "-cl-uniform-work-group-size",
      "-cl-no-subgroup-ifp",
      "-cl-mad-enable",
      "-cl-no-signed-zeros",
      "-cl-unsafe-math-optimizations",
      "-cl-finite-math-only",
      "-cl-fast-relaxed-math",
      "-w",
      "-Werror",
      "-cl-kernel-arg-info",
      "-g",
   };
   for (unsigned i = 0; i < TF_COUNT(options); i++) {
      cl_program program = tf_build(
         "inline float f(float x) { return x * 2.0f + 3.0f; }" STORE("f(*out + 1)"), options[i]);
      TF_CHECK_STR(log_of(program), "");
      TF_CHECK_EQ(result_of(program), 5);
   }
}

TF_TEST(exact_division_needs_the_device_to_have_it)
{
   const char *option = "-cl-fp32-correctly-rounded-divide-sqrt";
   if (TF_QUERY(cl_device_fp_config, clGetDeviceInfo, tf_device(), CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
      TF_CHECK_EQ(result_of(tf_build(STORE("as_int(1.0f / (*out + 3))"), option)), 0x3eaaaaab);
   else
      TF_CHECK_CONTAINS(failure_of(from_source(""), option, CL_BUILD_PROGRAM_FAILURE), option);
}

TF_TEST(a_bad_option_is_named)
{
   static const char *const cases[][2] = {
      {"-w -cl-no-such-option", "'-cl-no-such-option'"},
      {"stray", "'stray'"},
      {"-create-library", "'-create-library'"},
      {"-cl-std=CL9.9", "CL9.9"},
      {"-cl-std=", "-cl-std="},
      {"-w -I", "'-I'"},
      {"-DX=\"open", "-DX=\"open"},
   };
   for (unsigned i = 0; i < TF_COUNT(cases); i++)
      TF_CHECK_CONTAINS(failure_of(from_source(""), cases[i][0], CL_INVALID_BUILD_OPTIONS),
                        cases[i][1]);
   cl_program program = from_source("");
   TF_CHECK_EQ(clCompileProgram(program, 0, NULL, "-x", 0, NULL, NULL, NULL, NULL),
               CL_INVALID_COMPILER_OPTIONS);
   TF_OK(clReleaseProgram(program));
}

TF_TEST(the_language_is_1_2_unless_chosen)
{
   TF_CHECK_EQ(value_of_x("-DX=__OPENCL_C_VERSION__"), 120);
   cl_version version =
      TF_QUERY(cl_version, clGetDeviceInfo, tf_device(), CL_DEVICE_NUMERIC_VERSION);
   TF_CHECK_EQ(value_of_x("-DX=__OPENCL_VERSION__"), 300 + 10 * CL_VERSION_MINOR(version));
   TF_CHECK_EQ(value_of_x("-cl-std=CL2.0 -DX=__OPENCL_C_VERSION__"), 200);

   size_t size;
   cl_name_version versions[16];
   TF_OK(clGetDeviceInfo(tf_device(), CL_DEVICE_OPENCL_C_ALL_VERSIONS, sizeof(versions), versions,
                         &size));
   for (unsigned i = 0; i < size / sizeof(versions[0]); i++) {
      unsigned major = CL_VERSION_MAJOR(versions[i].version);
      unsigned minor = CL_VERSION_MINOR(versions[i].version);
      char options[64];
      snprintf(options, sizeof(options), "-cl-std=CL%u.%u -DX=__OPENCL_C_VERSION__", major, minor);
      TF_CHECK_EQ(value_of_x(options), major * 100 + minor * 10);
   }
}

static bool
is_defined(const char *macro, const char *options)
{
   char source[256];
   snprintf(source, sizeof(source), "#ifdef %s\n" STORE("1") "#else\n" STORE("0") "#endif", macro);
   return result_of(tf_build(source, options));
}

static bool
has_feature(const char *name)
{
   size_t size;
   cl_name_version features[64];
   TF_OK(
      clGetDeviceInfo(tf_device(), CL_DEVICE_OPENCL_C_FEATURES, sizeof(features), features, &size));
   for (unsigned i = 0; i < size / sizeof(features[0]); i++) {
      if (strcmp(features[i].name, name) == 0)
         return true;
   }
   return false;
}

TF_TEST(macros_match_the_device)
{
   static const char *const extensions[] = {
      "cl_khr_fp64",
      "cl_khr_fp16",
      "cl_khr_byte_addressable_store",
      "cl_khr_subgroup_shuffle",
      "cl_khr_image2d_from_buffer",
   };
   static const char *const features[] = {
      "__opencl_c_fp64",
      "__opencl_c_images",
      "__opencl_c_read_write_images",
      "__opencl_c_atomic_scope_device",
      "__opencl_c_work_group_collective_functions",
   };
   for (unsigned i = 0; i < TF_COUNT(extensions); i++)
      TF_CHECK_EQ(is_defined(extensions[i], "-cl-std=CL3.0"), tf_has_extension(extensions[i]));
   for (unsigned i = 0; i < TF_COUNT(features); i++)
      TF_CHECK_EQ(is_defined(features[i], "-cl-std=CL3.0"), has_feature(features[i]));
   TF_CHECK_EQ(is_defined("__IMAGE_SUPPORT__", NULL), has_feature("__opencl_c_images"));
}

TF_TEST(math_options_reach_the_language)
{
   TF_CHECK(is_defined("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"));
   TF_CHECK(!is_defined("__FAST_RELAXED_MATH__", "-cl-unsafe-math-optimizations"));
   TF_CHECK_EQ(value_of_x("-DX=sizeof(1.0) -cl-single-precision-constant"), 4);
}

TF_TEST(warnings_can_be_silenced_or_made_errors)
{
   const char *source = "#warning careful\n";
   TF_CHECK_CONTAINS(failure_of(from_source(source), "-Werror", CL_BUILD_PROGRAM_FAILURE),
                     "careful");
   cl_program program = tf_build(source, "-w");
   TF_CHECK_STR(log_of(program), "");
   TF_OK(clReleaseProgram(program));
}

/* The square is 1 + 2^-11 + 2^-24, whose last bit only a fused operation keeps. */
TF_TEST(without_optimisation_arithmetic_is_as_written)
{
   const char *source = "kernel void k(global int *out) {"
                        "  float x = as_float(0x3f800800 + *out), y = as_float(0x3f801000 + *out);"
                        "  *out = 1 + (x * x - y != 0) + 2 * ((x + 0x1p30f) - 0x1p30f != 0);"
                        "}";
   TF_CHECK_EQ(result_of(tf_build(source, "-cl-opt-disable")), 1);
   TF_CHECK_EQ(result_of(tf_build(source, "-cl-opt-disable -cl-fast-relaxed-math")), 1);
}
