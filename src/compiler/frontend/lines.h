#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reduces a valid module's debug information, in place, to names and to the lines of the
 * instructions that do work. Returns the new count. */
size_t tf_spirv_keep_only_lines(uint32_t *words, size_t count);
