/* The first stage: one kernel from SPIR-V to optimised NIR that suits any driver.
 * Ensures: structured control flow; memory reached by load and store of global, global_constant,
 *          shared and scratch, in the source's sizes and with true alignments; inputs as load_ubo
 * of block 0; images and samplers as constant slots; ffma only where it is fused. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/strides.h"
#include "compiler/printf_record.h"

/* Instructions. */
#define INLINING_BUDGET 40000

static void
set_modes(nir_shader *nir, const struct tf_target *target, uint32_t flags)
{
   nir->options = &target->nir_options;
   /* Even a required size does not hold at the edges of a non-uniform range. */
   if (flags & TF_CODEGEN_NON_UNIFORM)
      memset(nir->info.workgroup_size, 0, sizeof(nir->info.workgroup_size));
   nir->info.workgroup_size_variable = !nir->info.workgroup_size[0];

   unsigned mode = FLOAT_CONTROLS_DENORM_PRESERVE_FP16 | FLOAT_CONTROLS_DENORM_PRESERVE_FP64;
   if (flags & TF_CODEGEN_DENORMS_ARE_ZERO)
      mode |= FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32;
   else if (target->single_fp_config & CL_FP_DENORM)
      mode |= FLOAT_CONTROLS_DENORM_PRESERVE_FP32;
   /* Drivers that would estimate quotients and roots take this as the order not to. */
   if (flags & TF_CODEGEN_EXACT_DIVIDE_SQRT &&
       target->single_fp_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
      mode |= FLOAT_CONTROLS_ROUNDING_MODE_RTE_FP32;
   nir->info.float_controls_execution_mode = mode;
}

/* Kernels written for Intel's devices require rows of 8 or 16, and take a row for a sub-group. */
static unsigned
default_subgroup_size(nir_shader *nir, const struct tf_target *target, unsigned row)
{
   bool takes_rows =
      (row == 8 || row == 16) && row & target->subgroup_sizes &&
      (tf_nir_uses_subgroups(nir) || nir_shader_get_function_for_name(nir, TF_STUB_IMAGE_BLOCK));
   return takes_rows ? row : target->subgroup_size;
}

/* Returns the size of the kernel's sub-groups, or 0 on a device without them. */
static unsigned
begin_subgroups(nir_shader *nir, const struct tf_target *target, unsigned required_row,
                struct tf_kernel_ir *ir)
{
   ir->required_subgroup_size = nir->info.api_subgroup_size;
   ir->required_subgroup_count = nir->info.num_subgroups;
   nir->info.num_subgroups = 0;
   unsigned size = ir->required_subgroup_size ? ir->required_subgroup_size
                                              : default_subgroup_size(nir, target, required_row);
   NIR_PASS(_, nir, tf_nir_lower_collectives, size, target->max_work_group_size);
   if (size)
      NIR_PASS(_, nir, tf_nir_lower_blocks, size);
   return size;
}

static bool
resolve_calls(nir_shader *nir, const struct tf_target *target, bool optimizes, char **log)
{
   /* The program's own functions must not be taken for the library's. */
   nir_foreach_function_with_impl(function, impl, nir) {
      if (function->name && tf_library_has_symbol(function->name))
         function->name = ralloc_asprintf(function, "%s.program", function->name);
   }
   NIR_PASS(_, nir, tf_nir_lower_builtin_calls);
   NIR_PASS(_, nir, tf_nir_lower_async_copies);
   NIR_PASS(_, nir, tf_nir_lower_atomics, target);
   NIR_PASS(_, nir, tf_nir_lower_printf, target->printf_buffer_size);
   NIR_PASS(_, nir, tf_nir_lower_conversions);
   NIR_PASS(_, nir, tf_nir_widen_half_estimates);
   NIR_PASS(_, nir, tf_nir_widen_half_texels);
   NIR_PASS(_, nir, tf_nir_lower_bit_fields);
   NIR_PASS(_, nir, tf_nir_split_copies);
   NIR_PASS(_, nir, tf_nir_ease_branches);
   tf_nir_simplify(nir);
   if (optimizes)
      NIR_PASS(_, nir, tf_nir_share_library_calls);

   NIR_PASS(_, nir, tf_nir_link_library);
   if (target->lacks_division) {
      NIR_PASS(_, nir, tf_nir_lower_double_division);
      NIR_PASS(_, nir, tf_nir_link_library);
   }
   NIR_PASS(_, nir, tf_nir_answer_questions, target);
   NIR_PASS(_, nir, tf_nir_lower_fma, target->features[TF_FEATURE_FP64]);
   NIR_PASS(_, nir, tf_nir_link_library);
   /* Unoptimised SPIR-V says noinline of every function, so it is only heeded for tests. */
   nir_foreach_function(function, nir)
      function->dont_inline &= target->heeds_noinline;
   return tf_nir_inline(nir, INLINING_BUDGET, log);
}

/* Each step can give the others more constant offsets, or more pointers of a known space. */
static void
optimize_variables(nir_shader *nir, const struct tf_target *target,
                   const struct tf_signature *kernel)
{
   NIR_PASS(_, nir, tf_nir_split_private);
   for (bool progress = true; progress;) {
      tf_nir_optimize(nir);
      progress = false;
      NIR_PASS(progress, nir, tf_nir_infer_spaces, kernel);
      NIR_PASS(progress, nir, tf_nir_split_private);
      if (!progress)
         NIR_PASS(progress, nir, tf_nir_split_spaces, kernel);
      if (!progress)
         NIR_PASS(progress, nir, tf_nir_pick_elements);
      if (!progress)
         NIR_PASS(progress, nir, tf_nir_recognize_atomics, target);
   }
   NIR_PASS(_, nir, tf_nir_forward_stores);
   NIR_PASS(_, nir, tf_nir_drop_unseen_stores);
}

static bool
has_input(const struct tf_kernel_ir *ir, enum tf_input_kind kind)
{
   for (uint32_t i = 0; i < ir->input_count; i++) {
      if (ir->inputs[i].kind == kind)
         return true;
   }
   return false;
}

static void
finish_ir(nir_shader *nir, const struct tf_signature *kernel, struct tf_kernel_ir *ir)
{
   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
   ir->has_barrier = nir->info.uses_control_barrier;
   tf_nir_survey_sharing(nir, kernel, ir);
   /* Sub-groups lie along rows, wherever the memory does. */
   ir->memory_order = ir->subgroup_size ? TF_ORDER_ROWS : tf_nir_memory_order(nir);
   ir->needs_groups = ir->has_barrier || ir->local_size || ir->subgroup_size;
   for (uint32_t i = 0; i < kernel->argument_count; i++)
      ir->needs_groups |= kernel->arguments[i].kind == TF_ARGUMENT_LOCAL;
   ir->sees_groups |= ir->needs_groups || !nir->info.workgroup_size_variable;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir))
      ir->has_loop |= block->cf_node.parent->type == nir_cf_node_loop;
   if (has_input(ir, TF_INPUT_PRINTF_BUFFER)) {
      struct tf_printf_formats formats = {ir->constant_data, ir->constant_data_size};
      ir->printf_formats = ralloc_memdup(nir, &formats, sizeof(formats));
   }
   if (!has_input(ir, TF_INPUT_CONSTANT_DATA)) {
      ir->constant_data = NULL;
      ir->constant_data_size = 0;
   }
}

nir_shader *
tf_nir_lower_kernel(void *mem_ctx, const struct tf_target *target, const struct tf_module *module,
                    const struct tf_signature *kernel, struct tf_kernel_ir *ir, char **log)
{
   uint32_t flags = module->codegen_flags;
   /* Optimisations that change no result cannot be seen, so only the others are given up. */
   bool optimizes = !(flags & TF_CODEGEN_NO_OPTIMIZE);
   if (!optimizes)
      flags &= TF_CODEGEN_DENORMS_ARE_ZERO | TF_CODEGEN_EXACT_DIVIDE_SQRT | TF_CODEGEN_NON_UNIFORM;
   const struct tf_builtin_choice choice = {
      .has_symbol = tf_library_has_symbol,
      .keeps_lines = module->codegen_flags & TF_CODEGEN_LINES,
      .relaxed_math = flags & TF_CODEGEN_RELAXED_MATH,
      .software_native_math = target->software_native_math,
   };
   if (!tf_spirv_check_lengths(module->spirv, module->word_count, log))
      return NULL;
   nir_shader *nir =
      tf_nir_from_spirv(mem_ctx, module->spirv, module->word_count, kernel->name, &choice, log);
   if (!nir || !tf_nir_check_sizes(nir, log))
      return NULL;
   unsigned required_row = nir->info.workgroup_size[0];
   set_modes(nir, target, flags);
   NIR_PASS(_, nir, tf_nir_restore_global_variables);
   NIR_PASS(_, nir, tf_nir_set_float_rules, flags);
   NIR_PASS(_, nir, tf_nir_lower_arguments, kernel);
   NIR_PASS(_, nir, tf_nir_fold_huge_arrays);
   if (module->codegen_flags & TF_CODEGEN_INLINE_PTX && target->features[TF_FEATURE_NVIDIA_DIALECT])
      NIR_PASS(_, nir, tf_nir_lower_inline_ptx);
   unsigned subgroup_size = begin_subgroups(nir, target, required_row, ir);
   if (subgroup_size & ~target->subgroup_sizes) {
      ralloc_asprintf_append(log, "error: the device has no sub-groups of size %u\n",
                             subgroup_size);
      return NULL;
   }
   /* Each inlined call has variables of its own. */
   if (!resolve_calls(nir, target, optimizes, log) || !tf_nir_check_sizes(nir, log))
      return NULL;

   NIR_PASS(_, nir, tf_nir_inherit_spaces);
   NIR_PASS(_, nir, nir_lower_vars_to_explicit_types, nir_var_mem_generic | nir_var_mem_constant,
            glsl_get_cl_type_size_align);
   do
      tf_nir_tidy(nir);
   while (tf_nir_infer_spaces(nir, kernel));
   NIR_PASS(_, nir, tf_nir_lower_program_variables);
   if (ir->required_subgroup_size || ir->required_subgroup_count || tf_nir_uses_subgroups(nir)) {
      if (!subgroup_size) {
         ralloc_strcat(log, "error: the device has no sub-groups\n");
         return NULL;
      }
      ir->subgroup_size = subgroup_size;
      NIR_PASS(_, nir, tf_nir_lower_subgroups, subgroup_size);
   }
   ir->sees_groups = tf_nir_asks_for_groups(nir);
   NIR_PASS(_, nir, tf_nir_lower_work_items);
   NIR_PASS(_, nir, nir_lower_system_values);
   NIR_PASS(_, nir, tf_nir_lower_copies);
   optimize_variables(nir, target, kernel);

   NIR_PASS(_, nir, tf_nir_lower_image_formats);
   NIR_PASS(_, nir, tf_nir_separate_block_images);
   if (!tf_nir_assign_image_slots(nir, ir, log))
      return NULL;
   NIR_PASS(_, nir, tf_nir_lower_memory, ir);
   if (target->max_private_size && ir->private_size > target->max_private_size) {
      ralloc_asprintf_append(
         log, "error: the kernel needs too much private memory; the device's limit is %u KiB\n",
         target->max_private_size >> 10);
      return NULL;
   }
   if (target->locks_wide_local_atomics)
      NIR_PASS(_, nir, tf_nir_lock_wide_atomics, ir);
   NIR_PASS(_, nir, tf_nir_load_packed_bytes);
   tf_nir_optimize(nir);
   NIR_PASS(_, nir, tf_nir_fix_float_results);
   NIR_PASS(_, nir, tf_nir_pack_inputs, kernel, ir);
   NIR_PASS(_, nir, tf_nir_choose_unbound_images, target, ir);
   NIR_PASS(_, nir, nir_opt_dce);
   finish_ir(nir, kernel, ir);
   return nir;
}
