/* Kernels are lowered when they are first needed, but a failure belongs in the build's log. So a
 * build compiles at once the rare executable that shows a sign of one. */
#pragma once

#include "compiler/frontend/spirv_index.h"

/* The module must have passed tf_spirv_check_executable. Returns TF_CODEGEN_MAY_FAIL,
 * TF_CODEGEN_IS_RARE, both or neither. */
uint32_t tf_spirv_find_doubts(const struct tf_spirv_index *index);
