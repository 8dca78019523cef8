/* The handler that hands one kernel of an executable on to the NIR passes. It fails without a word
 * if the request leaves out SPIR-V that the server does not have. */
#include "compile_server/protocol.h"
#include "compiler/frontend/slice.h"
#include "compiler/kernel_ir_blob.h"
#include "compiler/nir/saved_lines.h"
#include "compiler/nir/tf_nir.h"
#include "nir_serialize.h"

static bool
serve(void *mem_ctx, struct blob_reader *request, struct blob *reply, char **log)
{
   struct tf_target target;
   struct tf_signature kernel;
   blob_copy_bytes(request, &target, sizeof(target));
   struct tf_module module = {.codegen_flags = blob_read_uint32(request)};
   if (!tf_signature_read_layout(mem_ctx, request, &kernel))
      return false;
   bool slices = blob_read_uint32(request);
   blob_copy_bytes(request, module.hash, sizeof(module.hash));
   struct tf_words spirv = {.count = blob_read_uint64(request) / sizeof(uint32_t)};
   spirv.data = blob_read_bytes(request, spirv.count * sizeof(uint32_t));
   if (slices)
      spirv = tf_spirv_slice(mem_ctx, module.hash, spirv, kernel.name);
   if (!spirv.count)
      return false;
   module.spirv = spirv.data;
   module.word_count = spirv.count;

   struct tf_kernel_ir ir = {0};
   nir_shader *nir = tf_nir_lower_kernel(mem_ctx, &target, &module, &kernel, &ir, log);
   if (!nir) {
      ralloc_asprintf_append(log, "note: in the kernel '%s'\n", kernel.name);
      return false;
   }
   nir->info.name = ralloc_strdup(nir, kernel.name);
   tf_nir_dump(nir, "lowered");

   struct blob serialized;
   blob_init(&serialized);
   /* Inline PTX lives in the names of functions. */
   nir_serialize(&serialized, nir,
                 !(module.codegen_flags & (TF_CODEGEN_INLINE_PTX | TF_CODEGEN_LINES)));
   if (nir->has_debug_info)
      tf_nir_write_lines(&serialized, nir);
   ir.nir = serialized.data;
   ir.nir_size = serialized.size;
   _mesa_blake3_compute(ir.nir, ir.nir_size, ir.hash);
   tf_kernel_ir_write(reply, &ir);
   reply->out_of_memory |= serialized.out_of_memory;
   blob_finish(&serialized);
   return true;
}

bool
tf_serve_lower_kernel(void *mem_ctx, struct blob_reader *request, struct blob *reply, char **log)
{
   glsl_type_singleton_init_or_ref();
   bool served = serve(mem_ctx, request, reply, log);
   glsl_type_singleton_decref();
   return served;
}
