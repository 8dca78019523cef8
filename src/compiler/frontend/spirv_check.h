/* Checks of SPIR-V. Each appends what is wrong to *log, a ralloc string. */
#pragma once

#include <spirv-tools/libspirv.h>

#include "compiler/frontend/spirv_index.h"

spv_const_context tf_spirv_tools_context(void);

/* By the rules of SPIR-V itself. */
bool tf_spirv_validate(struct tf_words words, uint32_t max_parameter_size, char **log);

/* Whether it can run: all that its kernels use is defined, and none of it is recursive. */
bool tf_spirv_check_executable(const struct tf_spirv_index *index, char **log);

/* Prints the module as assembly, to standard error. */
void tf_spirv_dump(struct tf_words words);
