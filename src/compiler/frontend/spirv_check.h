/* The rules that the validator leaves out. */
#pragma once

#include "compiler/frontend/spirv_index.h"

/* Whether each function fits its type. */
bool tf_spirv_check_functions(const struct tf_spirv_index *index, char **log);

/* Whether all that its kernels use is defined, and none of it is recursive. Appends what is wrong
 * to *log, a ralloc string. */
bool tf_spirv_check_executable(const struct tf_spirv_index *index, char **log);

/* Whether each sub-group size that a kernel requires is among the bits. The module need only be
 * well formed. */
bool tf_spirv_check_subgroup_sizes(struct tf_words spirv, uint32_t sizes, char **log);
