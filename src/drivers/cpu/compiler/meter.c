/* Makes a draft account for its work; see ../draft.c.
 * Requires:  one lane, and no pass that moves instructions after this one.
 * Ensures:   each loop and each called function starts with a `use` of the number of instructions
 *            in it, less those of the loops inside.
 * Preserves: control flow. */
#include "drivers/cpu/compiler/access.h"

static void
charge(nir_block *first, unsigned work, struct tf_cpu_work *survey)
{
   nir_builder b = nir_builder_at(nir_after_phis(first));
   nir_use(&b, nir_imm_int(&b, (int)work + 1));
   survey->is_metered = true;
}

static unsigned
meter_list(struct exec_list *list, struct tf_cpu_work *survey)
{
   unsigned work = 0;
   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         unsigned length = exec_list_length(&nir_cf_node_as_block(node)->instr_list);
         work += length;
         survey->size += length;
      } else if (node->type == nir_cf_node_if) {
         work += meter_list(&nir_cf_node_as_if(node)->then_list, survey);
         work += meter_list(&nir_cf_node_as_if(node)->else_list, survey);
      } else {
         nir_loop *loop = nir_cf_node_as_loop(node);
         charge(nir_loop_first_block(loop), meter_list(&loop->body, survey), survey);
      }
   }
   return work;
}

bool
tf_cpu_meter_work(nir_shader *nir, struct tf_cpu_work *survey)
{
   nir_foreach_function_with_impl(function, impl, nir) {
      unsigned work = meter_list(&impl->body, survey);
      if (function->is_entrypoint)
         survey->per_item = work;
      else
         charge(nir_start_block(impl), work, survey);
      nir_progress(survey->is_metered, impl, nir_metadata_control_flow);
   }
   return survey->is_metered;
}

void
tf_cpu_emit_save(struct tf_translator *t, nir_intrinsic_instr *store)
{
   struct tf_access access = tf_access_of(t, store, store->src[0].ssa);
   if (access.own_memory)
      return;
   LLVMValueRef table = NULL;
   LLVMValueRef arguments[] = {tf_access_lane_pointer(&access, 0, 0, &table),
                               tf_int(t, 32, (uint64_t)access.components * access.size)};
   tf_cpu_call_host(t, offsetof(struct tf_cpu_launch, save), arguments, ARRAY_SIZE(arguments));
}
