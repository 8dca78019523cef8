/* Opening and printing shaders. */
#include "compiler/nir/saved_lines.h"
#include "compiler/nir/tf_nir.h"
#include "nir_serialize.h"
#include "util/tf_debug.h"

nir_shader_compiler_options *
tf_nir_edit_options(nir_shader *nir)
{
   /* The shader's parent owns the copy: nir_sweep frees what it does not know of. */
   nir_shader_compiler_options *copy =
      ralloc_memdup(ralloc_parent(nir), nir->options, sizeof(*copy));
   nir->options = copy;
   return copy;
}

nir_shader *
tf_nir_deserialize(void *mem_ctx, const nir_shader_compiler_options *options, const void *data,
                   size_t size)
{
   struct blob_reader reader;
   blob_reader_init(&reader, data, size);
   nir_shader *nir = nir_deserialize(mem_ctx, options, &reader);
   if (nir->has_debug_info)
      tf_nir_read_lines(&reader, nir);
   return nir;
}

void
tf_nir_dump(nir_shader *nir, const char *stage)
{
   if (!tf_debug(TF_DEBUG_NIR))
      return;
   nir_foreach_function_impl(impl, nir)
      nir_index_ssa_defs(impl);
   fprintf(stderr, "NIR, %s:\n", stage);
   nir_print_shader(nir, stderr);
}

unsigned
tf_nir_count_instructions(nir_shader *nir)
{
   unsigned count = 0;
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_block(block, impl)
         count += exec_list_length(&block->instr_list);
   }
   return count;
}
