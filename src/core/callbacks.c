#include "core/callbacks.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "util/tf_debug.h"

cl_int
tf_destructor_push(tf_destructor_stack *stack, struct tf_destructor destructor)
{
   struct tf_destructor *top = malloc(sizeof(*top));
   if (!top)
      return tf_out_of_memory();
   *top = destructor;
   top->next = atomic_load(stack);
   while (!atomic_compare_exchange_weak(stack, &top->next, top))
      ;
   return CL_SUCCESS;
}

bool
tf_destructor_pop(tf_destructor_stack *stack, struct tf_destructor *destructor)
{
   struct tf_destructor *top = atomic_load(stack);
   if (!top)
      return false;
   *destructor = *top;
   atomic_store(stack, top->next);
   free(top);
   return true;
}
