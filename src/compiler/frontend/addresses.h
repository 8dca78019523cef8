/* Takes addresses out of the initialisers of constant variables, as in a table of strings.
 *
 * Constant data is laid out before it has an address. So each such address is stored as a token, a
 * value that no real pointer has, and every constant pointer that the program reads from memory is
 * passed through a function that turns tokens back. That needs the whole program. */
#pragma once

#include <llvm-c/Types.h>

void tf_llvm_replace_constant_addresses(LLVMModuleRef executable);
