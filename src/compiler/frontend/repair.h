/* Works round the translator's faults, before it runs and after. */
#pragma once

#include "compiler/frontend/toolchain.h"

void tf_repair_before_translating(LLVMModuleRef module);

/* Edits the words in place, and returns their new number. */
size_t tf_repair_after_translating(uint32_t *words, size_t count);
