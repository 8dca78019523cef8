#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"
#include "drivers/nvidia/public.h"
#include "util/tf_debug.h"

/* Volta. */
#define MIN_CAPABILITY 70
/* What the context and the kernels' stacks leave to one buffer. */
#define RESERVED_MEMORY ((uint64_t)1 << 30)

static unsigned
attribute(int device, enum cu_attribute name)
{
   int value = 0;
   tf_cuda.DeviceGetAttribute(&value, name, device);
   return value;
}

static unsigned
capability_of(int device)
{
   return attribute(device, CU_CAPABILITY_MAJOR) * 10 + attribute(device, CU_CAPABILITY_MINOR);
}

static bool
is_usable(int device)
{
   return capability_of(device) >= MIN_CAPABILITY && attribute(device, CU_HAS_POOLS) &&
          attribute(device, CU_HAS_64_BIT_STREAM_VALUES) &&
          attribute(device, CU_COMPUTE_MODE) != CU_COMPUTE_PROHIBITED;
}

static const char *
get_name(struct pipe_screen *screen)
{
   return tf_nv_screen(screen)->name;
}

static void
get_uuid(struct pipe_screen *screen, char *uuid)
{
   tf_cuda.DeviceGetUuid(uuid, tf_nv_screen(screen)->device);
}

static unsigned
get_nvidia_attribute(struct pipe_screen *screen, unsigned index)
{
   static const enum cu_attribute names[TF_NVIDIA_ATTRIBUTE_COUNT] = {
      CU_CAPABILITY_MAJOR, CU_CAPABILITY_MINOR, CU_REGISTERS_PER_BLOCK, CU_WARP_SIZE,
      CU_OVERLAPS_COPIES,  CU_HAS_WATCHDOG,     CU_IS_INTEGRATED,       CU_COPY_ENGINES,
      CU_PCI_BUS,          CU_PCI_DEVICE,       CU_PCI_DOMAIN,
   };
   /* A slot has three bits for the function. */
   return attribute(tf_nv_screen(screen)->device, names[index])
          << (names[index] == CU_PCI_DEVICE ? 3 : 0);
}

static const char *
describe_loss(struct pipe_screen *base)
{
   struct tf_nv_screen *screen = tf_nv_screen(base);
   /* A call may have met the fault before any thread waited for the kernel. */
   cu_result loss = screen->context ? tf_nv_stream_check(screen->own_stream) : CU_SUCCESS;
   return loss == CU_SUCCESS ? NULL : tf_cuda_describe(loss);
}

static void *
create_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source)
{
   return tf_driver_kernel_create(screen, &tf_nv_loader, source);
}

/* Gallium makes the capabilities constant for all but the driver. */
static void
init_caps(struct pipe_screen *screen, int device)
{
   struct pipe_caps *caps = (struct pipe_caps *)&screen->caps;
   caps->accelerated = 1;
   caps->doubles = caps->int64 = caps->query_timestamp = caps->shader_clock = true;
   caps->timer_resolution = 1000;
   caps->pci_group = attribute(device, CU_PCI_DOMAIN);
   caps->pci_bus = attribute(device, CU_PCI_BUS);
   caps->pci_device = attribute(device, CU_PCI_DEVICE);
   caps->image_load_formatted = caps->image_store_formatted = true;
   /* Of layered surfaces and of volumes, on every GPU that we take. */
   caps->max_texture_2d_size = 32768;
   caps->max_texture_3d_levels = 15;
   caps->max_texture_array_layers = 2048;
   caps->max_texel_buffer_elements = INT32_MAX;
   caps->linear_image_pitch_alignment = caps->linear_image_base_address_alignment = 1;

   struct pipe_shader_caps *shader =
      (struct pipe_shader_caps *)&screen->shader_caps[MESA_SHADER_COMPUTE];
   shader->fp16 = true;
   shader->max_sampler_views = TF_MAX_TEXTURES;
   shader->max_shader_images = TF_MAX_IMAGES;
   shader->max_texture_samplers = PIPE_MAX_SAMPLERS;

   size_t memory = 0;
   tf_cuda.DeviceTotalMem(&memory, device);
   struct pipe_compute_caps *compute = (struct pipe_compute_caps *)&screen->compute_caps;
   *compute = (struct pipe_compute_caps){
      .address_bits = 64,
      .grid_dimension = 3,
      .max_threads_per_block = attribute(device, CU_MAX_THREADS),
      .max_local_size = attribute(device, CU_MAX_SHARED_MEMORY),
      .max_clock_frequency = attribute(device, CU_CLOCK_KHZ) / 1000,
      .max_compute_units = attribute(device, CU_MULTIPROCESSORS),
      .subgroup_sizes = attribute(device, CU_WARP_SIZE),
      .max_global_size = memory,
      .max_mem_alloc_size = (memory - MIN2(RESERVED_MEMORY, memory / 2)) & -(uint64_t)4096,
   };
   for (unsigned i = 0; i < 3; i++) {
      compute->max_grid_size[i] = attribute(device, CU_MAX_GRID_X + i);
      compute->max_block_size[i] = attribute(device, CU_MAX_BLOCK_X + i);
   }
}

static struct pipe_screen *
create_screen(int device)
{
   struct tf_nv_screen *screen = calloc(1, sizeof(*screen));
   if (!screen)
      return NULL;
   screen->device = device;
   screen->capability = capability_of(device);
   screen->max_pitch = attribute(device, CU_MAX_PITCH);
   tf_cuda.DeviceGetName(screen->name, sizeof(screen->name), device);
   simple_mtx_init(&screen->lock, mtx_plain);
   list_inithead(&screen->arenas);

   struct pipe_screen *base = &screen->base;
   base->nir_options[MESA_SHADER_COMPUTE] = &tf_driver_nir_options;
   base->get_name = get_name;
   base->get_device_uuid = get_uuid;
   base->get_timestamp = tf_nv_get_timestamp;
   base->context_create = tf_nv_context_create;
   tf_nv_init_fences(base);
   tf_nv_init_resources(base);
   init_caps(base, device);
   return base;
}

struct tf_driver_screen
tf_nvidia_open(unsigned index)
{
   static const struct tf_screen_extras extras = {
      .context_per_queue = true,
      .keeps_denormals = true,
      .has_64_bit_atomics = true,
      .adds_floats_atomically = true,
      .flushes_atomic_sums = true,
      .exchanges_halves = true,
      .has_accurate_exp2 = true,
      .has_linear_subgroups = true,
      .other_subgroup_sizes = 8 | 16,
      .has_independent_subgroups = true,
      .moves_image_blocks = true,
      /* NVIDIA's assembler runs on the thread that launches. */
      .has_small_private_memory = true,
      .stack_size = 4 << 20,
      .finish_background_work = tf_nv_finish_background_calls,
      .warm_up = tf_nv_warm_up,
      .create_kernel = create_kernel,
      .set_hints = tf_driver_set_hints,
      .take_failure = tf_driver_take_failure,
      .create_buffer = tf_nv_buffer_create,
      .copy = tf_nv_copy,
      .fill = tf_nv_fill,
      .publish = tf_nv_publish,
      .pin_copy = tf_nv_pin_copy,
      .create_shared_buffer = tf_nv_shared_buffer_create,
      .create_recording = tf_nv_recording_create,
      .replay = tf_nv_replay,
      .destroy_recording = tf_nv_recording_destroy,
      .compile_ahead = tf_nv_compile_ahead,
      .check_kernel = tf_nv_check_kernel,
      .get_nvidia_attribute = get_nvidia_attribute,
      .describe_loss = describe_loss,
   };
   static unsigned count;
   if (index == 0)
      count = tf_cuda_open();
   for (unsigned device = 0; device < count; device++) {
      if (is_usable((int)device) && index-- == 0)
         return (struct tf_driver_screen){create_screen((int)device), &extras};
   }
   return (struct tf_driver_screen){0};
}
