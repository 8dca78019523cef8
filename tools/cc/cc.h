/* trefoil-cc. It is linked with the driver, and builds through the same entry points as an
 * application. Any failure prints its reason and ends the program. */
#pragma once

#include <stdio.h>

#include "core/launch.h"

#define EXIT_USAGE 2

enum cc_emit {
   CC_BINARY,
   CC_SPIRV,
   /* The rest are listings of each kernel. */
   CC_NIR,
   CC_LLVM,
   CC_ASSEMBLY,
   CC_PTX,
   CC_REPORT,
};

/* A ralloc context for everything that the program allocates. */
struct cc_request {
   enum cc_emit emit;
   bool is_object;
   const char *device, *kernel, *output;
   const char *instruction_set; /* Of `cpu`, or NULL. */
   unsigned capability;         /* Of an NVIDIA GPU that need not be there, or zero. */
   struct tf_ndrange range;     /* Zeros where none was given. */
   char *options;               /* For clBuildProgram. */
   unsigned input_count;
   const char *inputs[];
};

struct cc_bytes {
   const char *data;
   size_t size;
};

__attribute__((noreturn, format(printf, 2, 3))) void cc_fail(int status, const char *format, ...);

/* Returns its argument unless that is NULL. */
void *cc_allocated(void *pointer);

struct cc_request *cc_parse_arguments(int count, char **arguments);

/* Appends a word that tf_options_parse will take as it is. */
void cc_append_option(char **options, const char *word);

/* "-" is the standard stream. What is read ends in a further zero. */
struct cc_bytes cc_read_file(void *mem_ctx, const char *path);
void cc_write_file(const char *path, struct cc_bytes bytes);
bool cc_is_same_file(const char *a, const char *b);

/* Prints the logs. */
cl_program cc_build(struct cc_request *request, cl_context context, cl_device_id device);
struct cc_bytes cc_program_bytes(struct cc_request *request, cl_program program);

/* Before the driver starts. */
void cc_prepare_listing(const struct cc_request *request);
struct cc_bytes cc_list_kernels(struct cc_request *request, cl_program program);
