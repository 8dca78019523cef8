/* In OpenCL C, `long long` and the constants with LL have 128 bits, which SPIR-V lacks. */
#pragma once

#include <stdbool.h>

#include <llvm-c/Types.h>

bool tf_llvm_has_long_long(LLVMModuleRef module);

/* Makes pairs of halves of such values. It takes over the module of long_long.cl. Those that cross
 * the module's border, as a kernel's argument does, stay and fail later. */
void tf_llvm_split_long_long(LLVMModuleRef module, LLVMModuleRef arithmetic);
