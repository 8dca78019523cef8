/* Computes before a loop what does not change in it. nir_opt_licm takes only what comes before the
 * loop's first exit, which in a for loop is just the condition, and llvmpipe does not run LLVM's
 * pass. Ensures:   arithmetic and input loads that depend only on values from outside a loop are
 * outside it, unless they are in a branch. Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

static bool
comes_before(nir_src *src, void *preheader)
{
   return nir_def_block(src->ssa)->index <= ((const nir_block *)preheader)->index;
}

static bool
is_pure(const nir_instr *instr)
{
   return instr->type == nir_instr_type_alu || instr->type == nir_instr_type_load_const ||
          (instr->type == nir_instr_type_intrinsic &&
           nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_ubo);
}

static bool
hoist_from(nir_loop *loop, nir_block *preheader)
{
   bool progress = false;
   foreach_list_typed(nir_cf_node, node, node, &loop->body) {
      if (node->type != nir_cf_node_block)
         continue;
      nir_foreach_instr_safe(instr, nir_cf_node_as_block(node)) {
         if (is_pure(instr) && nir_foreach_src(instr, comes_before, preheader))
            progress |= nir_instr_move(nir_after_block(preheader), instr);
      }
   }
   return progress;
}

bool
tf_nir_hoist_invariants(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir) {
      nir_metadata_require(impl, nir_metadata_block_index);
      bool changed = false;
      /* Backwards, so that inner loops come first. */
      nir_foreach_block_reverse(block, impl) {
         nir_loop *loop = nir_block_get_following_loop(block);
         changed |= loop && hoist_from(loop, block);
      }
      progress |= nir_progress(changed, impl, nir_metadata_control_flow);
   }
   return progress;
}
