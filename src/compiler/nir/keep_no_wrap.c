/* nir_opt_algebraic turns x - 1 into a sum and x * 4 into a shift, and forgets that they do not
 * wrap. Drivers need that to see through a 32-bit index. This pass does the same first. Ensures: no
 * scalar operation with no_signed_wrap subtracts a constant or multiplies by a power of two.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static nir_def *
rewrite(nir_builder *b, nir_alu_instr *alu, unsigned variable)
{
   const nir_alu_src *other = &alu->src[1 - variable];
   if (!nir_src_is_const(other->src))
      return NULL;
   int64_t constant = nir_src_comp_as_int(other->src, other->swizzle[0]);
   if (alu->op == nir_op_isub && variable == 0 && constant != u_intN_min(alu->def.bit_size)) {
      return nir_iadd(b, nir_ssa_for_alu_src(b, alu, 0),
                      nir_imm_intN_t(b, -constant, alu->def.bit_size));
   }
   if (alu->op == nir_op_imul && constant > 1 && util_is_power_of_two_nonzero64(constant))
      return nir_ishl_imm(b, nir_ssa_for_alu_src(b, alu, variable), util_logbase2_64(constant));
   return NULL;
}

static bool
keep(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (!alu->no_signed_wrap || alu->def.num_components > 1 ||
       (alu->op != nir_op_isub && alu->op != nir_op_imul))
      return false;
   b->cursor = nir_before_instr(&alu->instr);
   nir_def *result = rewrite(b, alu, 0);
   if (!result)
      result = rewrite(b, alu, 1);
   if (!result)
      return false;
   nir_def_as_alu(result)->no_signed_wrap = true;
   nir_def_replace(&alu->def, result);
   return true;
}

bool
tf_nir_keep_no_wrap(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, keep, nir_metadata_control_flow, NULL);
}
