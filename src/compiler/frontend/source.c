#include "compiler/frontend/source.h"

#include <string.h>

#include <llvm-c/Core.h>

#include "compiler/frontend/constant_casts.h"
#include "compiler/frontend/cycles.h"
#include "compiler/frontend/declaration.h"
#include "compiler/frontend/idle_code.h"
#include "compiler/frontend/large_data.h"
#include "compiler/frontend/lines.h"
#include "compiler/frontend/long_long.h"
#include "compiler/frontend/odd_layouts.h"
#include "compiler/frontend/prelude.h"
#include "compiler/frontend/repair.h"
#include "compiler/frontend/tidy.h"
#include "compiler/frontend/wrap_ptx.h"
#include "compiler/spirv_words.h"
#include "util/ralloc.h"

/* From 1.4 on an entry point must list every variable that it uses, which nothing here needs. */
#define SPIRV_VERSION 0x10300

static const char *const fixed_arguments[] = {
   "-triple=spir64-unknown-unknown",
   /* No pass runs, but at -O0 Clang would mark every function as one not to optimise or inline. */
   "-O1",
   "-disable-lifetime-markers",
   "-relaxed-aliasing",
   /* The type is reserved, but constants such as 0.1L have it. */
   "-mlong-double-64",
   "-discard-value-names",
   "-cl-kernel-arg-info",
   /* Built-in functions are declared as they are named; the header has only types and macros. */
   "-fdeclare-opencl-builtins",
   ("-include" TF_FILES_PRELUDE),
   "-nostdsysteminc",
   "-nobuiltininc",
   "-I",
   TF_FILES_PROGRAM_FOLDER,
   /* For SPIR, the header claims every optional feature. */
   "-U__SPIR__",
   "-U__SPIR64__",
   /* For C++: see structors.c. */
   "-fno-use-cxa-atexit",
   "-fno-threadsafe-statics",
   "-fno-rtti",
   "-ferror-limit",
   "20",
};

/* The folder is left out of the names, since it is not a part of the cache's key. */
static const char *const line_arguments[] = {
   "-debug-info-kind=line-tables-only",
   "-dwarf-version=4",
   "-fdebug-compilation-dir=.",
};

/* These follow the application's, which they yield to. */
static const char *const final_arguments[] = {
   "-I",
   ".",
};

struct arguments {
   const char **list; /* A ralloc context for the strings that are made. */
   unsigned count;
};

static void
add_argument(struct arguments *arguments, const char *argument)
{
   arguments->list[arguments->count++] = argument;
}

static void
add_arguments(struct arguments *arguments, const char *const *more, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      add_argument(arguments, more[i]);
}

/* Clang defines macros only for the names that it knows. */
static void
add_feature(struct arguments *arguments, char **enabled, const char *name, bool is_macro)
{
   if (name)
      ralloc_asprintf_append(enabled, ",+%s", name);
   if (name && is_macro)
      add_argument(arguments, ralloc_asprintf(arguments->list, "-D%s=1", name));
}

static void
add_features(void *mem_ctx, struct arguments *arguments, const bool *features,
             const struct tf_language *language)
{
   char *enabled = ralloc_strdup(mem_ctx, "-cl-ext=-all");
   for (unsigned i = 0; i < TF_FEATURE_COUNT; i++) {
      if (!features[i])
         continue;
      add_feature(arguments, &enabled, tf_features[i].extension, true);
      add_feature(arguments, &enabled, tf_features[i].c_feature,
                  tf_features[i].in_every_language ||
                     language->version >= CL_MAKE_VERSION(2, 0, 0));
   }
   add_argument(arguments, enabled);
   add_argument(arguments, tf_find_lack_for_3_1(features) ? "-D__OPENCL_VERSION__=300"
                                                          : "-D__OPENCL_VERSION__=310");
   add_argument(arguments,
                features[TF_FEATURE_NVIDIA_DIALECT] ? "-Dasm=__asm__" : "-fno-gnu-inline-asm");
   if (!features[TF_FEATURE_IMAGES])
      add_argument(arguments, "-U__IMAGE_SUPPORT__");
}

static void
add_language(struct arguments *arguments, const struct tf_language *language)
{
   add_argument(arguments, language->is_cxx ? "-xclcpp" : "-xcl");
   add_argument(arguments, ralloc_asprintf(arguments->list, "-cl-std=%s", language->clang_name));
   if (language->version == CL_MAKE_VERSION(3, 1, 0))
      add_argument(arguments, "-D__trefoil_opencl_c_3_1");
}

static struct tf_clang_run
plan_run(void *mem_ctx, const struct tf_job *job, const struct tf_source *source, const char *file)
{
   /* The language takes three; version, features, images, assembly, contraction and the file one
    * each. */
   size_t capacity = ARRAY_SIZE(fixed_arguments) + 9 + 2 * TF_FEATURE_COUNT +
                     source->argument_count + ARRAY_SIZE(line_arguments) +
                     ARRAY_SIZE(final_arguments);
   struct arguments arguments = {ralloc_array(mem_ctx, const char *, capacity)};
   add_arguments(&arguments, fixed_arguments, ARRAY_SIZE(fixed_arguments));
   add_language(&arguments, source->language);
   add_features(mem_ctx, &arguments, job->features, source->language);
   add_arguments(&arguments, source->arguments, source->argument_count);
   /* "On" keeps a * b + c as one operation under the fast-math options too. */
   add_argument(&arguments, job->codegen_flags & TF_CODEGEN_NO_OPTIMIZE ? "-ffp-contract=off"
                                                                        : "-ffp-contract=on");
   if (job->codegen_flags & TF_CODEGEN_LINES)
      add_arguments(&arguments, line_arguments, ARRAY_SIZE(line_arguments));
   add_arguments(&arguments, final_arguments, ARRAY_SIZE(final_arguments));
   add_argument(&arguments, file);
   return (struct tf_clang_run){arguments.list, arguments.count, tf_files_find, source->files,
                                job->features[TF_FEATURE_NVIDIA_DIALECT]};
}

static LLVMModuleRef
compile_and_tidy(struct tf_clang_run *run, LLVMContextRef context, bool is_executable, char **log)
{
   LLVMModuleRef module = tf_clang_compile(run, context, log);
   if (!module)
      return NULL;
   tf_llvm_tidy(module, is_executable, true);
   if (tf_llvm_has_only_spirv_types(module))
      return module;

   /* So rare that compiling again is cheaper than always keeping a copy. */
   LLVMDisposeModule(module);
   (*log)[0] = '\0';
   module = tf_clang_compile(run, context, log);
   if (module)
      tf_llvm_tidy(module, is_executable, false);
   return module;
}

static void
split_long_long(void *mem_ctx, const struct tf_job *job, const struct tf_source *source,
                LLVMModuleRef module, char **log)
{
   struct tf_source plain = *source;
   plain.argument_count = 0;
   struct tf_clang_run run = plan_run(mem_ctx, job, &plain, TF_FILES_LONG_LONG);
   LLVMModuleRef arithmetic = tf_clang_compile(&run, LLVMGetModuleContext(module), log);
   if (arithmetic) {
      tf_llvm_tidy(arithmetic, false, true);
      tf_llvm_split_long_long(module, arithmetic);
   }
}

/* Clang reads such a table through a private pointer. Virtual functions are refused earlier. */
static bool
has_no_virtual_table(LLVMModuleRef module, char **log)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v)) {
      if (strncmp(LLVMGetValueName2(v, &(size_t){0}), "_ZTV", strlen("_ZTV")) == 0) {
         ralloc_strcat(log, "error: virtual base classes are not supported\n");
         return false;
      }
   }
   return true;
}

static struct tf_words
translate(void *mem_ctx, const struct tf_job *job, LLVMModuleRef module, char **log)
{
   struct tf_spirv_support support;
   tf_spirv_list_support(job->features, &support);
   struct tf_translator_options options = {
      .max_version = SPIRV_VERSION,
      .extensions = support.extensions,
      .extension_count = support.extension_count,
      .always_contract = job->codegen_flags & TF_CODEGEN_MAD,
   };
   tf_llvm_remove_idle_code(module);
   tf_llvm_fold_constant_casts(module);
   tf_llvm_replace_odd_layouts(module);
   tf_llvm_ease_large_data(module);
   tf_repair_before_translating(module);
   bool has_holders = tf_llvm_move_initializers(module);
   struct tf_words spirv = tf_translate_to_spirv(mem_ctx, module, &options, log);
   if (spirv.data && job->codegen_flags & TF_CODEGEN_LINES)
      spirv.count = tf_spirv_keep_only_lines((uint32_t *)spirv.data, spirv.count);
   if (spirv.data)
      spirv.count = tf_repair_after_translating((uint32_t *)spirv.data, spirv.count);
   if (spirv.data && has_holders)
      spirv.count = tf_spirv_restore_initializers((uint32_t *)spirv.data, spirv.count);
   return spirv;
}

struct tf_translation
tf_source_translate(void *mem_ctx, const struct tf_job *job, const struct tf_source *source,
                    char **log)
{
   struct tf_translation result = {0};
   struct tf_clang_run run = plan_run(mem_ctx, job, source, TF_FILES_SOURCE);
   tf_prelude_precompile(mem_ctx, &run, source->files);
   LLVMContextRef context = LLVMContextCreate();
   LLVMModuleRef module =
      compile_and_tidy(&run, context, job->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE, log);
   if (module && has_no_virtual_table(module, log) &&
       (!run.takes_ptx || tf_llvm_wrap_ptx(module, &result.has_inline_ptx, log))) {
      result.depends_on_time = run.read_clock;
      result.declarations = tf_declarations_read(mem_ctx, module);
      if (tf_llvm_has_long_long(module))
         split_long_long(mem_ctx, job, source, module, log);
      result.spirv = translate(mem_ctx, job, module, log);
   }
   LLVMContextDispose(context); /* And its module. */
   return result;
}
