/* Integer division that never traps. No processor divides vectors of integers, but a float with
 * enough bits gives the exact quotient once it is truncated. */
#include "drivers/common/compiler/translator_private.h"

static LLVMValueRef
quotient_through_floats(struct tf_translator *t, LLVMValueRef left, LLVMValueRef right,
                        bool is_signed, bool is_shared)
{
   LLVMBuilderRef b = t->builder;
   unsigned bits = tf_bit_size(left);
   LLVMTypeRef type = tf_type_like(left, tf_float_type(t, bits == 32 ? 64 : 32));
   LLVMOpcode to_float = is_signed || bits < 32 ? LLVMSIToFP : LLVMUIToFP;
   LLVMValueRef x = LLVMBuildCast(b, to_float, tf_resize(t, left, 32, is_signed), type, "");
   LLVMValueRef y = LLVMBuildCast(b, to_float, tf_resize(t, right, 32, is_signed), type, "");
   LLVMValueRef quotient;
   if (is_shared) {
      /* The reciprocal can leave loops. Raised by a few bits, it never falls short of a whole
       * quotient, nor reaches the next one. */
      double raised = bits == 32 ? 1 + 0x1p-48 : 1 + 0x1p-20;
      quotient = LLVMBuildFMul(b, x, LLVMBuildFDiv(b, tf_float_like(y, raised), y, ""), "");
   } else {
      quotient = LLVMBuildFDiv(b, x, y, "");
   }
   LLVMValueRef whole = LLVMBuildCast(b, to_float == LLVMSIToFP ? LLVMFPToSI : LLVMFPToUI, quotient,
                                      tf_type_like(left, tf_int_type(t, 32)), "");
   return tf_resize(t, LLVMBuildFreeze(b, whole, ""), bits, false);
}

/* A divisor of 0 becomes 1. So does the -1 under the most negative number, which gives the wrapped
 * quotient. */
static LLVMValueRef
safe_divisor(struct tf_translator *t, LLVMValueRef left, LLVMValueRef right, bool is_signed)
{
   LLVMBuilderRef b = t->builder;
   right = LLVMBuildFreeze(b, right, "");
   LLVMValueRef traps = LLVMBuildIsNull(b, right, "");
   if (is_signed) {
      LLVMValueRef lowest = tf_int_like(left, 1ull << (tf_bit_size(left) - 1));
      LLVMValueRef overflows =
         LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntEQ, left, lowest, ""),
                      LLVMBuildICmp(b, LLVMIntEQ, right, tf_int_like(right, -1), ""), "");
      traps = LLVMBuildOr(b, traps, overflows, "");
   }
   return LLVMBuildSelect(b, traps, tf_int_like(right, 1), right, "");
}

LLVMValueRef
tf_build_division(struct tf_translator *t, nir_alu_instr *alu, LLVMValueRef left,
                  LLVMValueRef right)
{
   LLVMBuilderRef b = t->builder;
   bool is_signed = alu->op != nir_op_udiv && alu->op != nir_op_umod;
   nir_scalar divisor =
      nir_scalar_chase_movs(nir_scalar_chase_alu_src(nir_get_scalar(&alu->def, 0), 1));
   bool is_constant = nir_scalar_is_const(divisor) && nir_scalar_as_int(divisor) != 0 &&
                      nir_scalar_as_int(divisor) != -1;
   LLVMValueRef quotient;
   if (!is_constant && tf_is_vector(left) && tf_bit_size(left) <= 32) {
      bool is_shared = tf_shape_sharing(t->lanes, tf_shape_of(t->shapes, divisor)) != TF_LANE;
      quotient = quotient_through_floats(t, left, right, is_signed, is_shared);
   } else {
      left = LLVMBuildFreeze(b, left, "");
      right = is_constant ? right : safe_divisor(t, left, right, is_signed);
      quotient = LLVMBuildBinOp(b, is_signed ? LLVMSDiv : LLVMUDiv, left, right, "");
   }
   if (alu->op == nir_op_udiv || alu->op == nir_op_idiv)
      return quotient;

   LLVMValueRef remainder = LLVMBuildSub(b, left, LLVMBuildMul(b, quotient, right, ""), "");
   if (alu->op != nir_op_imod)
      return remainder;
   LLVMValueRef signs_differ = LLVMBuildICmp(b, LLVMIntSLT, LLVMBuildXor(b, remainder, right, ""),
                                             tf_int_like(right, 0), "");
   LLVMValueRef is_off = LLVMBuildAnd(b, signs_differ, LLVMBuildIsNotNull(b, remainder, ""), "");
   return LLVMBuildSelect(b, is_off, LLVMBuildAdd(b, remainder, right, ""), remainder, "");
}
