/* Names the layouts that may beat the guess, most promising first. Each costs a compilation. */
#include "drivers/cpu/compiler/backend.h"

#define MAX_PRIVATE_SIZE 4096
/* Instructions of NIR, counted over all pieces. */
#define MAX_SIZE 24000
#define USUAL_PIECES 4

static void
add_pieces(uint8_t **next, const struct tf_cpu_translator *cpu, unsigned pieces)
{
   unsigned width = tf_cpu_vector_width(cpu->key->isa), size = 0;
   nir_foreach_function_impl(impl, cpu->nir)
      size += impl->ssa_alloc;
   struct tf_lanes lanes = tf_cpu_lay_out(cpu->nir->info.workgroup_size, 0, width, pieces);
   if (lanes.pieces == pieces && tf_lane_count(&lanes) > 1 && size * pieces <= MAX_SIZE &&
       tf_lane_count(&lanes) != tf_lane_count(cpu->base.lanes))
      *(*next)++ = TF_CPU_VECTOR_LAYOUT + util_logbase2(pieces);
}

void
tf_cpu_name_rivals(const struct tf_cpu_translator *cpu, uint8_t rivals[TF_MAX_RIVALS])
{
   const struct tf_lanes *lanes = cpu->base.lanes;
   /* Work-items that talk to each other could tell how many run in step. */
   if (cpu->key->layout || cpu->atomics || cpu->has_local_memory || lanes->subgroup ||
       cpu->nir->info.uses_control_barrier || cpu->nir->scratch_size > MAX_PRIVATE_SIZE)
      return;
   unsigned width = tf_cpu_vector_width(cpu->key->isa);
   uint8_t named[TF_MAX_RIVALS + 1] = {0}, *next = named;
   if (cpu->may_spread_vectors && cpu->components == 1)
      *next++ = TF_CPU_SPREAD_LAYOUT;
   if (cpu->components > 1) {
      *next++ = TF_CPU_VECTOR_LAYOUT;
      *next++ = TF_CPU_SCALAR_LAYOUT;
   } else if (cpu->spreads_loops) {
      *next++ = TF_CPU_SCALAR_LAYOUT;
      if (tf_chunk_count(lanes) > 1)
         *next++ = TF_CPU_VECTOR_LAYOUT;
   } else if (tf_lane_count(lanes) == 1) {
      add_pieces(&next, cpu, 1);
      add_pieces(&next, cpu, 2);
   } else if (lanes->width < tf_cpu_lay_out(cpu->nir->info.workgroup_size, 0, width, 1).width) {
      /* Halved to spare registers, which leaves a long chain of results nothing to overlap with. */
      add_pieces(&next, cpu, 1);
   } else if (cpu->has_scattered_access) {
      *next++ = TF_CPU_SCALAR_LAYOUT;
      add_pieces(&next, cpu, lanes->pieces == 1 ? 2 : 1);
      add_pieces(&next, cpu, lanes->pieces < USUAL_PIECES ? USUAL_PIECES : lanes->pieces / 2);
   } else if (lanes->pieces < USUAL_PIECES) {
      add_pieces(&next, cpu, USUAL_PIECES);
   }
   memcpy(rivals, named, TF_MAX_RIVALS);
}
