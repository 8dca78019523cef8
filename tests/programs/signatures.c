/* What a build learns about kernels: attributes, and the names, types and sizes of arguments. */
#include "programs.h"

static const char source[] =
   "typedef struct { char c; float4 v; } Padded;"
   "typedef struct __attribute__((packed)) { char c; int i; } Packed;"
   "__attribute__((reqd_work_group_size(2, 1, 1), work_group_size_hint(4, 2, 1)))"
   "__attribute__((vec_type_hint(ushort4)))"
   "kernel void k(global const unsigned int *restrict in, local volatile float4 *shared,"
   "              constant Padded *table, Padded padded, Packed packed, const float3 point) {}";

static const struct {
   const char *name, *type_name;
   cl_kernel_arg_address_qualifier address;
   cl_kernel_arg_type_qualifier qualifiers;
   size_t size; /* Of a value. */
} arguments[] = {
   {"in", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
    CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
   {"shared", "float4*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE},
   {"table", "Padded*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST},
   {"padded", "Padded", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0, 32},
   {"packed", "Packed", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0, 5},
   {"point", "float3", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0, 16},
};

static void
check_argument(cl_kernel kernel, unsigned i)
{
   TF_CHECK_STR(TF_QUERY_STRING(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME),
                arguments[i].name);
   TF_CHECK_STR(TF_QUERY_STRING(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME),
                arguments[i].type_name);
   TF_CHECK_EQ(TF_QUERY(cl_kernel_arg_address_qualifier, clGetKernelArgInfo, kernel, i,
                        CL_KERNEL_ARG_ADDRESS_QUALIFIER),
               arguments[i].address);
   TF_CHECK_EQ(TF_QUERY(cl_kernel_arg_type_qualifier, clGetKernelArgInfo, kernel, i,
                        CL_KERNEL_ARG_TYPE_QUALIFIER),
               arguments[i].qualifiers);
   if (arguments[i].size) {
      TF_OK(clSetKernelArg(kernel, i, arguments[i].size, tf_scratch(64)));
      TF_CHECK_EQ(clSetKernelArg(kernel, i, arguments[i].size - 1, tf_scratch(64)),
                  CL_INVALID_ARG_SIZE);
   }
}

static void
check_kernel(cl_program program, const char *attributes)
{
   cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
   TF_CHECK_STR(TF_QUERY_STRING(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), attributes);
   size_t size[3];
   TF_OK(clGetKernelWorkGroupInfo(kernel, tf_device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                  sizeof(size), size, NULL));
   TF_CHECK(size[0] == 2 && size[1] == 1 && size[2] == 1);
   for (unsigned i = 0; i < TF_COUNT(arguments); i++)
      check_argument(kernel, i);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseProgram(program));
}

#define ATTRIBUTES "reqd_work_group_size(2,1,1) work_group_size_hint(4,2,1) vec_type_hint(ushort4)"

TF_TEST(after_a_build)
{
   check_kernel(tf_build(source, "-cl-kernel-arg-info"), ATTRIBUTES);
}

TF_TEST(after_a_link)
{
   cl_program object = compiled(from_source(source), "-cl-kernel-arg-info");
   check_kernel(linked(NULL, 1, &object), ATTRIBUTES);
}

TF_TEST(a_binary_keeps_all_but_the_attributes)
{
   check_kernel(built(from_binary(binary_of(tf_build(source, "-cl-kernel-arg-info"))), NULL), "");
}

TF_TEST(argument_information_must_be_asked_for)
{
   cl_kernel kernel = tf_build_kernel(source, NULL);
   TF_CHECK_EQ(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
               CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
   TF_OK(clReleaseKernel(kernel));
}
