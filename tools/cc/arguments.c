#include <stdlib.h>
#include <string.h>

#include "cc.h"
#include "util/ralloc.h"
#include "util/tf_install.h"

#define MIN_CAPABILITY 70

static const char help[] =
   "Usage: trefoil-cc [OPTION]... FILE...\n"
   "Compile OpenCL C, C++ for OpenCL or SPIR-V as Trefoil's clBuildProgram does.\n"
   "Several files are linked. A FILE may be a program binary, or - for standard input.\n"
   "\n"
   "  --emit=KIND          what to make:\n"
   "                         binary  a program binary (the default)\n"
   "                         spirv   a SPIR-V module\n"
   "                         report  what makes each kernel slow on cpu, by source line\n"
   "                         nir, llvm, asm, ptx   each kernel's code\n"
   "  -o, --output=FILE    where to write it, or - for standard output, where text goes by\n"
   "                       default; else the first FILE's name with .bin or .spv\n"
   "  -c                   make an object for clLinkProgram, not an executable\n"
   "  --device=DRIVER      cpu (the default), nvidia, or another name of TREFOIL_DEVICES\n"
   "  --arch=NAME          sm_70 or later, for nvidia without a GPU;\n"
   "                       or baseline, avx2, avx512 or avx512vbmi, for cpu\n"
   "  --kernel=NAME        show this kernel alone\n"
   "  --global=X[,Y[,Z]]   the range of the launch that the code is for\n"
   "  --local=X[,Y[,Z]]    its local size\n"
   "  --options=TEXT       build options in one string, as an application has them\n"
   "  -h, --help           print this help\n"
   "  --version            print the version\n"
   "\n"
   "Any other option with one dash is a build option: -D, -I, -g, -Werror, -cl-std= and so on.\n"
   "Exit status: 0 on success, 1 if a build or a file fails, 2 for wrong options.\n";

static const char *const kinds[] = {
   [CC_BINARY] = "binary", [CC_SPIRV] = "spirv", [CC_NIR] = "nir",       [CC_LLVM] = "llvm",
   [CC_ASSEMBLY] = "asm",  [CC_PTX] = "ptx",     [CC_REPORT] = "report",
};

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512", "avx512vbmi"};

void
cc_append_option(char **options, const char *word)
{
   bool fits = ralloc_strcat(options, " '");
   for (const char *c = word; *c; c++)
      fits &= *c == '\'' ? ralloc_strcat(options, "'\\''") : ralloc_strncat(options, c, 1);
   cc_allocated(fits && ralloc_strcat(options, "'") ? *options : NULL);
}

static int
find(const char *word, const char *const *names, unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      if (strcmp(word, names[i]) == 0)
         return (int)i;
   }
   return -1;
}

/* Returns the number of dimensions. */
static unsigned
parse_size(const char *text, uint64_t size[3])
{
   size[1] = size[2] = 1;
   const char *rest = text;
   for (unsigned i = 0; i < 3 && *rest >= '1' && *rest <= '9'; i++) {
      char *end;
      size[i] = strtoull(rest, &end, 10);
      if (size[i] > INT32_MAX || (*end && *end != ',' && *end != 'x'))
         break;
      if (!*end)
         return i + 1;
      rest = end + 1;
   }
   cc_fail(EXIT_USAGE, "'%s' is not one to three sizes from 1 to %d", text, INT32_MAX);
}

static void
parse_architecture(struct cc_request *request, const char *name)
{
   char *end = NULL;
   unsigned long capability = strncmp(name, "sm_", 3) == 0 ? strtoul(name + 3, &end, 10) : 0;
   bool is_gpu = capability >= MIN_CAPABILITY && capability < 1000 && !*end;
   if (!is_gpu && find(name, instruction_sets, ARRAY_SIZE(instruction_sets)) < 0)
      cc_fail(EXIT_USAGE, "unknown architecture '%s'", name);
   request->capability = is_gpu ? capability : 0;
   request->instruction_set = is_gpu ? NULL : name;
}

/* If the next argument is the option, takes it and its value: after '=', or in a further word. */
static const char *
take_value(char ***next, const char *option)
{
   const char *word = **next;
   size_t length = strlen(option);
   bool is_short = length == 2;
   if (strncmp(word, option, length) != 0 || (word[length] && word[length] != '=' && !is_short))
      return NULL;
   if (word[length])
      return word + length + !is_short;
   if (!*++*next)
      cc_fail(EXIT_USAGE, "a value must follow the option '%s'", option);
   return **next;
}

static bool
take_launch_option(struct cc_request *request, char ***next)
{
   struct tf_ndrange *range = &request->range;
   const char *value;
   unsigned dimensions = 0;
   if ((value = take_value(next, "--global"))) {
      dimensions = parse_size(value, range->size);
   } else if ((value = take_value(next, "--local"))) {
      uint64_t size[3];
      dimensions = parse_size(value, size);
      for (unsigned i = 0; i < 3; i++)
         range->group_size[i] = size[i];
   }
   range->dimensions = MAX2(range->dimensions, dimensions);
   return value != NULL;
}

static void
take_build_option(struct cc_request *request, char ***next)
{
   static const char *const valued[] = {
      "-D", "-U", "-I", "-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level"};
   const char *word = **next;
   if (word[1] == '-')
      cc_fail(EXIT_USAGE, "unknown option '%s'", word);
   cc_append_option(&request->options, word);
   if (find(word, valued, ARRAY_SIZE(valued)) >= 0)
      cc_append_option(&request->options, take_value(next, word));
}

__attribute__((noreturn)) static void
print_and_exit(const char *text)
{
   cc_write_file("-", (struct cc_bytes){text, strlen(text)});
   exit(EXIT_SUCCESS);
}

static void
take_option(struct cc_request *request, char ***next)
{
   const char *word = **next, *value;
   if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) {
      print_and_exit(help);
   } else if (strcmp(word, "--version") == 0) {
      print_and_exit(cc_allocated(ralloc_asprintf(request, "trefoil-cc %s\n", tf_build_id)));
   } else if (strcmp(word, "-c") == 0) {
      request->is_object = true;
   } else if ((value = take_value(next, "--emit"))) {
      int kind = find(value, kinds, ARRAY_SIZE(kinds));
      if (kind < 0)
         cc_fail(EXIT_USAGE, "cannot emit '%s'", value);
      request->emit = kind;
   } else if ((value = take_value(next, "-o")) || (value = take_value(next, "--output"))) {
      request->output = value;
   } else if ((value = take_value(next, "--device"))) {
      request->device = value;
   } else if ((value = take_value(next, "--arch"))) {
      parse_architecture(request, value);
   } else if ((value = take_value(next, "--kernel"))) {
      request->kernel = value;
   } else if ((value = take_value(next, "--options"))) {
      cc_allocated(ralloc_asprintf_append(&request->options, " %s", value) ? request : NULL);
   } else if (!take_launch_option(request, next)) {
      take_build_option(request, next);
   }
}

static void
check_choices(struct cc_request *request)
{
   enum cc_emit emit = request->emit;
   if (!request->device)
      request->device = request->capability || emit == CC_PTX ? "nvidia" : "cpu";
   bool is_cpu = strcmp(request->device, "cpu") == 0;
   bool is_nvidia = strcmp(request->device, "nvidia") == 0;
   if (!request->input_count)
      cc_fail(EXIT_USAGE, "no input file");
   if (!*request->device || strpbrk(request->device, ", \t"))
      cc_fail(EXIT_USAGE, "--device takes the name of one driver");
   if ((request->capability && !is_nvidia) || (request->instruction_set && !is_cpu))
      cc_fail(EXIT_USAGE, "that architecture is not one of the device %s", request->device);
   if ((emit == CC_PTX && !is_nvidia) || (emit == CC_REPORT && !is_cpu) ||
       (emit > CC_NIR && !is_cpu && !is_nvidia))
      cc_fail(EXIT_USAGE, "the device %s cannot emit %s", request->device, kinds[emit]);
   if (request->is_object && (emit >= CC_NIR || request->input_count > 1))
      cc_fail(EXIT_USAGE, "-c makes a binary or SPIR-V, of one file");
   if (emit < CC_NIR && (request->kernel || request->range.dimensions))
      cc_fail(EXIT_USAGE, "--emit=%s is for all kernels and any launch", kinds[emit]);
}

struct cc_request *
cc_parse_arguments(int count, char **arguments)
{
   struct cc_request *request =
      cc_allocated(rzalloc_size(NULL, sizeof(*request) + count * sizeof(*request->inputs)));
   request->options = cc_allocated(ralloc_strdup(request, ""));
   bool takes_options = true;
   for (char **next = arguments + (count > 0); *next; next++) {
      if (!takes_options || (*next)[0] != '-' || !(*next)[1])
         request->inputs[request->input_count++] = *next;
      else if (strcmp(*next, "--") == 0)
         takes_options = false;
      else
         take_option(request, &next);
   }
   check_choices(request);
   return request;
}
