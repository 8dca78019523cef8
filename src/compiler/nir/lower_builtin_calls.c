/* Expands the stubs for math and for vector loads and stores.
 * Ensures: fma is an exact ffma, and mad an ffma that may be split. vloadn and vstoren are single
 *          accesses. A library function that takes scalars is called once for each component, and
 *          gets a private pointer for its second result. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"

#define MAX_ARGUMENTS 3

static nir_def *
expand_fma(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   return nir_ffma(b, call->arguments[0].ssa, call->arguments[1].ssa, call->arguments[2].ssa);
}

static nir_def *
expand_mad(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   b->fp_math_ctrl &= ~nir_fp_no_contract;
   return expand_fma(b, call, data);
}

/* The vectors lie side by side, even those of three, and are aligned only as their elements are. */
static nir_deref_instr *
vector_at(nir_builder *b, nir_src pointer, nir_def *index, const glsl_type *type)
{
   const glsl_type *element = glsl_get_scalar_type(type);
   unsigned element_size = glsl_get_cl_size(element);
   nir_deref_instr *first = nir_build_deref_ptr_as_array(
      b, tf_nir_cast_pointer(b, pointer, element, element_size),
      nir_imul_imm(b, nir_u2u64(b, index), glsl_get_vector_elements(type)));
   return tf_nir_cast_pointer(b, nir_src_for_ssa(&first->def), type, element_size);
}

static nir_def *
expand_vload(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   return nir_load_deref(
      b, vector_at(b, call->arguments[1], call->arguments[0].ssa, call->result_type));
}

static nir_def *
expand_vstore(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   nir_def *value = call->arguments[0].ssa;
   const glsl_type *type =
      glsl_replace_vector_type(glsl_uintN_t_type(value->bit_size), value->num_components);
   nir_store_deref(b, vector_at(b, call->arguments[2], call->arguments[1].ssa, type), value, ~0u);
   return NULL;
}

/* The type that the last parameter points to, if it is a pointer. */
static const glsl_type *
second_result_type(const char *symbol, const glsl_type *result_type)
{
   const char *pointer = strchr(symbol, 'P');
   return !pointer ? NULL : pointer[1] == 'i' ? glsl_uint_type() : result_type;
}

static nir_def *
expand_library_call(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   const char *symbol = call->name + strlen(TF_STUB_MARK);
   nir_def *arguments[MAX_ARGUMENTS];
   if (strstr(symbol, "Dv")) {
      for (unsigned i = 0; i < call->count; i++)
         arguments[i] = call->arguments[i].ssa;
      return tf_nir_call_library(b, symbol, call->result_type, arguments, call->count);
   }

   const glsl_type *scalar = glsl_get_scalar_type(call->result_type);
   const glsl_type *second_type = second_result_type(symbol, scalar);
   unsigned value_count = call->count - (second_type != NULL);
   nir_deref_instr *second = NULL;
   if (second_type) {
      second = nir_build_deref_var(b, nir_local_variable_create(b->impl, second_type, NULL));
      arguments[value_count] = &second->def;
   }

   unsigned components = glsl_get_vector_elements(call->result_type);
   nir_def *results[NIR_MAX_VEC_COMPONENTS], *seconds[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < components; c++) {
      for (unsigned i = 0; i < value_count; i++) {
         nir_def *value = call->arguments[i].ssa;
         arguments[i] = nir_channel(b, value, value->num_components > 1 ? c : 0);
      }
      results[c] = tf_nir_call_library(b, symbol, scalar, arguments, call->count);
      seconds[c] = second ? nir_load_deref(b, second) : NULL;
   }
   if (second) {
      const glsl_type *type = glsl_replace_vector_type(second_type, components);
      nir_store_deref(b, tf_nir_cast_pointer(b, call->arguments[value_count], type, 0),
                      nir_vec(b, seconds, components), ~0u);
   }
   return nir_vec(b, results, components);
}

bool
tf_nir_lower_builtin_calls(nir_shader *nir)
{
   bool progress = tf_nir_expand_stubs(nir, TF_STUB_MAD, expand_mad, NULL);
   progress |= tf_nir_expand_stubs(nir, TF_STUB_FMA, expand_fma, NULL);
   progress |= tf_nir_expand_stubs(nir, TF_STUB_VLOAD, expand_vload, NULL);
   progress |= tf_nir_expand_stubs(nir, TF_STUB_VSTORE, expand_vstore, NULL);
   progress |= tf_nir_expand_stubs(nir, TF_STUB_MARK "_Z", expand_library_call, NULL);
   return progress;
}
