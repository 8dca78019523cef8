/* Entry points that make, count and specialise programs. */
#include "api/program.h"

#include "api/util.h"

/* Ends an entry point whose new program may have failed to load. */
static cl_program
program_result(struct tf_program *program, cl_int err, cl_int *errcode_ret)
{
   if (err != CL_SUCCESS)
      tf_program_release(program);
   return tf_result(program, err, errcode_ret);
}

static cl_int
check_devices(const struct tf_context *context, cl_uint device_count, const cl_device_id *devices)
{
   if (!device_count != !devices)
      return tf_error(CL_INVALID_VALUE, "the list of devices and its length disagree");
   for (unsigned i = 0; i < device_count; i++) {
      if (tf_context_device_index(context, tf_device_from_handle(devices[i])) < 0)
         return tf_error(CL_INVALID_DEVICE, "device %u is not in the context", i);
   }
   return CL_SUCCESS;
}

cl_int
tf_api_create_program(cl_context handle, enum tf_program_origin origin, cl_uint device_count,
                      const cl_device_id *devices, struct tf_program **program)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   TF_TRY(check_devices(context, device_count, devices));
   *program =
      devices ? tf_program_create(context, origin, (struct tf_device *const *)devices, device_count)
              : tf_program_create(context, origin, context->devices, context->device_count);
   return *program ? CL_SUCCESS : tf_error(CL_OUT_OF_HOST_MEMORY, "a program");
}

static cl_int
load_source(struct tf_program *program, cl_uint count, const char **strings, const size_t *lengths)
{
   if (!count || !strings)
      return tf_error(CL_INVALID_VALUE, "no source strings");
   for (unsigned i = 0; i < count; i++) {
      if (!strings[i])
         return tf_error(CL_INVALID_VALUE, "source string %u is NULL", i);
   }
   return tf_program_load_source(program, count, strings, lengths);
}

CL_API_ENTRY cl_program CL_API_CALL
clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                          const size_t *lengths, cl_int *errcode_ret)
{
   struct tf_program *program = NULL;
   cl_int err = tf_api_create_program(context, TF_PROGRAM_FROM_SOURCE, 0, NULL, &program);
   if (err == CL_SUCCESS)
      err = load_source(program, count, strings, lengths);
   return program_result(program, err, errcode_ret);
}

CL_API_ENTRY cl_program CL_API_CALL
clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret)
{
   struct tf_program *program = NULL;
   cl_int err = tf_api_create_program(context, TF_PROGRAM_FROM_IL, 0, NULL, &program);
   if (err == CL_SUCCESS)
      err = il && length ? tf_program_load_il(program, il, length)
                         : tf_error(CL_INVALID_VALUE, "no IL");
   return program_result(program, err, errcode_ret);
}

/* Every device gets its status, even after a failure. A missing binary outranks a bad one. */
static cl_int
load_binaries(struct tf_program *program, cl_uint device_count, const cl_device_id *devices,
              const size_t *lengths, const unsigned char **binaries, cl_int *binary_status)
{
   if (!devices || !lengths || !binaries)
      return tf_error(CL_INVALID_VALUE, "no devices, lengths or binaries");
   cl_int err = CL_SUCCESS;
   for (unsigned i = 0; i < device_count; i++) {
      cl_int status = lengths[i] && binaries[i]
                         ? tf_program_load_binary(program, tf_device_from_handle(devices[i]),
                                                  binaries[i], lengths[i])
                         : tf_error(CL_INVALID_VALUE, "binary %u is empty", i);
      if (binary_status)
         binary_status[i] = status;
      if (err == CL_SUCCESS || status == CL_INVALID_VALUE)
         err = status;
   }
   return err;
}

CL_API_ENTRY cl_program CL_API_CALL
clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                          const size_t *lengths, const unsigned char **binaries,
                          cl_int *binary_status, cl_int *errcode_ret)
{
   struct tf_program *program = NULL;
   cl_int err =
      tf_api_create_program(context, TF_PROGRAM_FROM_BINARY, num_devices, device_list, &program);
   if (err == CL_SUCCESS)
      err = load_binaries(program, num_devices, device_list, lengths, binaries, binary_status);
   return program_result(program, err, errcode_ret);
}

static cl_int
refuse_built_in_kernels(cl_context handle, cl_uint device_count, const cl_device_id *devices)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   TF_TRY(check_devices(context, device_count, devices));
   return tf_error(CL_INVALID_VALUE, "no device has built-in kernels");
}

CL_API_ENTRY cl_program CL_API_CALL
clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                  const cl_device_id *device_list, const char *kernel_names,
                                  cl_int *errcode_ret)
{
   return tf_result(NULL, refuse_built_in_kernels(context, num_devices, device_list), errcode_ret);
}

TF_DEFINE_RETAIN_RELEASE(Program, program, cl_program, CL_INVALID_PROGRAM)

CL_API_ENTRY cl_int CL_API_CALL
clSetProgramSpecializationConstant(cl_program handle, cl_uint spec_id, size_t spec_size,
                                   const void *spec_value)
{
   TF_UNWRAP(program, program, handle, CL_INVALID_PROGRAM);
   if (program->origin != TF_PROGRAM_FROM_IL)
      return tf_error(CL_INVALID_PROGRAM, "only a program made from IL has such constants");
   return tf_program_set_constant(program, spec_id, spec_size, spec_value);
}

CL_API_ENTRY cl_int CL_API_CALL
clSetProgramReleaseCallback(cl_program handle, tf_program_notifier pfn_notify, void *user_data)
{
   TF_UNWRAP(program, program, handle, CL_INVALID_PROGRAM);
   return tf_error(CL_INVALID_OPERATION, "no device has destructors for program-scope variables");
}
