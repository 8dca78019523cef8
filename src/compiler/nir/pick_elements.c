/* One index that is not a constant would keep a small private array in memory for all its accesses.
 * If those with constant indices are far more frequent, the few others choose among the elements.
 * Ensures:   such an array has only constant indices. An index out of range reads some element, and
 *            writes none.
 * Preserves: control flow. */
#include "compiler/nir/strides.h"
#include "util/u_dynarray.h"

#define MAX_COMPONENTS 32
/* An access to memory that is spared is worth so many choices. */
#define CHOICES_PER_ACCESS 2

struct candidate {
   bool escapes;
   double spared, choices;
   struct util_dynarray picks;
};

static bool
add_accesses(struct candidate *candidate, nir_deref_instr *element, unsigned length)
{
   nir_foreach_use_including_if(use, &element->def) {
      nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      nir_intrinsic_instr *intr =
         user && user->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(user) : NULL;
      if (!intr || use != &intr->src[0] ||
          (intr->intrinsic != nir_intrinsic_load_deref &&
           intr->intrinsic != nir_intrinsic_store_deref) ||
          nir_intrinsic_access(intr) & ACCESS_VOLATILE)
         return false;
      double frequency = tf_nir_block_frequency(user->block);
      if (nir_src_is_const(element->arr.index)) {
         candidate->spared += frequency;
      } else {
         candidate->choices += frequency * length;
         util_dynarray_append(&candidate->picks, intr);
      }
   }
   return true;
}

static bool
add_elements(struct candidate *candidate, nir_deref_instr *array)
{
   nir_foreach_use_including_if(use, &array->def) {
      nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      if (!user || user->type != nir_instr_type_deref ||
          nir_instr_as_deref(user)->deref_type != nir_deref_type_array ||
          !add_accesses(candidate, nir_instr_as_deref(user), glsl_get_length(array->type)))
         return false;
   }
   return true;
}

static bool
is_small_array(const nir_variable *var)
{
   const glsl_type *element =
      glsl_type_is_array(var->type) ? glsl_get_array_element(var->type) : NULL;
   return var->data.mode == nir_var_function_temp && element &&
          glsl_type_is_vector_or_scalar(element) && glsl_get_length(var->type) &&
          glsl_get_length(var->type) <= MAX_COMPONENTS / glsl_get_vector_elements(element);
}

static void
pick(nir_intrinsic_instr *access)
{
   nir_builder builder = nir_builder_at(nir_before_instr(&access->instr)), *b = &builder;
   nir_deref_instr *wanted = nir_src_as_deref(access->src[0]);
   nir_deref_instr *array = nir_deref_instr_parent(wanted);
   bool loads = access->intrinsic == nir_intrinsic_load_deref;
   nir_def *index = nir_u2u32(b, wanted->arr.index.ssa), *result = NULL;
   for (unsigned i = 0; i < glsl_get_length(array->type); i++) {
      nir_deref_instr *element = nir_build_deref_array_imm(b, array, i);
      nir_def *is_wanted = nir_ieq_imm(b, index, i), *old = nir_load_deref(b, element);
      if (loads)
         result = result ? nir_bcsel(b, is_wanted, old, result) : old;
      else
         nir_store_deref(b, element, nir_bcsel(b, is_wanted, access->src[1].ssa, old),
                         nir_intrinsic_write_mask(access));
   }
   if (loads)
      nir_def_rewrite_uses(&access->def, result);
   nir_instr_remove(&access->instr);
}

static bool
pick_in_function(nir_function_impl *impl)
{
   unsigned count = 0;
   nir_foreach_function_temp_variable(var, impl)
      var->index = count++;
   struct candidate *candidates = rzalloc_array(NULL, struct candidate, count);
   for (unsigned i = 0; i < count; i++)
      util_dynarray_init(&candidates[i].picks, candidates);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_deref_instr *deref =
            instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
         if (deref && deref->deref_type == nir_deref_type_var && is_small_array(deref->var))
            candidates[deref->var->index].escapes |=
               !add_elements(&candidates[deref->var->index], deref);
      }
   }

   bool progress = false;
   for (struct candidate *each = candidates; each < candidates + count; each++) {
      if (each->escapes || each->choices > CHOICES_PER_ACCESS * each->spared)
         continue;
      util_dynarray_foreach(&each->picks, nir_intrinsic_instr *, access) {
         pick(*access);
         progress = true;
      }
   }
   ralloc_free(candidates);
   return nir_progress(progress, impl, nir_metadata_control_flow);
}

bool
tf_nir_pick_elements(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir)
      progress |= pick_in_function(impl);
   return progress;
}
