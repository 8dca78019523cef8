/* Instructions that do nothing, or nothing defined, and that SPIR-V or its reader would refuse.
 * Such code often stands where a program never comes, in macros and templates. */
#pragma once

#include <llvm-c/Types.h>

void tf_llvm_remove_idle_code(LLVMModuleRef module);
