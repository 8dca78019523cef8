/* What the passes that expand stubs have in common. */
#include "compiler/nir/builtins.h"

struct expansion {
   const char *stub;
   tf_stub_expander *expand;
   void *data;
};

static bool
is_stub_call(const nir_instr *instr, const void *data)
{
   const struct expansion *expansion = data;
   if (instr->type != nir_instr_type_call)
      return false;
   const nir_function *callee = nir_instr_as_call(instr)->callee;
   return !callee->impl && callee->name &&
          !strncmp(callee->name, expansion->stub, strlen(expansion->stub));
}

static nir_def *
expand_call(nir_builder *b, nir_instr *instr, void *data)
{
   const struct expansion *expansion = data;
   nir_call_instr *call = nir_instr_as_call(instr);
   bool returns = call->callee->params[0].is_return;
   nir_deref_instr *result = returns ? nir_src_as_deref(call->params[0]) : NULL;
   const struct tf_stub_call stub_call = {
      .name = call->callee->name,
      .result_type = returns ? result->type : NULL,
      .count = call->num_params - returns,
      .arguments = call->params + returns,
   };
   b->fp_math_ctrl = nir_fp_no_fast_math;
   nir_def *value = expansion->expand(b, &stub_call, expansion->data);
   if (returns)
      nir_store_deref(b, result, value, ~0u);
   return NIR_LOWER_INSTR_PROGRESS_REPLACE;
}

bool
tf_nir_expand_stubs(nir_shader *nir, const char *stub, tf_stub_expander *expand, void *data)
{
   struct expansion expansion = {stub, expand, data};
   bool progress = nir_shader_lower_instructions(nir, is_stub_call, expand_call, &expansion);
   /* New control flow may have come between a deref and its use. */
   if (progress) {
      nir_foreach_function_impl(impl, nir) {
         nir_progress(true, impl, nir_metadata_none);
         nir_rematerialize_derefs_in_use_blocks_impl(impl);
      }
   }
   return progress;
}

nir_deref_instr *
tf_nir_cast_pointer(nir_builder *b, nir_src pointer, const glsl_type *type, unsigned alignment)
{
   /* Only a null pointer is not a deref. */
   nir_deref_instr *deref = nir_src_as_deref(pointer);
   return nir_build_deref_cast_with_alignment(b, pointer.ssa,
                                              deref ? deref->modes : nir_var_mem_global, type,
                                              glsl_get_cl_size(type), alignment, 0);
}

nir_def *
tf_nir_call_library(nir_builder *b, const char *symbol, const glsl_type *result_type,
                    nir_def *const *arguments, unsigned count)
{
   nir_deref_instr *result =
      nir_build_deref_var(b, nir_local_variable_create(b->impl, result_type, NULL));
   nir_def *parameters[1 + NIR_ALU_MAX_INPUTS] = {&result->def};
   memcpy(parameters + 1, arguments, count * sizeof(nir_def *));

   nir_function *function = nir_shader_get_function_for_name(b->shader, symbol);
   if (!function) {
      function = nir_function_create(b->shader, symbol);
      function->num_params = count + 1;
      function->params = rzalloc_array(b->shader, nir_parameter, count + 1);
      for (unsigned i = 0; i <= count; i++) {
         function->params[i].num_components = parameters[i]->num_components;
         function->params[i].bit_size = parameters[i]->bit_size;
      }
   }
   nir_build_call(b, function, count + 1, parameters);
   return nir_load_deref(b, result);
}
