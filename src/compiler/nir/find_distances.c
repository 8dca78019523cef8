/* Finds `a < b ? b - a : a - b` on integers without a sign, such as widened bytes. LLVM does too,
 * but only while both differences are marked as not wrapping, which nir_opt_algebraic forgets.
 * Ensures:   it is an absolute value.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"
#include "nir_range_analysis.h"

static bool
is_op(nir_scalar value, nir_op op)
{
   return nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == op;
}

static bool
is_difference(nir_scalar value, nir_scalar left, nir_scalar right)
{
   for (unsigned i = 0; i < 2 && is_op(value, nir_op_iadd); i++) {
      nir_scalar negated = tf_nir_operand(value, 1 - i);
      if (nir_scalar_equal(tf_nir_operand(value, i), left) && is_op(negated, nir_op_ineg) &&
          nir_scalar_equal(tf_nir_operand(negated, 0), right))
         return true;
   }
   return false;
}

static bool
rewrite(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (alu->op != nir_op_bcsel || alu->def.num_components > 1 || alu->def.bit_size != 32)
      return false;
   nir_scalar choice = nir_get_scalar(&alu->def, 0), test = tf_nir_operand(choice, 0);
   bool is_less = is_op(test, nir_op_ilt) || is_op(test, nir_op_ult);
   if (!is_less && !is_op(test, nir_op_ige) && !is_op(test, nir_op_uge))
      return false;
   nir_scalar low = tf_nir_operand(test, !is_less), high = tf_nir_operand(test, is_less);
   if (!is_difference(tf_nir_operand(choice, 1), high, low) ||
       !is_difference(tf_nir_operand(choice, 2), low, high))
      return false;

   struct hash_table *bounds = _mesa_pointer_hash_table_create(NULL);
   bool have_no_sign = nir_unsigned_upper_bound(b->shader, bounds, low) <= INT32_MAX &&
                       nir_unsigned_upper_bound(b->shader, bounds, high) <= INT32_MAX;
   _mesa_hash_table_destroy(bounds, NULL);
   if (!have_no_sign)
      return false;
   b->cursor = nir_before_instr(&alu->instr);
   nir_def *smaller = nir_mov_scalar(b, low);
   nir_def_replace(&alu->def, nir_iabs(b, nir_isub(b, nir_mov_scalar(b, high), smaller)));
   return true;
}

bool
tf_nir_find_distances(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, rewrite, nir_metadata_control_flow, NULL);
}
