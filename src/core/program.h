#pragma once

#include "core/context.h"
#include "core/function.h"

struct tf_program {
   struct tf_object base;
   struct tf_context *context;
};

TF_DEFINE_HANDLE(program, cl_program, TF_TYPE_PROGRAM)
TF_DEFINE_COUNTING(program)

/* Between these two calls the program holds a reference and refuses to be built again, so its
 * functions stay valid. Attaching fails with CL_INVALID_PROGRAM_EXECUTABLE if nothing is built. */
cl_int tf_program_attach(struct tf_program *program);
void tf_program_detach(struct tf_program *program);

/* The rest need an attachment. */

unsigned tf_program_kernel_count(const struct tf_program *program);
const char *tf_program_kernel_name(const struct tf_program *program, unsigned index);

/* Fails with CL_INVALID_KERNEL_NAME, or CL_INVALID_KERNEL_DEFINITION if the devices disagree. */
cl_int tf_program_find_function(struct tf_program *program, const char *name,
                                struct tf_function **function);
