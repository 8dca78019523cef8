/* Arrays that are too long for the translator, or that it would make costly. */
#pragma once

#include <llvm-c/Types.h>

void tf_llvm_ease_large_data(LLVMModuleRef module);
