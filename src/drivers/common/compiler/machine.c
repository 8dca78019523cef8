#include "drivers/common/compiler/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "drivers/common/compiler/parts.h"
#include "util/tf_debug.h"

/* In bytes. A long function has many parts with smaller frames, which take turns on the stack. */
#define LARGE_FRAME "32768"

static bool
fail(struct tf_translator *t, char *message)
{
   ralloc_asprintf_append(t->log, "error: LLVM: %s\n", message);
   LLVMDisposeMessage(message);
   return false;
}

bool
tf_machine_succeeded(LLVMErrorRef error, char **log)
{
   if (!error)
      return true;
   char *message = LLVMGetErrorMessage(error);
   ralloc_asprintf_append(log, "error: LLVM: %s\n", message);
   LLVMDisposeErrorMessage(message);
   return false;
}

/* Setting one up takes as long as compiling a small kernel, so the last of each grade is kept. */
static LLVMTargetMachineRef
find_machine(struct tf_translator *t, const struct tf_machine_description *description)
{
   static struct {
      char *name;
      LLVMTargetMachineRef machine;
   } grades[2];
   bool is_hasty = description->effort == TF_NO_EFFORT;
   __auto_type kept = &grades[is_hasty];
   char *name = ralloc_asprintf(NULL, "%s %s %s", description->triple, description->processor,
                                description->features);
   bool fits = kept->machine && strcmp(kept->name, name) == 0;
   ralloc_free(kept->name);
   kept->name = name;
   if (fits)
      return kept->machine;

   LLVMDisposeTargetMachine(kept->machine);
   kept->machine = NULL;
   LLVMTargetRef target;
   char *message;
   if (LLVMGetTargetFromTriple(description->triple, &target, &message)) {
      fail(t, message);
      return NULL;
   }
   return kept->machine = LLVMCreateTargetMachine(
             target, description->triple, description->processor, description->features,
             is_hasty ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault, LLVMRelocPIC,
             LLVMCodeModelSmall);
}

static void
set_option(const char *option)
{
   LLVMParseCommandLineOptions(2, (const char *[]){"trefoil", option}, "");
}

/* Below this count of blocks, LLVM's CodeGenPrepare starts again after each change to them. */
static void
set_options(void)
{
   set_option("-cgpp-huge-func=500");
}

/* For each link in a chain of additions or products, LLVM lists and sorts all the terms so far. */
static void
limit_sums(bool are_short)
{
   static bool were_short;
   if (are_short == were_short)
      return;
   set_option(are_short ? "-scev-addops-inline-threshold=16" : "-scev-addops-inline-threshold=500");
   set_option(are_short ? "-scalar-evolution-huge-expr-threshold=256"
                        : "-scalar-evolution-huge-expr-threshold=1048576");
   were_short = are_short;
}

/* Together they take about a sixth of the code generator's time, and gain a few percent. */
static void
skip_polishing(bool skips)
{
   static const char *const options[] = {
      "-disable-block-placement", "-disable-branch-fold",    "-disable-cgp",
      "-disable-copyprop",        "-disable-early-taildup",  "-disable-lsr",
      "-disable-machine-cse",     "-disable-machine-licm",   "-disable-machine-sink",
      "-disable-peephole",        "-disable-tail-duplicate", "-disable-x86-domain-reassignment",
   };
   static bool skipped;
   for (unsigned i = 0; skips != skipped && i < ARRAY_SIZE(options); i++) {
      char option[64];
      snprintf(option, sizeof(option), "%s=%d", options[i], skips);
      set_option(option);
   }
   skipped = skips;
}

LLVMTargetMachineRef
tf_machine_begin(struct tf_translator *t, const struct tf_machine_description *description)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, set_options);
   LLVMTargetMachineRef machine = find_machine(t, description);
   if (!machine)
      return NULL;
   t->llvm = LLVMContextCreate();
   t->builder = LLVMCreateBuilderInContext(t->llvm);
   t->module = LLVMModuleCreateWithNameInContext("kernel", t->llvm);
   LLVMSetTarget(t->module, description->triple);
   LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
   LLVMSetModuleDataLayout(t->module, layout);
   LLVMDisposeTargetData(layout);
   return machine;
}

static bool
optimize(struct tf_translator *t, LLVMTargetMachineRef machine, const char *passes)
{
   char *message = NULL;
   if (LLVMVerifyModule(t->module, LLVMReturnStatusAction, &message))
      return fail(t, message);
   LLVMDisposeMessage(message);

   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
   LLVMPassBuilderOptionsSetSLPVectorization(options, true);
   LLVMErrorRef error = LLVMRunPasses(t->module, passes, machine, options);
   LLVMDisposePassBuilderOptions(options);
   return tf_machine_succeeded(error, t->log);
}

static LLVMMemoryBufferRef
emit(struct tf_translator *t, LLVMTargetMachineRef machine, LLVMModuleRef module,
     LLVMCodeGenFileType type)
{
   char *message;
   LLVMMemoryBufferRef code = NULL;
   if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &code))
      fail(t, message);
   return code;
}

struct diagnosis {
   struct tf_translator *t;
   size_t stack_size;
   bool has_error;
};

static void
diagnose(LLVMDiagnosticInfoRef info, void *data)
{
   static const char before_size[] = "stack frame size (";
   struct diagnosis *diagnosis = data;
   LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
   if (severity == LLVMDSError) {
      diagnosis->has_error = true;
      fail(diagnosis->t, LLVMGetDiagInfoDescription(info));
   } else if (severity == LLVMDSWarning) {
      char *message = LLVMGetDiagInfoDescription(info), *found = strstr(message, before_size);
      diagnosis->stack_size += found ? strtoull(found + strlen(before_size), NULL, 10) : 0;
      LLVMDisposeMessage(message);
   }
}

/* LLVM's C interface tells the size of a frame only in a warning. */
static LLVMMemoryBufferRef
emit_within_stack(struct tf_translator *t, LLVMTargetMachineRef machine,
                  const struct tf_machine_description *description)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f)) {
      if (!LLVMIsDeclaration(f))
         LLVMAddTargetDependentFunctionAttr(f, "warn-stack-size", LARGE_FRAME);
   }
   struct diagnosis diagnosis = {t};
   LLVMContextSetDiagnosticHandler(t->llvm, diagnose, &diagnosis);
   LLVMMemoryBufferRef code = emit(t, machine, t->module, description->output);
   LLVMContextSetDiagnosticHandler(t->llvm, NULL, NULL);
   if (diagnosis.stack_size > description->max_stack_size)
      ralloc_asprintf_append(
         t->log, "error: the kernel's live values need %zu KiB of stack; the limit is %zu KiB\n",
         diagnosis.stack_size >> 10, description->max_stack_size >> 10);
   else if (!diagnosis.has_error)
      return code;
   LLVMDisposeMemoryBuffer(code);
   return NULL;
}

static void
read_assembly(struct tf_translator *t, LLVMTargetMachineRef machine)
{
   /* Generating code changes the module. */
   LLVMModuleRef copy = LLVMCloneModule(t->module);
   LLVMSetTargetMachineAsmVerbosity(machine, true);
   LLVMMemoryBufferRef text = emit(t, machine, copy, LLVMAssemblyFile);
   if (text && tf_debug(TF_DEBUG_ASSEMBLY))
      fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stderr);
   if (text && t->findings)
      tf_findings_add_spills(t->findings, LLVMGetBufferStart(text), LLVMGetBufferSize(text));
   LLVMDisposeMemoryBuffer(text);
   LLVMDisposeModule(copy);
}

LLVMMemoryBufferRef
tf_machine_generate(struct tf_translator *t, LLVMTargetMachineRef machine,
                    const struct tf_machine_description *description)
{
   limit_sums(t->has_long_function);
   skip_polishing(description->effort == TF_SOME_EFFORT);
   if (t->has_long_function && t->cuts_long_functions)
      tf_parts_split(t);
   tf_lines_finish(t);
   bool is_valid = optimize(t, machine, description->passes);
   if (is_valid && description->effort != TF_NO_EFFORT) {
      tf_expand_class_tests(t);
      tf_break_sums(t);
   }
   if (is_valid && description->mend)
      description->mend(t);
   if (tf_debug(TF_DEBUG_LLVM))
      LLVMDumpModule(t->module);
   if (is_valid && description->output == LLVMObjectFile &&
       (tf_debug(TF_DEBUG_ASSEMBLY) || t->findings))
      read_assembly(t, machine);
   if (!is_valid)
      return NULL;
   return description->max_stack_size ? emit_within_stack(t, machine, description)
                                      : emit(t, machine, t->module, description->output);
}

void
tf_machine_end(struct tf_translator *t)
{
   tf_lines_finish(t);
   LLVMDisposeBuilder(t->builder);
   LLVMContextDispose(t->llvm);
}
