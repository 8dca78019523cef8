/* Finds the inputs whose values would change the code if they were known: factors and divisors of
 * integers that vary, and what the end of a loop is compared with. */
#include "compiler/nir/strides.h"
#include "drivers/common/compiler/variant.h"

/* How far an input may be from the instruction that it steers. */
#define MAX_DEPTH 5

struct search {
   const struct tf_variant_request *request;
   struct tf_candidates found;
   bool only_loops;
};

/* Adds the inputs from which alone, with constants, the value is computed. */
static bool
collect(const struct tf_variant_request *request, nir_def *def, unsigned depth,
        struct tf_candidates *found)
{
   nir_alu_instr *alu = nir_def_as_alu_or_null(def);
   for (unsigned i = 0; alu && i < nir_op_infos[alu->op].num_inputs; i++) {
      if (!depth ||
          nir_alu_type_get_base_type(nir_op_infos[alu->op].input_types[i]) == nir_type_float ||
          !collect(request, alu->src[i].src.ssa, depth - 1, found))
         return false;
   }
   if (alu || nir_def_is_const(def))
      return true;

   nir_intrinsic_instr *load = nir_def_as_intrinsic_or_null(def);
   if (!load || load->intrinsic != nir_intrinsic_load_ubo || nir_src_as_uint(load->src[0]) != 0 ||
       def->num_components > 1 || def->bit_size < 32 || tf_variant_is_address(request, def))
      return false;
   uint32_t offset = nir_src_as_uint(load->src[1]);
   for (unsigned i = 0; i < found->count; i++) {
      if (found->inputs[i].offset == offset)
         return true;
   }
   if (found->count < TF_MAX_CONSTANTS) {
      found->inputs[found->count].offset = offset;
      found->inputs[found->count++].size = def->bit_size / 8;
   }
   return true;
}

static bool
ends_loop(nir_def *condition)
{
   nir_foreach_if_use(use, condition)
   {
      nir_if *branch = nir_src_parent_if(use);
      if (nir_block_ends_in_break(nir_if_last_then_block(branch)) ||
          nir_block_ends_in_break(nir_if_last_else_block(branch)))
         return true;
   }
   return false;
}

static bool
is_steered(nir_alu_instr *alu)
{
   switch (alu->op) {
   case nir_op_imul:
   case nir_op_udiv:
   case nir_op_idiv:
   case nir_op_umod:
   case nir_op_irem:
   case nir_op_iand:
      return true;
   /* The step of a loop. */
   case nir_op_iadd:
      return nir_def_is_phi(alu->src[0].src.ssa) || nir_def_is_phi(alu->src[1].src.ssa);
   default:
      return alu->def.bit_size == 1 && ends_loop(&alu->def) &&
             nir_alu_type_get_base_type(nir_op_infos[alu->op].input_types[0]) != nir_type_float;
   }
}

static bool
visit(nir_builder *b, nir_alu_instr *alu, void *data)
{
   struct search *search = data;
   if (search->only_loops && tf_nir_block_frequency(alu->instr.block) == 1)
      return false;
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs && is_steered(alu); i++) {
      struct tf_candidates with = search->found;
      if (collect(search->request, alu->src[i].src.ssa, MAX_DEPTH, &with))
         search->found = with;
   }
   return false;
}

struct tf_candidates
tf_nir_find_candidates(const struct tf_variant_request *request)
{
   /* There may be more than fit, and those in loops matter most. */
   struct search search = {request, .only_loops = true};
   nir_shader_alu_pass(request->nir, visit, nir_metadata_all, &search);
   search.only_loops = false;
   nir_shader_alu_pass(request->nir, visit, nir_metadata_all, &search);
   return search.found;
}
