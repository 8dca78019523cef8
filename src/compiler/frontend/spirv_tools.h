/* What needs SPIR-V's grammar, which SPIRV-Tools has. */
#pragma once

#include "compiler/frontend/toolchain.h"

/* By the rules of SPIR-V itself. Appends what is wrong to *log, a ralloc string. */
bool tf_spirv_validate(struct tf_words words, uint32_t max_parameter_size, char **log);

/* Prints the module as assembly, to standard error. */
void tf_spirv_dump(struct tf_words words);

struct tf_spirv_joiner {
   uint32_t *words;
   bool *is_id; /* For each word; false to begin with. */
   size_t count;
   uint32_t first_id; /* What is added to the next module's ids. */
};

/* Appends a module's instructions, less debug information other than lines. Fails if it cannot be
 * parsed. */
bool tf_spirv_join(struct tf_spirv_joiner *joiner, struct tf_words module);
