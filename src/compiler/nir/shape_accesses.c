/* Gives memory accesses the shapes that suit Mesa's drivers, which move one component at a time.
 * Requires:  addresses end in their constant offsets.
 * Ensures:   neighbouring global accesses are merged and use the widest components that fit. Other
 *            memory keeps its sizes, since Zink has an array for each. An access has at most four
 *            components and 16 bytes; each is aligned to its size, except in a host's global
 * memory. */
#include "compiler/nir/tf_nir.h"

#define MAX_BYTES 16

static bool
should_merge(unsigned align_mul, unsigned align_offset, unsigned bit_size, unsigned components,
             int64_t hole_size, nir_intrinsic_instr *low, nir_intrinsic_instr *high, void *data)
{
   const bool *on_host = data;
   return hole_size <= 0 && components <= 4 && components * bit_size <= MAX_BYTES * 8 &&
          (*on_host || nir_combined_align(align_mul, align_offset) > bit_size / 8);
}

static nir_mem_access_size_align
choose_shape(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size, uint32_t align_mul,
             uint32_t align_offset, bool offset_is_const, enum gl_access_qualifier access,
             const void *data)
{
   const bool *on_host = data;
   bool is_global = op == nir_intrinsic_load_global || op == nir_intrinsic_load_global_constant ||
                    op == nir_intrinsic_store_global;
   unsigned alignment = nir_combined_align(align_mul, align_offset);
   unsigned size = MIN2(is_global ? sizeof(uint64_t) : bit_size / 8u, 1u << util_logbase2(bytes));
   if (!is_global || !*on_host)
      size = MIN2(size, alignment);
   return (nir_mem_access_size_align){
      .num_components = MIN2(MIN2(bytes, MAX_BYTES) / size, 4),
      .bit_size = size * 8,
      .align = MIN2(size, alignment),
   };
}

bool
tf_nir_shape_accesses(nir_shader *nir, bool on_host)
{
   const nir_load_store_vectorize_options merging = {
      .callback = should_merge,
      .modes = nir_var_mem_global,
      .cb_data = &on_host,
   };
   const nir_lower_mem_access_bit_sizes_options shaping = {
      .callback = choose_shape,
      .modes = nir_var_mem_ubo | nir_var_mem_global | nir_var_mem_constant | nir_var_mem_shared |
               nir_var_function_temp,
      .cb_data = &on_host,
   };
   bool progress = nir_opt_load_store_vectorize(nir, &merging);
   progress |= nir_lower_mem_access_bit_sizes(nir, &shaping);
   return progress;
}
