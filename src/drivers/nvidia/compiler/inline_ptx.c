/* The program's own PTX. */
#include "compiler/inline_ptx.h"
#include "drivers/nvidia/compiler/backend.h"

/* The effect, and then the kind of each input; or NULL if the function is not a statement. */
static const char *
flags_of(const nir_function *function)
{
   return tf_ptx_name_starts(function->name, TF_PTX_STATEMENT)
             ? function->name + strlen(TF_PTX_STATEMENT)
             : NULL;
}

bool
tf_nv_ptx_may_reach_buffers(const nir_shader *nir)
{
   nir_foreach_function(function, nir) {
      const char *flags = flags_of(function);
      if (flags && (memchr(flags, TF_PTX_GLOBAL_POINTER, 1 + function->num_params) ||
                    strstr(flags, "{memory}")))
         return true;
   }
   return false;
}

static LLVMTypeRef
register_type(struct tf_translator *t, const char *constraints, unsigned operand)
{
   char letter = tf_ptx_constraint(constraints, operand);
   return (letter == 'f' || letter == 'd' ? tf_float_type
                                          : tf_int_type)(t, tf_ptx_register_bits(letter));
}

bool
tf_nv_emit_statement(struct tf_translator *t, nir_call_instr *call)
{
   const char *flags = flags_of(call->callee);
   if (!flags)
      return false;
   char *constraints = ralloc_strdup(NULL, flags + 1 + call->num_params + 1),
        *text = strchr(constraints, '|');
   *text++ = '\0';
   unsigned output_count = 0;
   for (const char *at = constraints; *at; at++)
      output_count += *at == '=';
   LLVMTypeRef outputs[output_count + 1];
   for (unsigned i = 0; i < output_count; i++)
      outputs[i] = register_type(t, constraints, i);

   LLVMValueRef inputs[call->num_params + 1];
   for (unsigned i = 0; i < call->num_params; i++) {
      LLVMValueRef value = tf_as_int(t, tf_nv_source(t, call->params[i], 0));
      if (flags[1 + i] == TF_PTX_LOCAL_POINTER)
         value = LLVMBuildPtrToInt(
            t->builder,
            tf_offset_pointer(t, tf_nv(t)->local_memory, tf_resize(t, value, 32, false)),
            LLVMTypeOf(value), "");
      inputs[i] =
         LLVMBuildBitCast(t->builder, value, register_type(t, constraints, output_count + i), "");
   }
   tf_nv(t)->outputs = tf_nv_constrained_ptx(
      t, *flags == TF_PTX_VOLATILE ? TF_NV_IN_PLACE : TF_NV_IN_STEP,
      tf_nv_result_type(t, outputs, output_count), text, constraints, inputs, call->num_params);
   ralloc_free(constraints);
   return true;
}
