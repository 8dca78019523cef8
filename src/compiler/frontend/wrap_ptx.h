#pragma once

#include <stdbool.h>

#include <llvm-c/Types.h>

/* Turns the module's inline assembly into the calls of inline_ptx.h, and says whether it had any.
 * Returns false, with a line in the log, for a statement that PTX cannot take. */
bool tf_llvm_wrap_ptx(LLVMModuleRef module, bool *has_any, char **log);
