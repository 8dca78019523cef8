/* Compiles each kernel as for a launch, and collects what the compile server prints meanwhile under
 * a switch of TREFOIL_DEBUG. */
#include <stdlib.h>
#include <string.h>

#include "cc.h"
#include "compile_server/client.h"
#include "core/group_size.h"
#include "core/program.h"
#include "drivers/common/kernel.h"
#include "gallium_glue/views.h"
#include "util/ralloc.h"
#include "util/tf_text.h"

/* Work-items along each of one, two or three dimensions, unless a range is given. */
static const uint64_t default_sizes[] = {[1] = 1 << 20, 1 << 10, 1 << 7};

static const struct {
   const char *debug_switch, *comment;
} listings[] = {
   [CC_NIR] = {"nir", "//"}, [CC_LLVM] = {"llvm", ";"}, [CC_ASSEMBLY] = {"asm", "//"},
   [CC_PTX] = {"asm", "//"}, [CC_REPORT] = {"report"},
};

static char *text;
static size_t text_size;

void
cc_prepare_listing(const struct cc_request *request)
{
   setenv("TREFOIL_DEBUG", listings[request->emit].debug_switch, true);
   tf_server_output = cc_allocated(open_memstream(&text, &text_size));
}

static struct tf_ndrange
range_for(struct tf_ndrange range, const struct tf_device *device,
          const struct tf_signature *kernel)
{
   const uint32_t *required = kernel->required_size;
   if (required[0] && range.group_size[0] &&
       memcmp(required, range.group_size, sizeof(range.group_size)) != 0)
      cc_fail(EXIT_FAILURE, "the kernel %s requires --local=%u,%u,%u", kernel->name, required[0],
              required[1], required[2]);
   if (required[0])
      memcpy(range.group_size, required, sizeof(range.group_size));
   range.dimensions = MAX2(range.dimensions, required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1);
   for (unsigned i = 0; i < 3; i++) {
      uint64_t size = i < range.dimensions ? default_sizes[range.dimensions] : 1;
      if (!range.size[i])
         range.size[i] = size - size % CLAMP(range.group_size[i], 1, size);
   }
   if (!range.group_size[0])
      tf_choose_group_size(device, &range);
   uint64_t items = 1;
   for (unsigned i = 0; i < 3; i++) {
      items *= range.group_size[i];
      if (range.group_size[i] > device->max_group_shape[i] ||
          items > device->target.max_work_group_size)
         cc_fail(EXIT_FAILURE, "the local size of %s is too large for the device", kernel->name);
   }
   return range;
}

/* The buffers are taken to be small, aligned and distinct, as most are. */
static bool
compile_for_launch(const struct tf_device *device, const struct tf_kernel_source *source,
                   const struct tf_ndrange *range, char **log)
{
   const struct tf_kernel_ir *ir = source->ir;
   struct tf_sampler_key samplers[ir->sampler_count + 1];
   for (unsigned i = 0; i < ir->sampler_count; i++)
      samplers[i] = tf_sampler_key(
         ir->samplers[i].argument == TF_NO_ARGUMENT
            ? ir->samplers[i].mode
            : (struct tf_sampler_mode){CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST});
   struct tf_trial trial = {
      .hints = {{.from_origin = true, .small_range = true},
                true,
                !ir->follows_pointers,
                .largest_buffer = ir->follows_pointers ? UINT64_MAX : 0},
      .samplers = samplers,
   };
   for (unsigned i = 0; i < 3; i++) {
      trial.hints.facts.local_size[i] = MIN2(range->group_size[i], range->size[i]);
      trial.groups[i] = range->size[i] / trial.hints.facts.local_size[i];
   }
   const struct tf_screen *screen = device->screen;
   if (screen->extras->check_kernel)
      return screen->extras->check_kernel(screen->pipe, source, &trial, log);

   struct tf_image_slot_key slots[TF_MAX_TEXTURES] = {0};
   tf_driver_guess_slots(ir, &trial, slots);
   size_t size;
   void *nir = tf_kernel_ir_specialize(source->target, ir, &trial.hints.facts, slots, &size, log);
   ralloc_free(nir);
   return nir != NULL;
}

static void
list_kernel(struct cc_request *request, const struct tf_build *build,
            const struct tf_signature *kernel)
{
   const struct tf_device *device = build->device;
   struct tf_ndrange range = range_for(request->range, device, kernel);
   char *name = cc_allocated(ralloc_strdup(request, kernel->name)), *log = NULL;
   tf_text_make_printable(name);
   if (ftell(tf_server_output) > 0)
      fputc('\n', tf_server_output);
   if (listings[request->emit].comment)
      fprintf(tf_server_output, "%s kernel %s\n", listings[request->emit].comment, name);
   struct tf_kernel_ir *ir = tf_kernel_ir_create(&device->target, build->module, kernel, &log);
   if (!ir || !compile_for_launch(device, &(struct tf_kernel_source){&device->target, ir, kernel},
                                  &range, &log)) {
      fputs(log ? log : "", stderr);
      cc_fail(EXIT_FAILURE, "cannot compile the kernel %s", name);
   }
   ralloc_free(ir);
}

struct cc_bytes
cc_list_kernels(struct cc_request *request, cl_program program)
{
   const struct tf_build *build = tf_program_from_handle(program)->builds;
   /* The build itself tries some kernels. */
   fseek(tf_server_output, 0, SEEK_SET);
   unsigned count = 0;
   for (unsigned i = 0; i < build->module->kernel_count; i++) {
      const struct tf_signature *kernel = &build->module->kernels[i];
      if (!request->kernel || strcmp(request->kernel, kernel->name) == 0) {
         list_kernel(request, build, kernel);
         count++;
      }
   }
   if (!count)
      cc_fail(EXIT_FAILURE, "the program has no kernel%s%s", request->kernel ? " " : "",
              request->kernel ? request->kernel : "");
   cc_allocated(fflush(tf_server_output) == 0 && !ferror(tf_server_output) ? text : NULL);
   return (struct cc_bytes){text, text_size};
}
