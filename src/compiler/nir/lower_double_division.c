/* Rounds quotients and roots of doubles correctly, for drivers that would only estimate them.
 * Requires:  the library is linked, since it divides too.
 * Ensures:   those operations call the library, which must then be linked again.
 * Preserves: control flow. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"

static nir_def *
divide(nir_builder *b, nir_def *x, nir_def *y)
{
   return tf_nir_call_library(b, "_Z14tf_soft_dividedd", glsl_double_type(), (nir_def *[]){x, y},
                              2);
}

static nir_def *
lower_scalar(nir_builder *b, nir_alu_instr *alu, unsigned channel)
{
   nir_def *x = nir_channel(b, nir_ssa_for_alu_src(b, alu, 0), channel);
   if (alu->op == nir_op_fdiv)
      return divide(b, x, nir_channel(b, nir_ssa_for_alu_src(b, alu, 1), channel));
   if (alu->op != nir_op_frcp)
      x = tf_nir_call_library(b, "_Z12tf_soft_sqrtd", glsl_double_type(), &x, 1);
   return alu->op == nir_op_fsqrt ? x : divide(b, nir_imm_double(b, 1), x);
}

static bool
lower(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (alu->def.bit_size != 64 || (alu->op != nir_op_fdiv && alu->op != nir_op_frcp &&
                                   alu->op != nir_op_fsqrt && alu->op != nir_op_frsq))
      return false;
   b->cursor = nir_before_instr(&alu->instr);
   nir_def *results[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < alu->def.num_components; c++)
      results[c] = lower_scalar(b, alu, c);
   nir_def_replace(&alu->def, nir_vec(b, results, alu->def.num_components));
   return true;
}

bool
tf_nir_lower_double_division(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, lower, nir_metadata_control_flow, NULL);
}
