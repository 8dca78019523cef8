/* Says of each access what the whole kernel does with its buffer.
 * Requires:  tf_nir_root_addresses has run; the launch's buffers do not overlap.
 * Ensures:   loads from a buffer that nothing writes are non-writeable and can be reordered; stores
 *            to one that nothing reads are non-readable.
 * Preserves: control flow. */
#include "drivers/common/compiler/variant.h"

enum {
   READ = 1,
   WRITTEN = 2,
};

struct uses {
   const struct tf_variant_request *request;
   uint8_t *of_input; /* By its offset, in addresses. */
   uint8_t of_unknown;
};

/* A driver keeps the addresses of images in a block of its own. */
static bool
is_of_image(nir_intrinsic_instr *intr)
{
   nir_src *root = nir_get_io_index_src(intr);
   nir_intrinsic_instr *load = root ? nir_src_as_intrinsic(*root) : NULL;
   return load && load->intrinsic == nir_intrinsic_load_ubo && nir_src_as_uint(load->src[0]) != 0;
}

static unsigned
use_of(nir_intrinsic_instr *intr)
{
   if (is_of_image(intr))
      return 0;
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ssbo:
   case nir_intrinsic_load_global:
      return READ;
   case nir_intrinsic_store_ssbo:
   case nir_intrinsic_store_global:
      return WRITTEN;
   case nir_intrinsic_ssbo_atomic:
   case nir_intrinsic_ssbo_atomic_swap:
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
      return READ | WRITTEN;
   default:
      return 0;
   }
}

static uint8_t *
entry_for(struct uses *uses, nir_intrinsic_instr *intr)
{
   int index = nir_get_io_index_src_number(intr);
   if (index < 0 || !tf_variant_is_address(uses->request, intr->src[index].ssa))
      return &uses->of_unknown;
   return &uses->of_input[nir_src_as_uint(nir_def_as_intrinsic(intr->src[index].ssa)->src[1]) /
                          sizeof(uint64_t)];
}

static bool
note(nir_builder *b, nir_intrinsic_instr *intr, void *uses)
{
   if (use_of(intr))
      *entry_for(uses, intr) |= use_of(intr);
   return false;
}

static bool
mark(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct uses *uses = data;
   unsigned use = use_of(intr);
   if ((use != READ && use != WRITTEN) || entry_for(uses, intr) == &uses->of_unknown ||
       (*entry_for(uses, intr) | uses->of_unknown) != use ||
       nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC))
      return false;
   nir_intrinsic_set_access(
      intr, nir_intrinsic_access(intr) |
               (use == READ ? ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER : ACCESS_NON_READABLE));
   return true;
}

bool
tf_nir_infer_access(const struct tf_variant_request *request)
{
   nir_shader *nir = request->nir;
   struct uses uses = {request, rzalloc_size(NULL, nir->num_uniforms / sizeof(uint64_t) + 1)};
   nir_shader_intrinsics_pass(nir, note, nir_metadata_all, &uses);
   bool progress = nir_shader_intrinsics_pass(nir, mark, nir_metadata_control_flow, &uses);
   ralloc_free(uses.of_input);
   return progress;
}
