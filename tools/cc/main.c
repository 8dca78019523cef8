#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cc.h"
#include "drivers/nvidia/public.h"
#include "util/ralloc.h"
#include "util/tf_install.h"
#include "util/tf_text.h"

void
cc_fail(int status, const char *format, ...)
{
   char message[8192];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);
   tf_text_make_printable(message);
   fprintf(stderr, "trefoil-cc: %s\n%s", message,
           status == EXIT_USAGE ? "Try 'trefoil-cc --help'.\n" : "");
   exit(status);
}

void *
cc_allocated(void *pointer)
{
   if (!pointer)
      cc_fail(EXIT_FAILURE, "out of memory");
   return pointer;
}

static const char *
default_output(struct cc_request *request)
{
   if (request->emit >= CC_NIR || strcmp(request->inputs[0], "-") == 0)
      return "-";
   const char *name = basename(request->inputs[0]), *dot = strrchr(name, '.');
   int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
   return cc_allocated(
      ralloc_asprintf(request, "%.*s.%s", length, name, request->emit == CC_SPIRV ? "spv" : "bin"));
}

static const char *
choose_output(struct cc_request *request)
{
   const char *output = request->output ? request->output : default_output(request);
   bool is_stream = strcmp(output, "-") == 0;
   if (is_stream && request->emit < CC_NIR && isatty(STDOUT_FILENO))
      cc_fail(EXIT_USAGE, "binary output is not for a terminal; name a file with -o");
   for (unsigned i = 0; !is_stream && i < request->input_count; i++) {
      const char *input = request->inputs[i];
      if (cc_is_same_file(output, strcmp(input, "-") == 0 ? "/dev/stdin" : input))
         cc_fail(EXIT_USAGE, "the output would overwrite the input %s", output);
   }
   return output;
}

static cl_device_id
open_device(struct cc_request *request)
{
   setenv("TREFOIL_DEVICES", request->device, true);
   if (request->instruction_set)
      setenv("TREFOIL_CPU", request->instruction_set, true);
   if (request->capability)
      tf_nvidia_use_model(request->capability);
   cl_device_id device;
   if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
      cc_fail(EXIT_FAILURE, "there is no device %s%s", request->device,
              strcmp(request->device, "nvidia") == 0 ? "; name one, as in --arch=sm_90" : "");
   /* The variable only sets a limit, and the name says what was chosen. */
   if (request->instruction_set &&
       !strstr(tf_device_from_handle(device)->target.device,
               cc_allocated(ralloc_asprintf(request, "(%s)", request->instruction_set))))
      cc_fail(EXIT_FAILURE, "this processor lacks %s", request->instruction_set);
   return device;
}

int
main(int count, char **arguments)
{
   /* Static, so that it stays reachable however the program ends. */
   static struct cc_request *request;
   request = cc_parse_arguments(count, arguments);
   const char *output = choose_output(request);
   bool is_listing = request->emit >= CC_NIR;
   tf_install_find_from_program();
   if (is_listing)
      cc_prepare_listing(request);
   cl_device_id device = open_device(request);
   cl_context context = cc_allocated(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
   cl_program program = cc_build(request, context, device);
   cc_write_file(output, is_listing ? cc_list_kernels(request, program)
                                    : cc_program_bytes(request, program));
   clReleaseProgram(program);
   clReleaseContext(context);
   return EXIT_SUCCESS;
}
