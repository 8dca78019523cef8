/* Types in memory that SPIR-V cannot describe: those that hold a `long long` or an empty array. */
#pragma once

#include <stdbool.h>

#include <llvm-c/Types.h>

bool tf_llvm_is_long_long(LLVMTypeRef type);
void tf_llvm_halves_of(LLVMValueRef constant, LLVMValueRef halves[2]);

/* Gives such variables other types of the same layout, and computes addresses in them as bytes. */
void tf_llvm_replace_odd_layouts(LLVMModuleRef module);
