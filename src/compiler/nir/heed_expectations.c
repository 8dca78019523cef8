/* __builtin_expect. Lanes take a flattened branch whether any of them needs it or not.
 * Requires:  results of stubs are still variables.
 * Ensures:   no stub of it remains. A branch on the result whose unexpected side has work to do is
 *            marked dont_flatten, as the built-in library's rare branches are. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"
#include "nir_constant_expressions.h"

/* From the hint to its branch there are at most a conversion, a comparison and a negation. */
#define MAX_STEPS 3

/* What the instruction gives if its operand has the value; false if that is not known. */
static bool
evaluate(nir_alu_instr *alu, nir_def *operand, nir_const_value value, nir_const_value *result)
{
   const nir_op_info *info = &nir_op_infos[alu->op];
   nir_const_value *operands[NIR_ALU_MAX_INPUTS];
   if (alu->def.num_components > 1 || info->input_sizes[0] || info->num_inputs > 2)
      return false;
   for (unsigned i = 0; i < info->num_inputs; i++) {
      nir_src *src = &alu->src[i].src;
      operands[i] = src->ssa == operand ? &value : nir_src_as_const_value(*src);
      if (!operands[i] || src->ssa->num_components > 1)
         return false;
   }
   nir_eval_const_opcode(alu->op, result, NULL, 1, nir_src_bit_size(alu->src[0].src), operands, 0);
   return true;
}

static void
mark_branches(nir_def *def, nir_const_value expected, unsigned steps)
{
   nir_foreach_use_including_if(use, def) {
      if (nir_src_is_if(use)) {
         nir_if *branch = nir_src_parent_if(use);
         if (!nir_cf_list_is_empty_block(expected.b ? &branch->else_list : &branch->then_list))
            branch->control = nir_selection_control_dont_flatten;
         continue;
      }
      nir_instr *user = nir_src_parent_instr(use);
      nir_const_value result;
      if (steps && user->type == nir_instr_type_alu &&
          evaluate(nir_instr_as_alu(user), def, expected, &result))
         mark_branches(&nir_instr_as_alu(user)->def, result, steps - 1);
   }
}

static nir_def *
expand(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   const nir_const_value *expected = nir_src_as_const_value(call->arguments[1]);
   if (expected && glsl_type_is_scalar(call->result_type)) {
      /* The result's variable is the call's first parameter. */
      nir_foreach_use(use, call->arguments[-1].ssa) {
         nir_def *loaded = nir_instr_def(nir_src_parent_instr(use));
         if (loaded)
            mark_branches(loaded, *expected, MAX_STEPS);
      }
   }
   return call->arguments[0].ssa;
}

bool
tf_nir_heed_expectations(nir_shader *nir)
{
   return tf_nir_expand_stubs(nir, TF_STUB_EXPECT, expand, NULL);
}
