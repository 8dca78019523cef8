/* One program on two devices. */
#include "programs.h"

static cl_device_id devices[2];

__attribute__((constructor)) static void
ask_for_two_drivers(void)
{
   setenv("TREFOIL_DEVICES", "llvmpipe,zink", true);
}

static cl_program
program_for_both(const char *source)
{
   static cl_context context;
   cl_uint count;
   TF_OK(clGetDeviceIDs(tf_platform(), CL_DEVICE_TYPE_ALL, TF_COUNT(devices), devices, &count));
   if (count < TF_COUNT(devices))
      tf_test_skip("needs two devices");
   if (!context)
      context = TF_CREATE(clCreateContext, NULL, TF_COUNT(devices), devices, NULL, NULL);
   return TF_CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static cl_context
context_of(cl_program program)
{
   return TF_QUERY(cl_context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
}

static cl_int
build_for(cl_program program, unsigned device, const char *options)
{
   return clBuildProgram(program, 1, &devices[device], options, NULL, NULL);
}

static cl_build_status
status_on(cl_program program, unsigned device)
{
   return TF_QUERY(cl_build_status, clGetProgramBuildInfo, program, devices[device],
                   CL_PROGRAM_BUILD_STATUS);
}

TF_TEST(each_device_has_its_own_build)
{
   cl_program program = program_for_both(STORE("X"));
   TF_OK(build_for(program, 1, "-DX=1"));
   TF_CHECK_EQ(status_on(program, 0), CL_BUILD_NONE);
   TF_CHECK_EQ(build_for(program, 0, "-DX=?"), CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_EQ(status_on(program, 0), CL_BUILD_ERROR);
   TF_CHECK_EQ(status_on(program, 1), CL_BUILD_SUCCESS);
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramBuildInfo, program, devices[1], CL_PROGRAM_BUILD_LOG),
                "");
   TF_CHECK_STR(
      TF_QUERY_STRING(clGetProgramBuildInfo, program, devices[1], CL_PROGRAM_BUILD_OPTIONS),
      "-DX=1");

   size_t sizes[2];
   TF_OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(sizes), sizes, NULL));
   TF_CHECK(!sizes[0] && sizes[1]);
   TF_OK(clReleaseKernel(TF_CREATE(clCreateKernel, program, "k")));
   TF_OK(clReleaseProgram(program));
}

TF_TEST(a_kernel_must_agree_on_all_devices)
{
   cl_program program = program_for_both(
      "kernel void same(int x) {} kernel void typed(T x) {} kernel void NAME() {}");
   TF_OK(build_for(program, 0, "-DT=int -DNAME=first"));
   TF_OK(build_for(program, 1, "-DT=float -DNAME=second"));
   TF_CHECK_STR(TF_QUERY_STRING(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES),
                "same;typed;first;second");
   TF_REFUSE(CL_INVALID_KERNEL_DEFINITION, clCreateKernel, program, "typed");
   TF_REFUSE(CL_INVALID_KERNEL_DEFINITION, clCreateKernel, program, "second");

   cl_uint count;
   cl_kernel kernels[4];
   TF_OK(clCreateKernelsInProgram(program, TF_COUNT(kernels), kernels, &count));
   TF_CHECK_EQ(count, 1);
   TF_OK(clReleaseKernel(kernels[0]));
   TF_OK(clReleaseProgram(program));
}

TF_TEST(a_link_skips_a_device_that_no_input_has)
{
   cl_program inputs[] = {program_for_both(STORE("1")), program_for_both("")};
   cl_context context = context_of(inputs[0]);
   TF_OK(clCompileProgram(inputs[0], 1, &devices[1], NULL, 0, NULL, NULL, NULL, NULL));
   compiled(inputs[1], NULL);
   TF_REFUSE(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 2, inputs, NULL, NULL);

   cl_program program = TF_CREATE(clLinkProgram, context, 0, NULL, NULL, 1, inputs, NULL, NULL);
   TF_CHECK_EQ(status_on(program, 0), CL_BUILD_NONE);
   TF_CHECK_EQ(status_on(program, 1), CL_BUILD_SUCCESS);
   TF_OK(clReleaseProgram(program));
   TF_OK(clReleaseProgram(inputs[0]));
   TF_OK(clReleaseProgram(inputs[1]));
}

TF_TEST(a_binary_moves_between_devices_and_each_has_a_status)
{
   cl_program original = program_for_both(STORE("1"));
   struct bytes binary = binary_of(tf_build(STORE("1"), NULL));
   const unsigned char *binaries[] = {binary.data, binary.data};
   size_t sizes[] = {binary.size - 1, binary.size};
   cl_int statuses[2];
   TF_REFUSE(CL_INVALID_BINARY, clCreateProgramWithBinary, context_of(original), 2, devices, sizes,
             binaries, statuses);
   TF_CHECK(statuses[0] == CL_INVALID_BINARY && statuses[1] == CL_SUCCESS);

   cl_program program = TF_CREATE(clCreateProgramWithBinary, context_of(original), 1, &devices[1],
                                  &sizes[1], binaries, NULL);
   TF_CHECK_EQ(build_for(program, 0, NULL), CL_INVALID_DEVICE);
   TF_OK(build_for(program, 1, NULL));
   TF_OK(clReleaseProgram(program));
   TF_OK(clReleaseProgram(original));
}
