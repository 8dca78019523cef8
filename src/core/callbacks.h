/* The destructor callbacks of a context or a memory object. */
#pragma once

#include <stdbool.h>

#include <CL/cl.h>

struct tf_destructor {
   struct tf_destructor *next;
   union {
      void(CL_CALLBACK *context)(cl_context, void *);
      void(CL_CALLBACK *mem)(cl_mem, void *);
   } notify;
   void *user_data;
};

/* Newest first, the order in which they must run. */
typedef _Atomic(struct tf_destructor *) tf_destructor_stack;

cl_int tf_destructor_push(tf_destructor_stack *stack, struct tf_destructor destructor);

/* Returns false once the stack is empty. */
bool tf_destructor_pop(tf_destructor_stack *stack, struct tf_destructor *destructor);
