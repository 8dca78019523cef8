/* A compiled program for one device: SPIR-V, and what the API needs to know about it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <CL/cl.h>

#include "util/blob.h"
#include "util/mesa-blake3.h"

/* The build options that matter after the front end. Binaries hold these values. */
enum tf_codegen_flag {
   TF_CODEGEN_NO_OPTIMIZE = 1 << 0,
   TF_CODEGEN_DENORMS_ARE_ZERO = 1 << 1,
   TF_CODEGEN_MAD = 1 << 2,
   TF_CODEGEN_NO_SIGNED_ZEROS = 1 << 3,
   TF_CODEGEN_UNSAFE_MATH = 1 << 4,
   TF_CODEGEN_FINITE_MATH = 1 << 5,
   TF_CODEGEN_RELAXED_MATH = 1 << 6,
   TF_CODEGEN_EXACT_DIVIDE_SQRT = 1 << 7,
   TF_CODEGEN_INLINE_PTX = 1 << 8,  /* No option: the program has some. */
   TF_CODEGEN_NON_UNIFORM = 1 << 9, /* The groups at the edges of a range may be smaller. */
   TF_CODEGEN_MAY_FAIL = 1 << 10,   /* No option: the build must try to lower its kernels. */
   TF_CODEGEN_IS_RARE = 1 << 11,    /* No option: it must try to make their machine code too. */
   TF_CODEGEN_LINES = 1 << 12,      /* Names and source lines reach the machine code. */
};

/* Binaries hold these values. */
enum tf_argument_kind {
   TF_ARGUMENT_VALUE,
   TF_ARGUMENT_GLOBAL,
   TF_ARGUMENT_CONSTANT,
   TF_ARGUMENT_LOCAL,
   TF_ARGUMENT_IMAGE,
   TF_ARGUMENT_SAMPLER,
};

struct tf_argument {
   enum tf_argument_kind kind;
   uint32_t size;                 /* Of a value, as clSetKernelArg wants it. */
   uint32_t alignment;            /* Of a value, or of what a pointer points to. */
   cl_mem_object_type image_type; /* Of an image. */
   cl_kernel_arg_access_qualifier access;
   cl_kernel_arg_type_qualifier qualifiers;
   const char *name, *type_name; /* Never NULL; empty if unknown. */
};

struct tf_signature {
   const char *name;
   const char *attributes;    /* CL_KERNEL_ATTRIBUTES. */
   uint32_t required_size[3]; /* Zeros without reqd_work_group_size. */
   bool has_argument_info;    /* Whether clGetKernelArgInfo may answer. */
   uint32_t argument_count;
   struct tf_argument *arguments;
};

#define TF_PROGRAM_DATA_MAX_SIZE (1u << 30)
/* What code relies on, and the most that a variable may ask for. */
#define TF_PROGRAM_DATA_ALIGNMENT 128
#define TF_PROGRAM_DATA_MAX_ALIGNMENT 4096

struct tf_name_list {
   uint32_t count;
   const char **names;
};

/* The variables that all kernels of an executable share. Each device has one instance of them. */
struct tf_program_data {
   uint32_t size, initial_size; /* The bytes past the initial ones are zeros. */
   const uint8_t *initial_bytes;
   uint32_t pointer_count;
   const uint32_t
      *pointers; /* Offsets of 64-bit values, to which the instance's address is added. */
   struct tf_name_list constructors, destructors; /* Entry points without arguments, in order. */
};

/* Immutable once built, and a ralloc context that owns all it points to. */
struct tf_module {
   cl_program_binary_type type;
   uint32_t codegen_flags;
   bool takes_link_options; /* Whether the options of a link may relax its arithmetic. */
   const uint32_t *spirv;   /* Validated, in host byte order, with constants specialised. */
   size_t word_count;
   blake3_hash hash; /* Of the SPIR-V and the flags. */
   uint32_t kernel_count;
   struct tf_signature *kernels;
   struct tf_program_data data;
};

static inline bool
tf_module_has_data(const struct tf_module *module)
{
   return module->data.size || module->data.constructors.count || module->data.destructors.count;
}

/* Attributes belong to programs made from source, so a binary leaves them out. */
void tf_module_write(struct blob *blob, const struct tf_module *module, bool with_attributes);

/* Reads untrusted bytes. Fails with CL_INVALID_BINARY or CL_OUT_OF_HOST_MEMORY. */
cl_int tf_module_read(const void *data, size_t size, struct tf_module **module);

/* Whether the two would be written alike. False too if memory runs out. */
bool tf_module_equal(const struct tf_module *a, const struct tf_module *b);

/* Whether the two take the same arguments, so that one cl_kernel can stand for both. */
bool tf_signature_equal(const struct tf_signature *a, const struct tf_signature *b);
