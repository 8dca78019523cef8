/* One device's instance of a program's variables. */
#pragma once

#include "compiler/module.h"
#include "gallium_glue/memory.h"

struct tf_code;
struct tf_program;

/* Empty until the first kernel is created. */
struct tf_variables {
   simple_mtx_t lock;
   struct tf_memory memory;
   size_t size, offset; /* Of the memory, and of the variables in it. */
   uint64_t address;
   bool is_constructed;
};

/* Gives the variables of the code's device their first values, and runs their constructors, unless
 * that has been done. The program must be attached. */
cl_int tf_variables_prepare(struct tf_program *program, const struct tf_code *code);

/* Runs the destructors that are due, for the chosen builds or for all if that is NULL. */
void tf_variables_destruct(struct tf_program *program, const bool *is_chosen);
bool tf_variables_need_destructing(const struct tf_program *program);

/* Frees them. They can then be prepared again. */
void tf_variables_finish(struct tf_variables *variables);
