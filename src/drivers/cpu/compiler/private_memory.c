/* Private memory is laid out by lane: each word of it is a row with an entry for every lane of the
 * chunk. So an access at an index on which the lanes agree moves whole vectors. */
#include "drivers/cpu/compiler/backend.h"

#define WORD TF_CPU_PRIVATE_WORD

static nir_mem_access_size_align
one_word(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size, uint32_t align_mul,
         uint32_t align_offset, bool offset_is_const, enum gl_access_qualifier access,
         const void *data)
{
   unsigned size =
      MIN3(nir_combined_align(align_mul, align_offset), 1u << util_logbase2(bytes), WORD);
   return (nir_mem_access_size_align){.num_components = 1, .bit_size = size * 8, .align = size};
}

/* Ensures: no access to private memory reaches into a second word. */
bool
tf_cpu_split_private(nir_shader *nir)
{
   const nir_lower_mem_access_bit_sizes_options options = {.callback = one_word,
                                                           .modes = nir_var_function_temp};
   return nir_lower_mem_access_bit_sizes(nir, &options);
}

static bool
interleave(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const unsigned *lane_count = data;
   if (intr->intrinsic != nir_intrinsic_load_scratch &&
       intr->intrinsic != nir_intrinsic_store_scratch)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_src *source = nir_get_io_offset_src(intr);
   nir_def *offset = nir_u2u32(b, source->ssa);
   nir_def *column = nir_imul_imm(b, nir_load_subgroup_invocation(b), WORD);
   if (nir_intrinsic_align(intr) < WORD) {
      column = nir_iadd(b, column, nir_iand_imm(b, offset, WORD - 1));
      offset = nir_iand_imm(b, offset, -WORD);
   }
   nir_src_rewrite(source, nir_iadd(b, nir_imul_imm(b, offset, *lane_count), column));
   nir_intrinsic_set_align(intr, MIN2(nir_intrinsic_align(intr), WORD), 0);
   return true;
}

/* Requires: tf_cpu_split_private has run.
 * Ensures:  offsets count from the start of the chunk's private memory. */
bool
tf_cpu_interleave_private(nir_shader *nir, unsigned lane_count)
{
   return lane_count > 1 &&
          nir_shader_intrinsics_pass(nir, interleave, nir_metadata_control_flow, &lane_count);
}

bool
tf_cpu_picks_private_rows(const nir_shader *nir, const nir_intrinsic_instr *intr, unsigned width)
{
   if (intr->intrinsic != nir_intrinsic_load_scratch &&
       intr->intrinsic != nir_intrinsic_store_scratch)
      return false;
   const nir_def *data = nir_intrinsic_has_write_mask(intr) ? intr->src[0].ssa : &intr->def;
   return data->bit_size == 8 * WORD && nir->scratch_size <= width * WORD;
}
