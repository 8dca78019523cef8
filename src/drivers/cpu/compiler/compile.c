/* A request for a variant becomes machine code. */
#include "compile_server/protocol.h"
#include "drivers/common/compiler/machine.h"
#include "drivers/cpu/compiler/backend.h"
#include "util/tf_debug.h"

/* NIR has done the rest. What remains is to clean up after the translator, and the scalar work. */
static const char passes[] =
   "function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
   "loop-mssa(loop-rotate,licm),early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,adce)";

/* InstCombine takes time for each pair of nested masks: a second for a switch of 120 cases. */
#define DEEP_MASKS 96
static const char deep_passes[] = "function(lower-expect,sroa,early-cse,simplifycfg,adce)";

/* With one lane, finding vectors is up to LLVM. */
static const char scalar_passes[] = "default<O2>";

static const char brisk_passes[] =
   "function(lower-expect,sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm))";

static const char draft_passes[] = "function(mem2reg)";

static const struct {
   const char *processor, *features;
} processors[] = {
   [TF_CPU_BASELINE] = {"generic", ""},
   [TF_CPU_AVX2] = {"x86-64-v3", "+fast-gather"},
   [TF_CPU_AVX512] = {"x86-64-v4", ""},
   [TF_CPU_AVX512_VBMI] = {"x86-64-v4",
                           "+avx512vbmi,+avx512vbmi2,+avx512vpopcntdq,+avx512vnni,+gfni"},
};

static void
lower_halves(nir_shader *nir, enum tf_cpu_isa isa)
{
   bool progress = false;
   NIR_PASS(progress, nir, tf_nir_widen_half_arithmetic);
   if (isa == TF_CPU_BASELINE)
      NIR_PASS(progress, nir, tf_nir_lower_half_rounding, false);
   if (progress)
      tf_nir_tidy(nir);
}

static struct tf_cpu_plan
prepare(struct tf_variant_request *request, const struct tf_cpu_key *key, struct blob *reply)
{
   nir_shader *nir = request->nir;
   /* Only the processor's mode flushes denormals, so no code need be added for that. */
   nir->info.float_controls_execution_mode &= ~FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32;
   const struct tf_linear_layout views = {.block = 1, offsetof(struct tf_cpu_launch, views)};
   const struct tf_image_slot_key *slots = ((const struct tf_cpu_full_key *)key)->slots;
   NIR_PASS(_, nir, tf_nir_split_image_blocks, slots);
   NIR_PASS(_, nir, tf_nir_lower_linear_images, &views, slots);
   NIR_PASS(_, nir, tf_cpu_hide_estimates);
   NIR_PASS(_, nir, tf_cpu_split_private);
   NIR_PASS(_, nir, nir_lower_int64);
   if (key->transposes)
      NIR_PASS(_, nir, tf_cpu_transpose);
   if (key->merged_size[0])
      NIR_PASS(_, nir, tf_cpu_merge_groups, key->merged_size);
   tf_variant_fold(request, reply);
   unsigned subgroup = nir->info.api_subgroup_size;
   if (subgroup) {
      NIR_PASS(_, nir, tf_cpu_place_subgroups);
      tf_nir_optimize(nir);
   }
   lower_halves(nir, key->isa);

   struct tf_cpu_plan plan = tf_cpu_plan_lanes(request, subgroup);
   nir = request->nir;
   if (request->key.is_brisk && tf_lane_count(&plan.lanes) > 1)
      tf_cpu_economize(nir, &plan);
   if (tf_lane_count(&plan.lanes) == 1 && !request->key.is_draft)
      NIR_PASS(_, nir, tf_cpu_keep_vectors);
   NIR_PASS(_, nir, tf_cpu_interleave_private, tf_lane_count(&plan.lanes));
   tf_nir_dump(nir, "for the processor");
   return plan;
}

static struct tf_machine_description
describe_machine(const struct tf_variant_request *request, const struct tf_lanes *lanes,
                 const char *triple)
{
   const struct tf_cpu_key *key = request->driver_key;
   struct tf_machine_description description = {
      triple,
      processors[key->isa].processor,
      processors[key->isa].features,
      passes,
      LLVMObjectFile,
      key->isa >= TF_CPU_AVX512 ? tf_cpu_mend_avx512 : NULL,
      TF_FULL_EFFORT,
      TF_CPU_MAX_FRAMES,
   };
   if (request->key.is_draft) {
      description.passes = draft_passes;
      description.effort = TF_NO_EFFORT;
   } else if (tf_lane_count(lanes) == 1) {
      description.passes = scalar_passes;
   } else if (request->key.is_brisk) {
      description.passes = brisk_passes;
      description.effort = TF_SOME_EFFORT;
   }
   return description;
}

static bool
compile(void *mem_ctx, struct blob_reader *blob, struct blob *reply, char **log)
{
   struct tf_variant_request request;
   tf_variant_read(mem_ctx, blob, &request);
   const struct tf_cpu_key *key = request.driver_key;
   /* Without an instruction for it, halves are widened through denormal floats. */
   bool flushes_denormals =
      key->isa != TF_CPU_BASELINE &&
      nir_is_denorm_flush_to_zero(request.nir->info.float_controls_execution_mode, 32);
   const struct tf_cpu_plan plan = prepare(&request, key, reply);
   const struct tf_lanes lanes = plan.lanes;
   const bool has_strands = plan.has_strands;
   struct tf_cpu_work work = {0};
   if (request.key.is_draft)
      NIR_PASS(_, request.nir, tf_cpu_meter_work, &work);
   if (work.size > TF_CPU_MAX_DRAFT_SIZE)
      return false;

   size_t private_size = align64(request.nir->scratch_size, 4) * tf_lane_count(&lanes);
   /* Offsets within a chunk have 32 bits, and a sub-group cannot be split into narrower chunks. */
   if (private_size > INT32_MAX) {
      ralloc_asprintf_append(log, "error: a sub-group needs too much private memory\n");
      return false;
   }
   struct tf_cpu_translator cpu = {
      .base = {&tf_cpu_backend, &lanes, .log = log, .keeps_lines = true,
               .cuts_long_functions = !request.key.is_draft, .is_terse = plan.is_terse},
      .key = key,
      .nir = request.nir,
      /* Without a barrier, each chunk has finished before the next starts. */
      .private_stride =
         request.nir->info.uses_control_barrier || has_strands ? align64(private_size, 64) : 0,
      .has_strands = has_strands,
      .spreads_loops = plan.spreads_loops,
      .may_spread_vectors = plan.may_spread_vectors,
      .components = MAX2(plan.components, 1),
      .saves_stores = work.is_metered,
      .may_run_alone = request.key.distinct_buffers && !tf_cpu_may_wait(request.nir),
   };
   /* Beside vectors, spilt scalars and masks cost little. */
   if (tf_debug(TF_DEBUG_REPORT))
      cpu.base.findings = tf_findings_create(mem_ctx, lanes.width > 1 ? 16 : 1);
   char *triple = LLVMGetDefaultTargetTriple();
   struct tf_machine_description description = describe_machine(&request, &lanes, triple);
   LLVMTargetMachineRef machine = tf_machine_begin(&cpu.base, &description);
   LLVMMemoryBufferRef object = NULL;
   if (machine && tf_cpu_emit_entry(&cpu, tf_shapes_analyze(mem_ctx, request.nir, &lanes))) {
      if (cpu.base.max_mask_depth > DEEP_MASKS && description.passes == passes)
         description.passes = deep_passes;
      object = tf_machine_generate(&cpu.base, machine, &description);
   }
   if (machine)
      tf_machine_end(&cpu.base);
   LLVMDisposeMessage(triple);
   if (object && cpu.base.findings)
      tf_cpu_print_report(&cpu, &request);

   struct tf_cpu_code_header header = {
      .private_size = private_size + cpu.private_stride * (tf_chunk_count(&lanes) - 1),
      .saved_size = cpu.base.saved_size,
      .work_per_group = (uint64_t)work.per_item * tf_chunk_count(&lanes),
      .atomics = cpu.atomics,
      .flushes_denormals = flushes_denormals,
   };
   if (object && !request.key.is_draft && !request.key.is_brisk)
      tf_cpu_name_rivals(&cpu, header.rivals);
   if (has_strands) {
      header.strand_count = tf_chunk_count(&lanes);
      header.saved_size = header.strand_count * TF_CPU_STRAND_SIZE;
   }
   return object && tf_cpu_link(object, header, reply, log);
}

bool
tf_serve_compile_cpu(void *mem_ctx, struct blob_reader *request, struct blob *reply, char **log)
{
   LLVMInitializeNativeTarget();
   LLVMInitializeNativeAsmPrinter();
   glsl_type_singleton_init_or_ref();
   bool compiled = compile(mem_ctx, request, reply, log);
   glsl_type_singleton_decref();
   return compiled;
}
