/* Most `int` indices come from an id and cannot be negative. Unsigned quotients cost less, and keep
 * visible how neighbouring work-items' addresses lie.
 * A division by a power of two gets a form that becomes a shift if the sign is found out later, as
 * nir_opt_algebraic's does not. */
#include "compiler/nir/tf_nir.h"
#include "nir_range_analysis.h"

static bool
has_no_sign(nir_builder *b, struct hash_table *ranges, nir_scalar value)
{
   return nir_unsigned_upper_bound(b->shader, ranges, value) <= INT32_MAX;
}

static nir_def *
without_sign(nir_builder *b, struct hash_table *ranges, nir_alu_instr *alu)
{
   nir_scalar result = nir_get_scalar(&alu->def, 0);
   nir_scalar left = tf_nir_operand(result, 0), right = tf_nir_operand(result, 1);
   int64_t constant = nir_scalar_is_const(right) ? nir_scalar_as_int(right) : -1;
   if (alu->op == nir_op_ilt || alu->op == nir_op_ige)
      return constant == 0 && has_no_sign(b, ranges, left) ? nir_imm_bool(b, alu->op == nir_op_ige)
                                                           : NULL;
   if ((alu->op == nir_op_ishr || has_no_sign(b, ranges, right)) && has_no_sign(b, ranges, left)) {
      nir_op op = alu->op == nir_op_ishr   ? nir_op_ushr
                  : alu->op == nir_op_idiv ? nir_op_udiv
                                           : nir_op_umod;
      nir_def *dividend = nir_mov_scalar(b, left);
      return nir_build_alu2(b, op, dividend, nir_mov_scalar(b, right));
   }
   if (alu->op != nir_op_idiv || constant < 2 || !util_is_power_of_two_nonzero(constant))
      return NULL;
   nir_def *dividend = nir_mov_scalar(b, left), *is_negative = nir_ilt_imm(b, dividend, 0);
   nir_def *rounded = nir_bcsel(b, is_negative, nir_iadd_imm(b, dividend, constant - 1), dividend);
   return nir_ishr_imm(b, rounded, util_logbase2(constant));
}

nir_def *
tf_nir_drop_sign(nir_builder *b, struct hash_table *ranges, nir_alu_instr *alu)
{
   switch (alu->op) {
   case nir_op_ilt:
   case nir_op_ige:
   case nir_op_ishr:
   case nir_op_idiv:
   case nir_op_irem:
      return without_sign(b, ranges, alu);
   default:
      return NULL;
   }
}
