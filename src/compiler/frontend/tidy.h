/* Prepares Clang's IR for the translator, which refuses what the full optimiser makes. */
#pragma once

#include <stdbool.h>

#include <llvm-c/Types.h>

/* Drops dead code, and turns variables into values. Only an executable loses the functions that no
 * kernel calls. Splitting aggregates can, rarely, leave a type that SPIR-V lacks. */
void tf_llvm_tidy(LLVMModuleRef module, bool is_executable, bool split_aggregates);

/* Whether every value has a width and a number of components that SPIR-V allows. */
bool tf_llvm_has_only_spirv_types(LLVMModuleRef module);

bool tf_llvm_is_kernel(LLVMValueRef function);

/* The module's first if `instr` is NULL; NULL after its last. */
LLVMValueRef tf_llvm_next_instruction(LLVMModuleRef module, LLVMValueRef instr);

/* The body may erase the instruction, and add others. */
#define TF_FOREACH_INSTRUCTION(instr, module)                                                      \
   for (LLVMValueRef instr = tf_llvm_next_instruction(module, NULL), instr##_next;                 \
        instr && (instr##_next = tf_llvm_next_instruction(module, instr), true);                   \
        instr = instr##_next)
