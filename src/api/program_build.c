/* Entry points that run the compiler. Each does its work, and calls back, before it returns. */
#include <stdlib.h>

#include "api/program.h"
#include "api/util.h"
#include "compile_server/client.h"

static cl_int
check_notifier(tf_program_notifier notify, const void *user_data)
{
   return notify || !user_data ? CL_SUCCESS
                               : tf_error(CL_INVALID_VALUE, "user data without a callback");
}

/* Whether the code tells how the work went, and not that it never began. */
static bool
is_outcome(cl_int err)
{
   return err == CL_SUCCESS || err == CL_BUILD_PROGRAM_FAILURE ||
          err == CL_COMPILE_PROGRAM_FAILURE || err == CL_LINK_PROGRAM_FAILURE;
}

static cl_int
choose_builds(struct tf_program *program, cl_uint device_count, const cl_device_id *devices,
              bool *is_chosen)
{
   if (!device_count != !devices)
      return tf_error(CL_INVALID_VALUE, "the list of devices and its length disagree");
   for (unsigned i = 0; i < program->build_count; i++)
      is_chosen[i] = !devices;
   for (unsigned i = 0; i < device_count; i++) {
      const struct tf_build *build =
         tf_program_find_build(program, tf_device_from_handle(devices[i]));
      if (!build)
         return tf_error(CL_INVALID_DEVICE, "device %u is not one of the program's", i);
      is_chosen[build - program->builds] = true;
   }
   return CL_SUCCESS;
}

static cl_int
build_and_notify(struct tf_program *program, const struct tf_build_request *request,
                 tf_program_notifier notify, void *user_data)
{
   cl_int err = tf_program_build(program, request);
   if (notify && is_outcome(err))
      notify(tf_program_handle(program), user_data);
   return err;
}

CL_API_ENTRY cl_int CL_API_CALL
clBuildProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
               const char *options, tf_program_notifier pfn_notify, void *user_data)
{
   TF_UNWRAP(program, program, handle, CL_INVALID_PROGRAM);
   bool is_chosen[program->build_count];
   TF_TRY(choose_builds(program, num_devices, device_list, is_chosen));
   TF_TRY(check_notifier(pfn_notify, user_data));
   if (program->origin == TF_PROGRAM_FROM_LINK)
      return tf_error(CL_INVALID_OPERATION, "a linked program cannot be built");
   struct tf_build_request request = {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, is_chosen,
                                      options ? options : ""};
   return build_and_notify(program, &request, pfn_notify, user_data);
}

/* The texts belong to the headers' programs, and never change. */
static cl_int
collect_headers(const struct tf_context *context, cl_uint count, const cl_program *programs,
                const char **names, struct tf_header *headers)
{
   for (unsigned i = 0; i < count; i++) {
      TF_UNWRAP(program, header, programs[i], CL_INVALID_PROGRAM);
      if (header->context != context)
         return tf_error(CL_INVALID_CONTEXT, "header %u is of another context", i);
      if (header->origin != TF_PROGRAM_FROM_SOURCE)
         return tf_error(CL_INVALID_OPERATION, "header %u was not made from source", i);
      if (!names[i])
         return tf_error(CL_INVALID_VALUE, "header %u has no name", i);
      headers[i] = (struct tf_header){names[i], header->source};
   }
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clCompileProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
                 const char *options, cl_uint num_input_headers, const cl_program *input_headers,
                 const char **header_include_names, tf_program_notifier pfn_notify, void *user_data)
{
   TF_UNWRAP(program, program, handle, CL_INVALID_PROGRAM);
   bool is_chosen[program->build_count];
   TF_TRY(choose_builds(program, num_devices, device_list, is_chosen));
   TF_TRY(check_notifier(pfn_notify, user_data));
   if (program->origin == TF_PROGRAM_FROM_IL)
      num_input_headers = 0;
   else if (!num_input_headers != !input_headers || !num_input_headers != !header_include_names)
      return tf_error(CL_INVALID_VALUE, "the headers, their names and their number disagree");
   else if (program->origin != TF_PROGRAM_FROM_SOURCE)
      return tf_error(CL_INVALID_OPERATION, "the program has neither source nor IL");

   struct tf_header *headers = calloc(MAX2(num_input_headers, 1), sizeof(*headers));
   if (!headers)
      return tf_error(CL_OUT_OF_HOST_MEMORY, "%u headers", num_input_headers);
   struct tf_build_request request = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, is_chosen,
                                      options ? options : "", headers, num_input_headers};
   cl_int err = collect_headers(program->context, num_input_headers, input_headers,
                                header_include_names, headers);
   if (err == CL_SUCCESS)
      err = build_and_notify(program, &request, pfn_notify, user_data);
   free(headers);
   return err;
}

static cl_int
check_and_link(struct tf_program *program, const char *options, cl_uint input_count,
               const cl_program *inputs)
{
   if (!input_count || !inputs)
      return tf_error(CL_INVALID_VALUE, "nothing to link");
   for (unsigned i = 0; i < input_count; i++) {
      TF_UNWRAP(program, input, inputs[i], CL_INVALID_PROGRAM);
      if (input->context != program->context)
         return tf_error(CL_INVALID_CONTEXT, "input %u is of another context", i);
   }
   return tf_program_link(program, options ? options : "", (struct tf_program *const *)inputs,
                          input_count);
}

CL_API_ENTRY cl_program CL_API_CALL
clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
              const char *options, cl_uint num_input_programs, const cl_program *input_programs,
              tf_program_notifier pfn_notify, void *user_data, cl_int *errcode_ret)
{
   struct tf_program *program = NULL;
   cl_int err =
      tf_api_create_program(context, TF_PROGRAM_FROM_LINK, num_devices, device_list, &program);
   if (err == CL_SUCCESS)
      err = check_notifier(pfn_notify, user_data);
   if (err == CL_SUCCESS)
      err = check_and_link(program, options, num_input_programs, input_programs);
   if (errcode_ret)
      *errcode_ret = err;
   if (!is_outcome(err)) {
      tf_program_release(program);
      return NULL;
   }

   /* A failed link gives a program too, for the sake of its log. */
   if (pfn_notify)
      pfn_notify(tf_program_handle(program), user_data);
   return tf_program_handle(program);
}

CL_API_ENTRY cl_int CL_API_CALL
clUnloadCompiler(void)
{
   tf_server_stop_idle();
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clUnloadPlatformCompiler(cl_platform_id platform)
{
   if (!tf_object_cast(platform, TF_TYPE_PLATFORM))
      return tf_error(CL_INVALID_PLATFORM, "not Trefoil's platform");
   tf_server_stop_idle();
   return CL_SUCCESS;
}
