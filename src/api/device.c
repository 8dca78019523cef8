#include "api/device.h"

#include "api/device_language.h"
#include "api/feature_lists.h"
#include "core/platform.h"
#include "util/bitscan.h"
#include "util/os_time.h"
#include "util/tf_host_memory.h"
#include "util/tf_install.h"
#include "util/tf_topology.h"

static cl_int
identity(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   struct pipe_screen *screen = device->screen->pipe;
   /* Applications take a GPU vendor's name or number as leave to use that vendor's own dialect. */
   bool is_nvidia = device->target.features[TF_FEATURE_NVIDIA_DIALECT];
   unsigned attribute = name - CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV;
   if (is_nvidia && attribute < TF_NVIDIA_ATTRIBUTE_COUNT)
      return tf_info_value(out, cl_uint,
                           device->screen->extras->get_nvidia_attribute(screen, attribute));
   switch (name) {
   case CL_DEVICE_TYPE:
      return tf_info_value(out, cl_device_type, device->type);
   case CL_DEVICE_NAME:
      return tf_info_string(out, device->target.device);
   case CL_DEVICE_VENDOR:
      return tf_info_string(out, is_nvidia ? "NVIDIA Corporation" : "Trefoil");
   case CL_DEVICE_VENDOR_ID:
      return tf_info_value(out, cl_uint, is_nvidia ? TF_NVIDIA_VENDOR_ID : 0);
   case CL_DEVICE_PLATFORM:
      return tf_info_value(out, cl_platform_id, tf_platform_handle(&tf_platform));
   case CL_DEVICE_PROFILE:
      return tf_info_string(out, "FULL_PROFILE");
   case CL_DRIVER_VERSION:
      return tf_info_string(out, tf_build_id);
   case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
      return tf_info_string(out, "v0000-01-01-00");
   case CL_DEVICE_EXTENSIONS:
      return tf_info_extension_string(out, device->target.features);
   case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return tf_info_extensions(out, device->target.features);
   case CL_DEVICE_AVAILABLE:
   case CL_DEVICE_ENDIAN_LITTLE:
   case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
      return tf_info_value(out, cl_bool, CL_TRUE);
   case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return tf_info_value(out, cl_uint,
                           device->type == CL_DEVICE_TYPE_CPU
                              ? tf_topology_clock()
                              : screen->compute_caps.max_clock_frequency);
   default:
      return NOT_MINE;
   }
}

static cl_int
language(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   const cl_device_fp_config full_ieee = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                                         CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;
   const struct tf_target *target = &device->target;
   switch (name) {
   case CL_DEVICE_COMPILER_AVAILABLE:
   case CL_DEVICE_LINKER_AVAILABLE:
      return tf_info_value(out, cl_bool, CL_TRUE);
   case CL_DEVICE_SINGLE_FP_CONFIG:
      return tf_info_value(out, cl_device_fp_config, target->single_fp_config);
   case CL_DEVICE_DOUBLE_FP_CONFIG:
      return tf_info_value(out, cl_device_fp_config,
                           target->features[TF_FEATURE_FP64] ? full_ieee : 0);
   case CL_DEVICE_MAX_PARAMETER_SIZE:
      return tf_info_value(out, size_t, target->max_parameter_size);
   case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return tf_info_value(out, size_t, target->printf_buffer_size);
   /* Work-items are the lanes, so wider types in the source gain nothing. */
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
      return tf_info_value(out, cl_uint, 1);
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
      return tf_info_value(out, cl_uint, target->features[TF_FEATURE_FP64]);
   default:
      return NOT_MINE;
   }
}

/* Halves, bytes and clocks. */
static cl_int
small_numbers(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   const struct tf_target *target = &device->target;
   const bool *has = target->features;
   cl_bool has_dot = target->nir_options.has_sdot_4x8;
   switch (name) {
   case CL_DEVICE_HALF_FP_CONFIG:
      return tf_info_value(out, cl_device_fp_config,
                           has[TF_FEATURE_FP16]
                              ? target->single_fp_config & ~CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                              : 0);
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
      return tf_info_value(out, cl_uint, has[TF_FEATURE_FP16]);
   case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return tf_info_value(out, cl_device_integer_dot_product_capabilities_khr,
                           CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
   case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
   case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: {
      const cl_device_integer_dot_product_acceleration_properties_khr all = {
         has_dot, has_dot, has_dot, has_dot, has_dot, has_dot};
      return tf_info_write(out, &all, sizeof(all));
   }
   case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
      return tf_info_value(
         out, cl_device_kernel_clock_capabilities_khr,
         has[TF_FEATURE_DEVICE_CLOCK] * CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR |
            has[TF_FEATURE_WORK_GROUP_CLOCK] * CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
            has[TF_FEATURE_SUB_GROUP_CLOCK] * CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR);
   default:
      return NOT_MINE;
   }
}

static cl_int
execution(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   switch (name) {
   case CL_DEVICE_MAX_COMPUTE_UNITS:
      return tf_info_value(out, cl_uint, device->compute_units);
   case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
      return tf_info_value(out, cl_uint, 3);
   case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return tf_info_write(out, device->max_group_shape, sizeof(device->max_group_shape));
   case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return tf_info_value(out, size_t, device->target.max_work_group_size);
   case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return tf_info_value(out, size_t, device->simd_width);
   case CL_DEVICE_EXECUTION_CAPABILITIES:
      return tf_info_value(out, cl_device_exec_capabilities, CL_EXEC_KERNEL);
   case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return tf_info_value(out, size_t, MAX2(device->screen->pipe->caps.timer_resolution, 1));
   default:
      return NOT_MINE;
   }
}

static cl_int
subgroups(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   const struct tf_target *target = &device->target;
   size_t sizes[32], count = 0;
   u_foreach_bit(bit, target->subgroup_sizes)
      sizes[count++] = (size_t)1 << bit;
   switch (name) {
   case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return tf_info_value(out, cl_uint,
                           count ? DIV_ROUND_UP(target->max_work_group_size, sizes[0]) : 0);
   case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      return count ? tf_info_write(out, sizes, count * sizeof(*sizes)) : NOT_MINE;
   case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
      return tf_info_value(out, cl_bool, target->features[TF_FEATURE_INDEPENDENT_SUBGROUPS]);
   case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return tf_info_value(out, cl_bool, target->features[TF_FEATURE_WORK_GROUP_COLLECTIVES]);
   case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
      return tf_info_value(out, cl_bool, CL_TRUE);
   default:
      return NOT_MINE;
   }
}

static cl_int
memory(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   bool is_cpu = device->type == CL_DEVICE_TYPE_CPU;
   switch (name) {
   case CL_DEVICE_ADDRESS_BITS:
      return tf_info_value(out, cl_uint, 64);
   case CL_DEVICE_GLOBAL_MEM_SIZE:
      return tf_info_value(out, cl_ulong, device->memory_size);
   case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return tf_info_value(out, cl_ulong, device->max_allocation);
   case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
      return tf_info_value(out, cl_ulong, MIN2(device->max_allocation, 64 << 20));
   case CL_DEVICE_MAX_CONSTANT_ARGS:
      return tf_info_value(out, cl_uint, 64);
   case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return tf_info_value(out, cl_uint, TF_HOST_ALIGNMENT * 8);
   case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
      return tf_info_value(out, cl_uint, TF_HOST_ALIGNMENT);
   case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
      return tf_info_value(out, cl_device_mem_cache_type, is_cpu ? CL_READ_WRITE_CACHE : CL_NONE);
   case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return tf_info_value(out, cl_ulong, is_cpu ? tf_topology()->cache_size : 0);
   case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
      return tf_info_value(out, cl_uint, is_cpu ? tf_topology()->cache_line_size : 0);
   case CL_DEVICE_LOCAL_MEM_TYPE:
      return tf_info_value(out, cl_device_local_mem_type, is_cpu ? CL_GLOBAL : CL_LOCAL);
   case CL_DEVICE_LOCAL_MEM_SIZE:
      return tf_info_value(out, cl_ulong, device->target.local_memory_size);
   case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return tf_info_value(out, cl_bool, tf_device_runs_on_host(device));
   case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
      return tf_info_value(out, cl_bool, CL_FALSE);
   default:
      return NOT_MINE;
   }
}

static cl_int
images(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   const struct tf_target *target = &device->target;
   bool has_images = target->features[TF_FEATURE_IMAGES];
   switch (name) {
   case CL_DEVICE_IMAGE_SUPPORT:
      return tf_info_value(out, cl_bool, has_images);
   case CL_DEVICE_MAX_READ_IMAGE_ARGS:
      return tf_info_value(out, cl_uint, has_images ? TF_MAX_TEXTURES : 0);
   case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
   case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
      return tf_info_value(out, cl_uint, has_images ? TF_MAX_IMAGES : 0);
   case CL_DEVICE_MAX_SAMPLERS:
      return tf_info_value(out, cl_uint, target->max_samplers);
   case CL_DEVICE_IMAGE2D_MAX_WIDTH:
   case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
      return tf_info_value(out, size_t, device->max_image_2d);
   case CL_DEVICE_IMAGE3D_MAX_WIDTH:
   case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE3D_MAX_DEPTH:
      return tf_info_value(out, size_t, device->max_image_3d);
   case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
      return tf_info_value(out, size_t, device->max_image_layers);
   case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return tf_info_value(out, size_t, device->max_image_buffer);
   case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
      return tf_info_value(out, cl_uint, device->image_pitch_alignment);
   case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
      return tf_info_value(out, cl_uint, device->image_base_alignment);
   default:
      return NOT_MINE;
   }
}

/* The answers that the specification prescribes for optional features that we lack. */
static cl_int
absences(const struct tf_info *out, const struct tf_device *device, cl_device_info name)
{
   switch (name) {
   case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
   case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
   case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
   case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
   case CL_DEVICE_MAX_PIPE_ARGS:
   case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
   case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
   case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
   case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
   case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
      return tf_info_value(out, cl_uint, 0);
   case CL_DEVICE_PIPE_SUPPORT:
      return tf_info_value(out, cl_bool, CL_FALSE);
   case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
   case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return tf_info_value(out, cl_bitfield, 0);
   case CL_DEVICE_BUILT_IN_KERNELS:
      return tf_info_string(out, "");
   case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
      return tf_info_write(out, NULL, 0);
   default:
      return NOT_MINE;
   }
}

CL_API_ENTRY cl_int CL_API_CALL
clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void *value,
                size_t *size)
{
   static __typeof__(identity) *const groups[] = {
      identity,        tf_info_version, tf_info_location, tf_info_partition,
      tf_info_runtime, language,        small_numbers,    execution,
      subgroups,       memory,          images,           absences,
   };
   TF_UNWRAP(device, device, handle, CL_INVALID_DEVICE);
   for (unsigned i = 0; i < ARRAY_SIZE(groups); i++) {
      cl_int result = groups[i](&(struct tf_info){capacity, value, size}, device, name);
      if (result != NOT_MINE)
         return result;
   }
   return tf_info_language(&(struct tf_info){capacity, value, size}, device, name);
}

CL_API_ENTRY cl_int CL_API_CALL
clGetHostTimer(cl_device_id handle, cl_ulong *host_time)
{
   TF_UNWRAP(device, device, handle, CL_INVALID_DEVICE);
   if (!host_time)
      return tf_error(CL_INVALID_VALUE, "no room for the time");
   *host_time = os_time_get_nano();
   return CL_SUCCESS;
}

/* Profiling times are given on the host's clock, so that is the device's timer too. */
CL_API_ENTRY cl_int CL_API_CALL
clGetDeviceAndHostTimer(cl_device_id handle, cl_ulong *device_time, cl_ulong *host_time)
{
   TF_TRY(clGetHostTimer(handle, device_time ? host_time : NULL));
   *device_time = *host_time;
   return CL_SUCCESS;
}
