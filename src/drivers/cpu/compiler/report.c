/* The head of a report: how the work-items of a group fill the lanes. */
#include "drivers/cpu/compiler/backend.h"
#include "util/tf_text.h"

/* Bytes of private memory from which it may be what limits the lanes. */
#define LARGE_PRIVATE (64 << 10)

static const char *
why_scalar(nir_shader *nir)
{
   if (nir->info.workgroup_size[0] * nir->info.workgroup_size[1] == 1)
      return "a group's rows and columns have one work-item";
   if (tf_cpu_takes_locks(nir))
      return "the kernel spins on a lock";
   if (tf_cpu_vectorizes_within(nir))
      return "each work-item has a run of memory to itself, which is vectorised instead";
   if (nir->scratch_size >= LARGE_PRIVATE)
      return "its private memory is too large";
   return "work-items walk lists of different lengths, or fetch wide vectors";
}

static void
print_lanes(const struct tf_lanes *lanes, nir_shader *nir, unsigned items, unsigned full_width)
{
   unsigned count = tf_lane_count(lanes);
   if (count == 1) {
      fprintf(stderr, "  lanes: 1 of %u, because %s\n", full_width, why_scalar(nir));
      return;
   }
   fprintf(stderr, "  lanes: %u at once, in %u vector%s of %u", count, lanes->pieces,
           lanes->pieces == 1 ? "" : "s", lanes->width);
   if (lanes->width < full_width)
      fprintf(stderr, " (the processor's have %u)", full_width);
   fprintf(stderr, "; %u%% of them hold work-items\n",
           100 * items / (count * tf_chunk_count(lanes)));
}

void
tf_cpu_print_report(const struct tf_cpu_translator *cpu, const struct tf_variant_request *request)
{
   nir_shader *nir = request->nir;
   const uint16_t *size = cpu->spreads_loops || cpu->components > 1 ? request->key.facts.local_size
                                                                    : nir->info.workgroup_size;
   bool swaps = cpu->key->transposes;
   char *name = ralloc_strdup(nir, nir->info.name ? nir->info.name : "");
   tf_text_make_printable(name);
   fprintf(stderr, "kernel %s, in groups of %u x %u x %u%s%s:\n", name, size[swaps], size[!swaps],
           size[2], swaps ? ", with lanes along y" : "",
           request->key.constant_count ? ", with arguments built in" : "");
   if (cpu->spreads_loops)
      fprintf(stderr, "  lanes: %u iterations of a work-item's loop at once\n",
              tf_lane_count(cpu->base.lanes));
   else if (cpu->components > 1)
      fprintf(stderr, "  lanes: %u at once, %u for the components of each work-item's vectors\n",
              tf_lane_count(cpu->base.lanes), cpu->components);
   else
      print_lanes(cpu->base.lanes, nir, size[0] * size[1] * size[2],
                  tf_cpu_vector_width(cpu->key->isa));
   if (nir->scratch_size)
      fprintf(stderr, "  private arrays: %u bytes of memory for each work-item\n",
              nir->scratch_size);
   if (cpu->base.saved_size)
      fprintf(stderr, "  kept across barriers: %zu bytes for each group\n", cpu->base.saved_size);
   if (cpu->has_strands)
      fputs("  sub-groups may wait for each other, so they take turns on separate stacks\n",
            stderr);
   tf_findings_print(cpu->base.findings, stderr);
}
