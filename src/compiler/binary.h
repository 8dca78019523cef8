/* Program binaries, in the container that docs/binary-format.md describes. */
#pragma once

#include "compiler/module.h"
#include "compiler/target.h"

size_t tf_binary_size(const struct tf_module *module);

/* Fills tf_binary_size bytes. */
void tf_binary_write(const struct tf_module *module, void *binary);

/* Fails with CL_INVALID_BINARY if the binary is damaged or foreign, or needs what the target
 * lacks. */
cl_int tf_binary_read(const struct tf_target *target, const void *binary, size_t size,
                      struct tf_module **module);
