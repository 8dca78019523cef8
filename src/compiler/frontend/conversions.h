/* Gives the convert_* functions the names of their SPIR-V instructions.
 *
 * The translator would do so itself, but it compiles a regular expression for every call, and
 * leaves conversions between integers undefined if they name a rounding mode. */
#pragma once

#include <llvm-c/Types.h>

void tf_llvm_name_conversions(LLVMModuleRef module);
