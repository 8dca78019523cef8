/* A program: what it was made from, a build for each of its devices, and its kernels. */
#pragma once

#include <pthread.h>

#include "compiler/compile.h"
#include "core/context.h"
#include "core/function.h"

enum tf_program_origin {
   TF_PROGRAM_FROM_SOURCE,
   TF_PROGRAM_FROM_IL,
   TF_PROGRAM_FROM_BINARY,
   TF_PROGRAM_FROM_LINK,
};

struct tf_build {
   struct tf_device *device;
   cl_build_status status;
   char *options, *log;      /* From malloc; NULL stands for an empty string. */
   struct tf_module *module; /* NULL if there is no binary. */
   struct tf_variables variables;
};

struct tf_program {
   struct tf_object base;
   struct tf_context *context;
   enum tf_program_origin origin;
   char *source; /* Of a program from source. */
   void *il;     /* Of a program from IL, as it was given. */
   size_t il_size;
   unsigned build_count;

   pthread_mutex_t lock; /* Guards the rest. It is not held while the compiler works. */
   uint32_t *spirv;      /* The IL in host byte order, with the constants that have been set. */
   unsigned attachments;
   struct tf_kernel_table *kernels; /* Made on first need. */
   bool are_kernels_stale;          /* A build has ended since then. */
   struct tf_build builds[];        /* One for each distinct device. */
};

TF_DEFINE_HANDLE(program, cl_program, TF_TYPE_PROGRAM)
TF_DEFINE_COUNTING(program)

/* Repeated devices count once. Returns NULL if memory runs out. */
struct tf_program *tf_program_create(struct tf_context *context, enum tf_program_origin origin,
                                     struct tf_device *const *devices, unsigned device_count);

/* Each fills a new program of its origin. */
cl_int tf_program_load_source(struct tf_program *program, unsigned count, const char **strings,
                              const size_t *lengths);
cl_int tf_program_load_il(struct tf_program *program, const void *il, size_t size);
cl_int tf_program_load_binary(struct tf_program *program, const struct tf_device *device,
                              const void *binary, size_t size);

cl_int tf_program_set_constant(struct tf_program *program, uint32_t spec_id, size_t size,
                               const void *value);

/* NULL if the device is not one of the program's. */
struct tf_build *tf_program_find_build(struct tf_program *program, const struct tf_device *device);

/* Likewise, but a sub-device that has not been built for uses its parent's build. Needs the lock.
 */
struct tf_build *tf_program_build_in_use(struct tf_program *program,
                                         const struct tf_device *device);

/* What clBuildProgram or clCompileProgram asks for. */
struct tf_build_request {
   cl_program_binary_type type; /* An executable or an object. */
   const bool *is_chosen;       /* For each of the program's builds. */
   const char *options;
   const struct tf_header *headers;
   unsigned header_count;
};

/* Both return when the work is done, with the code that the entry point returns. */
cl_int tf_program_build(struct tf_program *program, const struct tf_build_request *request);
cl_int tf_program_link(struct tf_program *program, const char *option_text,
                       struct tf_program *const *inputs, unsigned input_count);

/* Between these two calls the program holds a reference and refuses to be built again, so its
 * functions stay valid. Attaching fails with CL_INVALID_PROGRAM_EXECUTABLE if nothing is built. */
cl_int tf_program_attach(struct tf_program *program);
void tf_program_detach(struct tf_program *program);

/* With the lock held: the first fails as attaching does, and the second needs no attachments. */
cl_int tf_program_list_kernels(struct tf_program *program);
void tf_program_forget_kernels(struct tf_program *program);
/* As the program ends: gives its context the kernels, with the modules that they need. */
void tf_program_leave_kernels(struct tf_program *program);

/* The rest need an attachment. The first two make do with the lock and a list of kernels. */

unsigned tf_program_kernel_count(const struct tf_program *program);
const char *tf_program_kernel_name(const struct tf_program *program, unsigned index);

/* Fails with CL_INVALID_KERNEL_NAME, or CL_INVALID_KERNEL_DEFINITION if the devices disagree. */
cl_int tf_program_find_function(struct tf_program *program, const char *name,
                                struct tf_function **function);
