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
