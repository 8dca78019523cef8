/* Says which floating-point identities may be assumed, from the build options.
 * Requires:  stubs are not expanded yet, since built-ins keep their own rules.
 * Ensures:   without options, every operation is exact: what the source lets contract has already
 *            become mad. Comparisons always are, so that isnan() works under any option.
 * Preserves: everything else. */
#include "compiler/nir/tf_nir.h"

static bool
set_rules(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const unsigned *rules = data;
   unsigned before = alu->fp_math_ctrl;
   alu->fp_math_ctrl =
      nir_op_valid_fp_math_ctrl(alu->op, alu->def.bit_size == 1 ? nir_fp_no_fast_math : *rules);
   return alu->fp_math_ctrl != before;
}

bool
tf_nir_set_float_rules(nir_shader *nir, uint32_t flags)
{
   unsigned rules = nir_fp_no_fast_math;
   if (flags & TF_CODEGEN_MAD)
      rules &= ~nir_fp_no_contract;
   if (flags & TF_CODEGEN_NO_SIGNED_ZEROS)
      rules &= ~nir_fp_preserve_signed_zero;
   if (flags & (TF_CODEGEN_UNSAFE_MATH | TF_CODEGEN_RELAXED_MATH))
      rules &= ~(nir_fp_exact | nir_fp_preserve_signed_zero);
   if (flags & (TF_CODEGEN_FINITE_MATH | TF_CODEGEN_RELAXED_MATH))
      rules &= ~(nir_fp_preserve_inf | nir_fp_preserve_nan);
   return nir_shader_alu_pass(nir, set_rules, nir_metadata_all, &rules);
}
