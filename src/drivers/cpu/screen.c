#include <stdio.h>
#include <stdlib.h>

#include "drivers/common/background.h"
#include "drivers/cpu/cpu.h"
#include "drivers/cpu/public.h"
#include "util/os_misc.h"
#include "util/tf_debug.h"
#include "util/tf_topology.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

static enum tf_cpu_isa
best_isa(void)
{
#ifdef __x86_64__
   __builtin_cpu_init();
   if (__builtin_cpu_supports("x86-64-v4")) {
      bool has_bytes = __builtin_cpu_supports("avx512vbmi") &&
                       __builtin_cpu_supports("avx512vbmi2") &&
                       __builtin_cpu_supports("avx512vpopcntdq") &&
                       __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("gfni");
      return has_bytes ? TF_CPU_AVX512_VBMI : TF_CPU_AVX512;
   }
   if (__builtin_cpu_supports("x86-64-v3"))
      return TF_CPU_AVX2;
#endif
   return TF_CPU_BASELINE;
}

static const char *const isa_names[] = {"baseline", "avx2", "avx512", "avx512vbmi"};

static enum tf_cpu_isa
choose_isa(void)
{
   const char *limit = os_get_option("TREFOIL_CPU");
   for (unsigned isa = 0; limit && isa < ARRAY_SIZE(isa_names); isa++) {
      if (strcasecmp(limit, isa_names[isa]) == 0)
         return MIN2(isa, best_isa());
   }
   if (limit && *limit)
      tf_warn("TREFOIL_CPU names an unknown instruction set, \"%s\"", limit);
   return best_isa();
}

static void
name_screen(struct tf_cpu_screen *screen)
{
   union {
      unsigned words[13];
      char text[52];
   } brand = {.text = "Processor"};
#ifdef __x86_64__
   for (unsigned i = 0, *w = brand.words; i < 3; i++, w += 4)
      __get_cpuid(0x80000002 + i, &w[0], &w[1], &w[2], &w[3]);
#endif
   const char *start = brand.text + strspn(brand.text, " ");
   int length = (int)strlen(start);
   while (length && start[length - 1] == ' ')
      length--;
   snprintf(screen->name, sizeof(screen->name), "%.*s (%s)", length, start, isa_names[screen->isa]);
}

static const char *
get_name(struct pipe_screen *screen)
{
   return ((struct tf_cpu_screen *)screen)->name;
}

static void *
create_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source)
{
   return tf_driver_kernel_create(screen, &tf_cpu_loader, source);
}

static void
init_caps(struct tf_cpu_screen *screen)
{
   /* Gallium makes these constant for all but the driver. */
   struct pipe_caps *caps = (struct pipe_caps *)&screen->base.caps;
   caps->doubles = caps->int64 = caps->uma = caps->shader_clock = true;
   ((struct pipe_shader_caps *)screen->base.shader_caps)[MESA_SHADER_COMPUTE].fp16 = true;
   caps->timer_resolution = 1;
   *(struct pipe_compute_caps *)&screen->base.compute_caps = (struct pipe_compute_caps){
      .address_bits = 64,
      .grid_dimension = 3,
      .max_grid_size = {INT32_MAX, INT32_MAX, INT32_MAX},
      .max_block_size = {TF_CPU_MAX_GROUP_SIZE, TF_CPU_MAX_GROUP_SIZE, TF_CPU_MAX_GROUP_SIZE},
      .max_threads_per_block = TF_CPU_MAX_GROUP_SIZE,
      .max_local_size = TF_CPU_LOCAL_MEMORY,
      .max_compute_units = tf_topology()->cores,
      .subgroup_sizes = tf_cpu_vector_width(screen->isa),
      .max_global_size = tf_topology()->memory,
   };
}

struct tf_driver_screen
tf_cpu_open(void)
{
   static const struct tf_screen_extras extras = {
      .runs_on_host = true,
      .context_per_queue = true,
      .keeps_denormals = true,
      .has_64_bit_atomics = true,
      .adds_floats_atomically = true,
      .exchanges_halves = true,
      .lacks_native_math = true,
      .other_subgroup_sizes = 4 | 8 | 16 | 32,
      .has_linear_subgroups = true,
      .has_independent_subgroups = true,
      .moves_image_blocks = true,
      .stack_size = TF_CPU_STACK_SIZE,
      .create_kernel = create_kernel,
      .check_kernel = tf_cpu_check_kernel,
      .compile_ahead = tf_cpu_compile_ahead,
      .finish_background_work = tf_background_finish,
      .set_hints = tf_driver_set_hints,
      .take_failure = tf_driver_take_failure,
   };
   static struct tf_cpu_screen screen;
   static nir_shader_compiler_options options;
   screen.isa = choose_isa();
   options = tf_driver_nir_options;
   options.lower_ffma16 = true;
   options.has_sdot_4x8 = options.has_udot_4x8 = options.has_sudot_4x8 =
      screen.isa != TF_CPU_BASELINE;
   options.lower_ffma32 = options.lower_ffma64 = screen.isa == TF_CPU_BASELINE;
   options.lower_int64_options = nir_lower_imul_high64;
   screen.base.nir_options[MESA_SHADER_COMPUTE] = &options;
   screen.base.get_name = get_name;
   screen.base.context_create = tf_cpu_context_create;
   name_screen(&screen);
   init_caps(&screen);
   tf_cpu_screen_init_textures(&screen.base);
   return (struct tf_driver_screen){&screen.base, &extras};
}
