#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a valid executable has something for which its kernels may get no machine code. */
bool tf_spirv_has_rarities(const uint32_t *words, size_t word_count);
