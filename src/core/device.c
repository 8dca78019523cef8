/* Turns Gallium's capabilities into OpenCL's limits and features. */
#include "core/device.h"

#include <stdio.h>

#include "compiler/program_limits.h"
#include "gallium_glue/memory.h"
#include "util/tf_debug.h"
#include "util/tf_topology.h"

#define UNROLLED_ROUNDS 32
#define MAX_PARAMETER_SIZE 4096
#define PRINTF_BUFFER_SIZE (4 << 20)
#define MIN_SUBGROUP_SIZE 4

static void
init_images(struct tf_device *device)
{
   const struct pipe_caps *caps = &device->screen->pipe->caps;
   const struct pipe_shader_caps *shader = &device->screen->pipe->shader_caps[MESA_SHADER_COMPUTE];
   struct tf_target *target = &device->target;
   if (!shader->max_sampler_views || !shader->max_shader_images || !caps->image_store_formatted)
      return;

   target->texture_slots = MIN2(shader->max_sampler_views, PIPE_MAX_SHADER_SAMPLER_VIEWS);
   target->image_slots = MIN2(shader->max_shader_images, PIPE_MAX_SHADER_IMAGES);
   target->max_samplers = MIN2(shader->max_texture_samplers, PIPE_MAX_SAMPLERS);
   target->loads_images = caps->image_load_formatted;
   target->moves_image_blocks = device->screen->extras->moves_image_blocks;
   /* A view of a buffer has 16 bits for each dimension. */
   device->max_image_2d = MIN2(caps->max_texture_2d_size, 1 << 15);
   device->max_image_3d = 1 << (caps->max_texture_3d_levels - 1);
   device->max_image_layers = MIN2(caps->max_texture_array_layers, INT16_MAX);
   device->max_image_buffer = MIN2(caps->max_texel_buffer_elements, INT32_MAX / 16);
   device->image_pitch_alignment = caps->linear_image_pitch_alignment;
   device->image_base_alignment = caps->linear_image_base_address_alignment;

   target->features[TF_FEATURE_IMAGES] = true;
   target->features[TF_FEATURE_3D_IMAGE_WRITES] = true;
   target->features[TF_FEATURE_DEPTH_IMAGES] = true;
   target->features[TF_FEATURE_READ_WRITE_IMAGES] = true;
   target->features[TF_FEATURE_IMAGE2D_FROM_BUFFER] = device->image_pitch_alignment > 0;
}

static void
init_target(struct tf_target *target, const struct tf_screen *screen)
{
   struct pipe_screen *pipe = screen->pipe;
   snprintf(target->driver, sizeof(target->driver), "%s", screen->driver);
   snprintf(target->device, sizeof(target->device), "%s", pipe->get_name(pipe));
   target->max_parameter_size = MAX_PARAMETER_SIZE;
   /* A kernel is also compiled without knowing the size. */
   target->max_work_group_size = pipe->compute_caps.max_threads_per_block;
   if (pipe->compute_caps.max_variable_threads_per_block)
      target->max_work_group_size =
         MIN2(target->max_work_group_size, pipe->compute_caps.max_variable_threads_per_block);
   target->local_memory_size = pipe->compute_caps.max_local_size;
   target->max_private_size = screen->extras->has_small_private_memory ? TF_SMALL_PRIVATE_SIZE : 0;
   target->max_nesting = screen->extras->max_nesting;
   target->heeds_noinline = tf_debug(TF_DEBUG_CALLS);
   target->printf_buffer_size = PRINTF_BUFFER_SIZE;
   target->single_fp_config = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;

   nir_shader_compiler_options *options = &target->nir_options;
   memcpy(options, pipe->nir_options[MESA_SHADER_COMPUTE], sizeof(*options));
   options->lower_to_scalar_filter = NULL;
   options->lower_mediump_io = NULL;
   options->varying_expression_max_cost = NULL;
   options->varying_estimate_instr_cost = NULL;
   options->lower_convert_alu_types = NULL;
   options->max_offset_shift = NULL;
   options->cb_data = NULL;
   /* A driver that leaves unrolling to the next compiler would hide neighbouring addresses. */
   if (!options->max_unroll_iterations)
      options->max_unroll_iterations = UNROLLED_ROUNDS;
   /* What a driver does last for speed would here come before the passes that keep results right.
    */
   target->lacks_division = options->lower_fdiv;
   options->lower_fdiv = options->force_f2f16_rtz = false;
   /* The second stage computes halves as floats, whose fma would round twice. */
   options->lower_ffma16 |= !screen->extras->create_kernel;
   target->images_as_deref = pipe->caps.nir_images_as_deref;
   target->samplers_as_deref = pipe->caps.nir_samplers_as_deref;
   target->host_lanes = screen->extras->runs_on_host ? pipe->compute_caps.subgroup_sizes : 0;
   target->static_local_memory = screen->extras->ignores_variable_shared_mem;
   if (screen->extras->runs_on_host)
      target->single_fp_config |= CL_FP_DENORM;
   target->software_native_math = screen->extras->lacks_native_math;
   target->accurate_exp2 = screen->extras->has_accurate_exp2;
   if (screen->extras->keeps_denormals)
      target->single_fp_config |= CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
   if (!options->lower_ffma32)
      target->single_fp_config |= CL_FP_FMA;

   for (unsigned i = 0; i < TF_FEATURE_COUNT; i++)
      target->features[i] = tf_features[i].is_universal;
   target->features[TF_FEATURE_NVIDIA_DIALECT] = screen->extras->get_nvidia_attribute != NULL;
   target->features[TF_FEATURE_FP16] =
      pipe->shader_caps[MESA_SHADER_COMPUTE].fp16 || screen->extras->converts_halves;
   target->features[TF_FEATURE_FP64] =
      pipe->caps.doubles && !tf_debug(TF_DEBUG_NO_DOUBLES) &&
      !(options->lower_doubles_options & nir_lower_fp64_full_software);
}

/* The size of the driver's own sub-groups, or 0 if they are of no use. */
static unsigned
choose_wave_size(const struct tf_screen *screen)
{
   unsigned sizes = screen->pipe->compute_caps.subgroup_sizes;
   if (screen->extras->has_linear_subgroups)
      return sizes;
   /* The largest group may not fit in smaller ones. */
   return !screen->extras->has_full_subgroups ? 0 : sizes & 32 ? 32 : sizes & 64;
}

static void
init_subgroups(struct tf_target *target, const struct tf_screen *screen)
{
   unsigned wave_size = choose_wave_size(screen), size = MIN2(wave_size, TF_MAX_SUBGROUP_SIZE);
   if (!size)
      return;
   target->reorders_work_items = screen->extras->has_full_subgroups;
   target->subgroup_size = size;
   target->subgroup_sizes = size | screen->extras->other_subgroup_sizes;
   if (!screen->extras->create_kernel) {
      target->wave_size = wave_size;
      for (unsigned part = MIN_SUBGROUP_SIZE; part < size; part *= 2)
         target->subgroup_sizes |= part;
   }
   for (unsigned i = TF_FEATURE_SUBGROUPS; i <= TF_FEATURE_REQUIRED_SUBGROUP_SIZE; i++)
      target->features[i] = true;
   target->features[TF_FEATURE_INDEPENDENT_SUBGROUPS] = screen->extras->has_independent_subgroups;
   /* Programs that see it send kernels which take a row of 8 work-items for a sub-group. */
   target->features[TF_FEATURE_INTEL_SUBGROUPS] = target->subgroup_sizes & 8;
}

static void
init_clocks(bool *has, const struct tf_screen *screen)
{
   if (!screen->pipe->caps.shader_clock)
      return;
   has[TF_FEATURE_DEVICE_CLOCK] = !screen->extras->lacks_device_clock;
   has[TF_FEATURE_WORK_GROUP_CLOCK] = has[TF_FEATURE_DEVICE_CLOCK];
   has[TF_FEATURE_SUB_GROUP_CLOCK] = has[TF_FEATURE_SUBGROUPS];
   has[TF_FEATURE_CLOCK] = has[TF_FEATURE_DEVICE_CLOCK] || has[TF_FEATURE_SUB_GROUP_CLOCK];
}

static void
init_atomics(struct tf_target *target, const struct tf_screen_extras *extras)
{
   bool *has = target->features;
   target->adds_floats_atomically = extras->adds_floats_atomically;
   target->flushes_atomic_sums = extras->flushes_atomic_sums;
   target->exchanges_halves = extras->exchanges_halves;
   target->locks_wide_local_atomics =
      extras->lacks_wide_local_atomics || (tf_debug(TF_DEBUG_LOCKS) && target->wave_size);
   has[TF_FEATURE_INT64_BASE_ATOMICS] = extras->has_64_bit_atomics;
   has[TF_FEATURE_INT64_EXTENDED_ATOMICS] = extras->has_64_bit_atomics;
   for (unsigned i = TF_FEATURE_FP64_GLOBAL_ATOMIC_ADD; i <= TF_FEATURE_FP64_LOCAL_ATOMIC_MIN_MAX;
        i++)
      has[i] = has[TF_FEATURE_FP64] && extras->has_64_bit_atomics;
   for (unsigned i = TF_FEATURE_FP16_GLOBAL_ATOMIC_ADD;
        i <= TF_FEATURE_FP16_LOCAL_ATOMIC_LOAD_STORE; i++)
      has[i] = has[TF_FEATURE_FP16];
}

static void
init_addresses(struct tf_device *device)
{
   const struct tf_screen *screen = device->screen;
   bool *features = device->target.features;
   if (tf_device_runs_on_host(device))
      device->svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
   else if (screen->extras->create_shared_buffer)
      device->svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
   features[TF_FEATURE_UNIFIED_SHARED_MEMORY] = device->svm;
   features[TF_FEATURE_BUFFER_DEVICE_ADDRESS] = device->svm || screen->pipe->resource_get_address;
   const struct pipe_caps *caps = &screen->pipe->caps;
   features[TF_FEATURE_PCI_BUS_INFO] =
      device->type == CL_DEVICE_TYPE_GPU && (caps->pci_group || caps->pci_bus || caps->pci_device);
}

/* Some drivers give a token figure among their compute capabilities. */
static uint64_t
gpu_memory(const struct pipe_screen *pipe)
{
   return MAX2(pipe->compute_caps.max_global_size, (uint64_t)pipe->caps.video_memory << 20);
}

void
tf_device_init(struct tf_device *device, struct tf_screen *screen)
{
   const struct pipe_compute_caps *caps = &screen->pipe->compute_caps;
   tf_object_init(&device->base, TF_TYPE_DEVICE);
   device->screen = screen;
   bool on_host = tf_device_runs_on_host(device);
   device->type =
      on_host || screen->pipe->caps.accelerated == 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
   device->compute_units = on_host ? tf_topology()->cores : caps->max_compute_units;
   device->simd_width = 1u << util_logbase2(caps->subgroup_sizes);
   device->max_allocation = tf_memory_max_size(screen);
   device->memory_size = on_host ? tf_topology()->memory : gpu_memory(screen->pipe);
   device->max_allocation = MIN2(device->max_allocation, device->memory_size);
   init_target(&device->target, screen);
   for (unsigned i = 0; i < 3; i++)
      device->max_group_shape[i] =
         MIN2(caps->max_block_size[i], device->target.max_work_group_size);
   init_images(device);
   init_subgroups(&device->target, screen);
   init_clocks(device->target.features, screen);
   init_atomics(&device->target, screen->extras);
   init_addresses(device);
}
