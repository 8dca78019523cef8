/* Keeps inline PTX (inline_ptx.h) for the driver.
 * Ensures: a statement is a call to an empty function, which stays a call. Its outputs are the
 *          load_return_param_amd instructions that follow it. */
#include "compiler/inline_ptx.h"
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"

static nir_def *
expand_output(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   return nir_load_return_param_amd(b, 1, glsl_get_bit_size(call->result_type),
                                    .param_idx = nir_src_as_uint(call->arguments[0]));
}

bool
tf_nir_lower_inline_ptx(nir_shader *nir)
{
   bool progress = tf_nir_expand_stubs(nir, TF_PTX_OUTPUT, expand_output, NULL);
   nir_foreach_function(function, nir) {
      if (!function->impl && tf_ptx_name_starts(function->name, TF_PTX_STATEMENT))
         nir_function_impl_create(function);
   }
   return progress;
}
