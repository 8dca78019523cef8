/* A function with arguments set. */
#pragma once

#include "core/mem.h"
#include "core/program.h"
#include "core/reach.h"

struct tf_kernel_argument {
   bool is_set;
   bool is_address, is_svm; /* The second means nothing without the first. */
   union {
      uint32_t value_offset; /* In `values`. */
      /* Not a reference: the specification has the application keep it alive until the enqueue. */
      struct tf_mem *mem;
      uint64_t address; /* Its allocation is looked up at each enqueue. */
      size_t local_size;
      struct tf_sampler_mode sampler;
   };
};

struct tf_kernel {
   struct tf_object base;
   struct tf_program *program; /* Attached. */
   struct tf_function *function;
   unsigned unset_count;
   bool has_had_svm;       /* As an argument. */
   struct tf_reach *reach; /* NULL until the application says anything of it. */
   uint8_t *values;
   size_t size; /* Of the allocation. */
   struct tf_kernel_argument arguments[];
};

TF_DEFINE_HANDLE(kernel, cl_kernel, TF_TYPE_KERNEL)
TF_DEFINE_COUNTING(kernel)

cl_int tf_kernel_create(struct tf_program *program, const char *name, struct tf_kernel **created);
/* For a function of the program that the caller keeps alive. It prepares no variables. */
cl_int tf_kernel_create_for(struct tf_program *program, struct tf_function *function,
                            struct tf_kernel **created);
cl_int tf_kernel_clone(const struct tf_kernel *original, struct tf_kernel **created);

/* Marks the argument as set, and returns it for filling in. */
static inline struct tf_kernel_argument *
tf_kernel_set(struct tf_kernel *kernel, unsigned index)
{
   struct tf_kernel_argument *argument = &kernel->arguments[index];
   kernel->unset_count -= !argument->is_set;
   argument->is_set = true;
   argument->is_address = false;
   return argument;
}

/* Makes kernel->reach if need be; NULL if memory runs out. */
struct tf_reach *tf_kernel_reach(struct tf_kernel *kernel);

/* Places a local argument after `*used` bytes, which it adds to. */
uint64_t tf_kernel_place_local(const struct tf_kernel *kernel, unsigned index, uint64_t *used);

/* With the local arguments that are set. It counts those that the code does not use, too. */
uint64_t tf_kernel_local_size(const struct tf_kernel *kernel, const struct tf_kernel_ir *ir);

static inline struct tf_sampler_mode
tf_kernel_sampler(const struct tf_kernel *kernel, const struct tf_sampler_slot *slot)
{
   return slot->argument == TF_NO_ARGUMENT ? slot->mode : kernel->arguments[slot->argument].sampler;
}

/* tf_function_variant, for the images and samplers that are set. */
cl_int tf_kernel_variant(const struct tf_kernel *kernel, struct tf_code *code,
                         const struct tf_launch_facts *facts, struct tf_variant **variant);
