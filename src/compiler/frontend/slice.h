/* Cuts one kernel out of an executable that has many, so that the time to lower it does not depend
 * on the others. The server keeps the last few executables, taken apart. */
#pragma once

#include "compiler/frontend/toolchain.h"
#include "util/mesa-blake3.h"

/* Returns a module with the kernel and what it uses. `whole` may have no words, and then neither
 * has the result if the server does not know the hash. */
struct tf_words tf_spirv_slice(void *mem_ctx, const blake3_hash hash, struct tf_words whole,
                               const char *kernel);
