/* Takes the last liberties that the build options allow, so that all variants of a kernel round
 * alike.
 * Ensures:   products and sums that may contract are fused where the driver fuses, and nothing may
 *            be reordered any more. Where it does not fuse, they are still free to contract.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
may_contract(const nir_alu_instr *alu, nir_op op)
{
   return alu && alu->op == op && !(alu->fp_math_ctrl & nir_fp_no_contract);
}

static bool
fuses(const nir_builder *b, const nir_alu_instr *alu)
{
   return tf_nir_fuses(b->shader, alu->def.bit_size);
}

/* Returns the sum as one ffma if its operand is a product, perhaps negated, with no other use. */
static nir_def *
fuse_operand(nir_builder *b, nir_alu_instr *sum, unsigned operand)
{
   nir_scalar term = nir_scalar_chase_alu_src(nir_get_scalar(&sum->def, 0), operand);
   bool negated = nir_scalar_is_alu(term) && nir_scalar_alu_op(term) == nir_op_fneg;
   if (negated)
      term = nir_scalar_chase_alu_src(term, 0);
   if (!may_contract(nir_def_as_alu_or_null(term.def), nir_op_fmul) ||
       !list_is_singular(&term.def->uses))
      return NULL;

   nir_def *left = nir_mov_scalar(b, nir_scalar_chase_alu_src(term, 0));
   nir_def *right = nir_mov_scalar(b, nir_scalar_chase_alu_src(term, 1));
   nir_def *addend = nir_ssa_for_alu_src(b, sum, 1 - operand);
   return nir_ffma(b, negated ? nir_fneg(b, left) : left, right, addend);
}

static bool
fuse(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (!may_contract(alu, nir_op_fadd) || alu->def.num_components > 1 || !fuses(b, alu))
      return false;
   b->cursor = nir_before_instr(&alu->instr);
   b->fp_math_ctrl = alu->fp_math_ctrl;
   nir_def *fused = fuse_operand(b, alu, 0);
   if (!fused)
      fused = fuse_operand(b, alu, 1);
   if (fused)
      nir_def_replace(&alu->def, fused);
   return fused != NULL;
}

static bool
fix(nir_builder *b, nir_alu_instr *alu, void *data)
{
   unsigned before = alu->fp_math_ctrl;
   unsigned rules = fuses(b, alu) ? nir_fp_exact : nir_fp_exact & ~nir_fp_no_contract;
   alu->fp_math_ctrl |= nir_op_valid_fp_math_ctrl(alu->op, rules);
   return alu->fp_math_ctrl != before;
}

bool
tf_nir_fix_float_results(nir_shader *nir)
{
   bool progress = nir_shader_alu_pass(nir, fuse, nir_metadata_control_flow, NULL);
   progress |= nir_shader_alu_pass(nir, fix, nir_metadata_all, NULL);
   return progress;
}
