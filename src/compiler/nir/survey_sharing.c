/* Finds out how a kernel can meet memory other than through plain accesses to its arguments.
 * Requires:  tf_nir_pack_inputs has run.
 * Ensures:   ir->follows_pointers, synchronizes, synchronizes_locally and instruction_count are
 *            set. The shader does not change. */
#include "compiler/nir/tf_nir.h"

struct survey {
   const struct tf_signature *kernel;
   const struct tf_kernel_ir *ir;
   BITSET_WORD *foreign; /* Values that are not made from an address in the input block. */
};

static bool
loads_address(const struct survey *survey, nir_intrinsic_instr *load)
{
   for (unsigned i = 0; i < survey->ir->input_count; i++) {
      const struct tf_input *input = &survey->ir->inputs[i];
      if (input->offset == nir_src_as_uint(load->src[1]))
         return tf_input_is_address(input, survey->kernel);
   }
   return false;
}

/* A constant among a choice of pointers is a null one. */
static bool
is_foreign_choice(const struct survey *survey, nir_src choice)
{
   return !nir_src_is_const(choice) && !nir_src_is_undef(choice) &&
          BITSET_TEST(survey->foreign, choice.ssa->index);
}

static bool
is_foreign(const struct survey *survey, nir_def *def)
{
   if (nir_def_is_phi(def)) {
      nir_foreach_phi_src(src, nir_def_as_phi(def)) {
         if (is_foreign_choice(survey, src->src))
            return true;
      }
      return false;
   }
   nir_alu_instr *alu = nir_def_as_alu_or_null(def);
   if (alu && alu->op == nir_op_bcsel)
      return is_foreign_choice(survey, alu->src[1].src) ||
             is_foreign_choice(survey, alu->src[2].src);
   for (unsigned i = 0; alu && i < nir_op_infos[alu->op].num_inputs; i++) {
      if (alu->src[i].src.ssa->bit_size == 64 &&
          !BITSET_TEST(survey->foreign, alu->src[i].src.ssa->index))
         return false;
   }
   /* Drivers assume nothing of what a function reaches through its parameters. */
   nir_intrinsic_instr *intr = nir_def_as_intrinsic_or_null(def);
   return !intr || (intr->intrinsic != nir_intrinsic_load_param &&
                    (intr->intrinsic != nir_intrinsic_load_ubo || !loads_address(survey, intr)));
}

static bool
mark_foreign(struct survey *survey, nir_function_impl *impl)
{
   bool changed = false;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         if (def && !BITSET_TEST(survey->foreign, def->index) && is_foreign(survey, def)) {
            BITSET_SET(survey->foreign, def->index);
            changed = true;
         }
      }
   }
   return changed;
}

static bool
is_ordered(const nir_intrinsic_instr *intr)
{
   return nir_intrinsic_has_atomic_op(intr) ||
          (nir_intrinsic_has_access(intr) &&
           nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC));
}

static void
note_access(const struct survey *survey, nir_intrinsic_instr *intr, struct tf_kernel_ir *ir)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_global:
   case nir_intrinsic_store_global:
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
      ir->follows_pointers |= is_foreign_choice(survey, *nir_get_io_offset_src(intr));
      ir->synchronizes |= is_ordered(intr);
      break;
   case nir_intrinsic_load_shared:
   case nir_intrinsic_store_shared:
   case nir_intrinsic_shared_atomic:
   case nir_intrinsic_shared_atomic_swap:
      ir->synchronizes_locally |= is_ordered(intr);
      break;
   case nir_intrinsic_barrier:
      ir->synchronizes_locally |= nir_intrinsic_execution_scope(intr) < SCOPE_WORKGROUP;
      break;
   default:
      break;
   }
}

void
tf_nir_survey_sharing(nir_shader *nir, const struct tf_signature *kernel, struct tf_kernel_ir *ir)
{
   nir_foreach_function_impl(impl, nir) {
      nir_index_ssa_defs(impl);
      struct survey survey = {kernel, ir, BITSET_RZALLOC(NULL, impl->ssa_alloc)};
      while (mark_foreign(&survey, impl))
         ;
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            ir->instruction_count++;
            if (instr->type == nir_instr_type_intrinsic)
               note_access(&survey, nir_instr_as_intrinsic(instr), ir);
         }
      }
      ralloc_free(survey.foreign);
   }
}
