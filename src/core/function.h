/* One kernel of a built program. It is lowered once for each device, and shared by every cl_kernel
 * made from it. */
#pragma once

#include "compiler/kernel_ir.h"
#include "core/context.h"

struct tf_function;

/* modules has an entry for each device of the context: an executable in which the kernel has the
 * given signature, or NULL. The context, the modules and the signature outlive the function. This
 * compiles nothing, and returns NULL if memory runs out. */
struct tf_function *tf_function_create(struct tf_context *context,
                                       const struct tf_module *const *modules,
                                       const struct tf_signature *signature);

void tf_function_destroy(struct tf_function *function);
