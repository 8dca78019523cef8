/* A request for a variant becomes PTX. */
#include "compile_server/protocol.h"
#include "drivers/common/compiler/machine.h"
#include "drivers/nvidia/compiler/backend.h"
#include "util/tf_debug.h"

/* NIR has done the rest, and NVIDIA's assembler optimises again. Unrolled loops keep more loads in
 * flight, also those of which only the most rounds are known. */
#define PASSES(rotation)                                                                           \
   "deadargelim,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,reassociate,"  \
   "loop-mssa(" rotation "licm),simplifycfg,instcombine<no-verify-fixpoint>,"                      \
   "loop(indvars,loop-deletion),gvn,dse,loop-unroll<O3;upperbound>,sroa,early-cse<memssa>,"        \
   "simplifycfg,instcombine<no-verify-fixpoint>,infer-alignment,adce)"

/* The newest that LLVM knows and the GPU runs. */
static unsigned
architecture_for(unsigned capability)
{
   static const unsigned known[] = {90, 89, 87, 86, 80, 75, 72, 70};
   unsigned i = 0;
   while (i + 1 < ARRAY_SIZE(known) && known[i] > capability)
      i++;
   return known[i];
}

static void
prepare(struct tf_variant_request *request, struct blob *reply)
{
   nir_shader *nir = request->nir;
   const struct tf_nv_key *key = request->driver_key;
   struct util_dynarray slots;
   util_dynarray_init(&slots, nir);
   NIR_PASS(_, nir, tf_nv_hide_estimates);

   /* Only estimates flush denormals, so folded constants must keep them. */
   unsigned float_mode = nir->info.float_controls_execution_mode;
   nir->info.float_controls_execution_mode &= ~FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32;
   /* One instruction scales an index and adds it to a 64-bit address. */
   request->wide_offsets = true;
   request->key.distinct_buffers &= !tf_nv_ptx_may_reach_buffers(nir);
   tf_variant_fold(request, reply);
   /* Only now, as folding knows no inputs but the kernel's own. */
   bool has_images = false;
   NIR_PASS(has_images, nir, tf_nv_lower_images, key, &slots);
   bool has_warps = nir->info.api_subgroup_size;
   if (has_warps)
      NIR_PASS(_, nir, tf_nv_lower_warps, key->capability);
   if (has_images || has_warps)
      tf_nir_optimize(nir);
   NIR_PASS(_, nir, tf_nir_split_offsets,
            request->key.small_buffers ? TF_SMALL_BUFFER : UINT64_MAX);
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, tf_nir_hoist_addresses);
   NIR_PASS(_, nir, nir_opt_cse);
   NIR_PASS(_, nir, nir_opt_copy_prop);
   tf_variant_find_buffers(request);
   struct tf_nv_code_header header = {util_dynarray_num_elements(&slots, struct tf_nv_slot)};
   header.merged_groups = request->key.is_draft ? 1 : tf_nv_merge_groups(request);
   NIR_PASS(_, nir, tf_nir_split_partial_stores);
   NIR_PASS(_, nir, tf_nv_shape_accesses);
   tf_nir_tidy(nir);
   tf_nir_prepare_translation(nir);
   if (has_warps)
      tf_nv_find_whole_warps(nir);
   nir->info.float_controls_execution_mode = float_mode;
   tf_nir_dump(nir, "for the GPU");

   blob_write_bytes(reply, &header, sizeof(header));
   blob_write_bytes(reply, slots.data, slots.size);
}

static bool
compile(void *mem_ctx, struct blob_reader *blob, struct blob *reply, char **log)
{
   static const struct tf_lanes lanes = {1, 1, 1, {1, 1, 1}};
   struct tf_variant_request request;
   tf_variant_read(mem_ctx, blob, &request);
   const struct tf_nv_key *key = request.driver_key;
   prepare(&request, reply);

   struct tf_nv_translator nv = {
      {&tf_nv_backend, &lanes, .log = log}, &request, tf_nv_find_excess(request.nir)};
   const struct tf_machine_description description = {
      "nvptx64-nvidia-cuda", ralloc_asprintf(mem_ctx, "sm_%u", architecture_for(key->capability)),
      "+ptx81",
      /* After rotating a loop, LLVM visits all that depends on it. */
      nv.excess.of_loops ? PASSES("") : PASSES("loop-rotate,"), LLVMAssemblyFile,
      tf_nv_avoid_faults};
   LLVMTargetMachineRef machine = tf_machine_begin(&nv.base, &description);
   if (!machine)
      return false;
   LLVMMemoryBufferRef ptx = NULL;
   if (tf_nv_emit_entry(&nv, tf_shapes_analyze(mem_ctx, request.nir, &lanes)))
      ptx = tf_machine_generate(&nv.base, machine, &description);
   tf_machine_end(&nv.base);
   if (!ptx)
      return false;
   size_t start = reply->size;
   tf_nv_write_ptx(reply, LLVMGetBufferStart(ptx), LLVMGetBufferSize(ptx));
   if (tf_debug(TF_DEBUG_ASSEMBLY) && !reply->out_of_memory)
      fputs((const char *)reply->data + start, stderr);
   LLVMDisposeMemoryBuffer(ptx);
   return true;
}

bool
tf_serve_compile_nvidia(void *mem_ctx, struct blob_reader *request, struct blob *reply, char **log)
{
   LLVMInitializeNVPTXTargetInfo();
   LLVMInitializeNVPTXTarget();
   LLVMInitializeNVPTXTargetMC();
   LLVMInitializeNVPTXAsmPrinter();
   glsl_type_singleton_init_or_ref();
   bool compiled = compile(mem_ctx, request, reply, log);
   glsl_type_singleton_decref();
   return compiled;
}
