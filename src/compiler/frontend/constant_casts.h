#pragma once

#include <llvm-c/Types.h>

/* LLVM writes as_uchar4(1) as a cast from a vector of one element, which SPIR-V lacks. This puts
 * the components in its place. */
void tf_llvm_fold_constant_casts(LLVMModuleRef module);
