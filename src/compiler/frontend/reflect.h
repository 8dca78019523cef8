/* Reads the signatures of a module's kernels from its SPIR-V. */
#pragma once

#include "compiler/frontend/spirv_index.h"
#include "compiler/module.h"

/* Fills in the module's kernels, which point into the index. Fails for an argument that the API
 * cannot set. */
bool tf_spirv_reflect(const struct tf_spirv_index *index, struct tf_module *module, char **log);
