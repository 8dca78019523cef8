/* LLVM's optimiser and code generator. */
#pragma once

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

#include "drivers/common/compiler/translator.h"

/* Of the code generator. */
enum tf_effort {
   TF_FULL_EFFORT,
   TF_SOME_EFFORT,
   TF_NO_EFFORT,
};

struct tf_machine_description {
   const char *triple, *processor, *features;
   const char *passes; /* In the syntax of `opt -passes`. */
   LLVMCodeGenFileType output;
   void (*mend)(struct tf_translator *t); /* Changes the optimised module, or is NULL. */
   enum tf_effort effort;
   size_t max_stack_size; /* Of the functions' large frames together; 0 for no limit. */
};

/* Gives the translator a context, a builder and an empty module. The back end must have initialised
 * LLVM's target. Returns NULL, with a line in the log, if LLVM lacks it. */
LLVMTargetMachineRef tf_machine_begin(struct tf_translator *t,
                                      const struct tf_machine_description *description);

/* Optimises the module and generates its code; NULL on failure. */
LLVMMemoryBufferRef tf_machine_generate(struct tf_translator *t, LLVMTargetMachineRef machine,
                                        const struct tf_machine_description *description);

/* Between the optimiser and the code generator. */
void tf_expand_class_tests(struct tf_translator *t);
void tf_break_sums(struct tf_translator *t);

void tf_machine_end(struct tf_translator *t);

/* Consumes an error, if there is one, and logs it. */
bool tf_machine_succeeded(LLVMErrorRef error, char **log);
