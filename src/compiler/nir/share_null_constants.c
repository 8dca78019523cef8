/* spirv_to_nir makes one constant for all elements of an array of zeros, but its clone of a
 * variable's initialiser has one of 160 bytes for each. The linker puts this in that clone's place.
 */
#include "compiler/nir/tf_nir.h"

__typeof__(nir_constant_clone) __wrap_nir_constant_clone;

nir_constant *
__wrap_nir_constant_clone(const nir_constant *constant, void *owner)
{
   nir_constant *clone = ralloc_memdup(owner, constant, sizeof(*constant));
   clone->elements = ralloc_array(owner, nir_constant *, constant->num_elements);
   for (unsigned i = 0; i < constant->num_elements; i++) {
      clone->elements[i] = i && constant->elements[i] == constant->elements[i - 1]
                              ? clone->elements[i - 1]
                              : __wrap_nir_constant_clone(constant->elements[i], owner);
   }
   return clone;
}
