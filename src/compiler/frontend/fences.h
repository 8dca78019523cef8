#pragma once

#include <llvm-c/Types.h>

/* The translator takes the flags, order and scope of a barrier or a fence for constants without
 * looking. So each that is not one becomes the strongest that it could be. */
void tf_llvm_settle_fences(LLVMModuleRef module);
