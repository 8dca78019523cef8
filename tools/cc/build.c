#include <iconv.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "cc.h"
#include "core/program.h"
#include "util/ralloc.h"
#include "util/tf_text.h"

struct input {
   cl_program program;
   const char *options;
};

#define STARTS_WITH(bytes, text)                                                                   \
   ((bytes).size >= sizeof(text) - 1 && memcmp((bytes).data, text, sizeof(text) - 1) == 0)

/* Some editors save as UTF-16, which no application could pass to the driver as it is. */
static struct cc_bytes
as_utf8(void *mem_ctx, const char *path, struct cc_bytes text)
{
   if (!STARTS_WITH(text, "\xff\xfe") && !STARTS_WITH(text, "\xfe\xff"))
      return text;
   size_t room = 2 * text.size;
   char *start = cc_allocated(rzalloc_size(mem_ctx, room + 1)), *end = start;
   iconv_t converter = iconv_open("UTF-8", "UTF-16");
   if ((intptr_t)converter == -1 ||
       iconv(converter, (char **)&text.data, &text.size, &end, &room) == (size_t)-1)
      cc_fail(EXIT_FAILURE, "cannot read %s as UTF-16", path);
   iconv_close(converter);
   return (struct cc_bytes){start, end - start};
}

/* Makes messages and line tables name the file. */
static const char *
line_directive(void *mem_ctx, const char *path)
{
   char *name = cc_allocated(ralloc_strdup(mem_ctx, strcmp(path, "-") == 0 ? "<stdin>" : path));
   char *escaped = cc_allocated(rzalloc_size(mem_ctx, 2 * strlen(name) + 1)), *end = escaped;
   tf_text_make_printable(name);
   for (const char *c = name; *c; *end++ = *c++) {
      if (strchr("\\\"?", *c))
         *end++ = '\\';
   }
   return cc_allocated(ralloc_asprintf(mem_ctx, "#line 1 \"%s\"\n", escaped));
}

/* Headers are found beside the file, as with any compiler. */
static const char *
options_for_source(struct cc_request *request, const char *path)
{
   char *options = cc_allocated(ralloc_strdup(request, "-I"));
   cc_append_option(&options, dirname(cc_allocated(ralloc_strdup(request, path))));
   return cc_allocated(ralloc_strcat(&options, request->options) ? options : NULL);
}

static struct input
open_input(struct cc_request *request, cl_context context, cl_device_id device, const char *path)
{
   struct cc_bytes bytes = cc_read_file(request, path);
   struct input input = {.options = request->options};
   const char *problem = "out of memory";
   if (STARTS_WITH(bytes, "\x03\x02\x23\x07") || STARTS_WITH(bytes, "\x07\x23\x02\x03")) {
      input.program = clCreateProgramWithIL(context, bytes.data, bytes.size, NULL);
      problem = "the SPIR-V is damaged or cut short";
   } else if (STARTS_WITH(bytes, "TREFOIL\0")) {
      input.program = clCreateProgramWithBinary(context, 1, &device, &bytes.size,
                                                (const unsigned char **)&bytes.data, NULL, NULL);
      problem = "the binary is damaged, or does not suit the device";
   } else {
      bytes = as_utf8(request, path, bytes);
      const char *parts[] = {line_directive(request, path), bytes.data};
      input.program = clCreateProgramWithSource(context, 2, parts, (size_t[]){0, bytes.size}, NULL);
      input.options = options_for_source(request, path);
   }
   if (!input.program)
      cc_fail(EXIT_FAILURE, "%s: %s", path, problem);
   return input;
}

static const struct tf_build *
build_of(cl_program program)
{
   return tf_program_from_handle(program)->builds;
}

static bool
is_binary(cl_program program)
{
   return tf_program_from_handle(program)->origin == TF_PROGRAM_FROM_BINARY;
}

static void
conclude(cl_program program, cl_int result)
{
   const char *log = program && build_of(program)->log ? build_of(program)->log : "";
   fputs(log, stderr);
   if (result == CL_INVALID_BUILD_OPTIONS || result == CL_INVALID_COMPILER_OPTIONS)
      exit(EXIT_USAGE);
   if (result != CL_SUCCESS && !*log)
      cc_fail(EXIT_FAILURE, "the build failed with OpenCL's error %d", result);
   if (result != CL_SUCCESS)
      exit(EXIT_FAILURE);
}

static cl_int
compile(struct input input)
{
   return clCompileProgram(input.program, 0, NULL, input.options, 0, NULL, NULL, NULL, NULL);
}

static cl_program
build_one(struct cc_request *request, struct input input)
{
   if (is_binary(input.program) && (request->is_object || request->emit == CC_SPIRV))
      cc_fail(EXIT_USAGE, "%s is a binary already", request->inputs[0]);
   conclude(input.program, request->is_object
                              ? compile(input)
                              : clBuildProgram(input.program, 0, NULL, input.options, NULL, NULL));
   /* An executable's SPIR-V lacks its variables, which the driver has laid out. */
   cl_int result = request->emit == CC_SPIRV && !request->is_object ? compile(input) : CL_SUCCESS;
   if (result != CL_SUCCESS)
      conclude(input.program, result);
   return input.program;
}

static cl_program
link_all(cl_context context, const char *options, unsigned count, const cl_program *objects)
{
   cl_int result;
   cl_program linked =
      clLinkProgram(context, 0, NULL, options, count, objects, NULL, NULL, &result);
   if (result == CL_INVALID_OPERATION)
      cc_fail(EXIT_FAILURE, "an executable cannot be linked again; make objects with -c");
   conclude(linked, result);
   return linked;
}

cl_program
cc_build(struct cc_request *request, cl_context context, cl_device_id device)
{
   unsigned count = request->input_count;
   if (count == 1)
      return build_one(request, open_input(request, context, device, request->inputs[0]));
   cl_program objects[count];
   for (unsigned i = 0; i < count; i++) {
      struct input input = open_input(request, context, device, request->inputs[i]);
      if (!is_binary(input.program))
         conclude(input.program, compile(input));
      objects[i] = input.program;
   }
   cl_program linked = link_all(context, "", count, objects);
   if (request->emit == CC_SPIRV) {
      clReleaseProgram(linked);
      linked = link_all(context, "-create-library", count, objects);
   }
   for (unsigned i = 0; i < count; i++)
      clReleaseProgram(objects[i]);
   return linked;
}

struct cc_bytes
cc_program_bytes(struct cc_request *request, cl_program program)
{
   const struct tf_module *module = build_of(program)->module;
   if (request->emit == CC_SPIRV && module->codegen_flags & TF_CODEGEN_INLINE_PTX)
      cc_fail(EXIT_FAILURE, "SPIR-V cannot hold inline PTX; make a binary");
   if (request->emit == CC_SPIRV)
      return (struct cc_bytes){(const char *)module->spirv, module->word_count * sizeof(uint32_t)};
   size_t size = 0;
   conclude(NULL, clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
   char *binary = cc_allocated(ralloc_size(request, size));
   conclude(NULL,
            clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL));
   return (struct cc_bytes){binary, size};
}
