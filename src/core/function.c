#include "core/function.h"

#include <stdlib.h>

#include "core/process.h"
#include "gallium_glue/launch.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"
#include "util/tf_trace.h"

struct tf_function *
tf_function_create(struct tf_context *context, const struct tf_module *const *modules,
                   const struct tf_signature *signature)
{
   struct tf_function *function =
      calloc(1, sizeof(*function) + context->device_count * sizeof(*function->codes));
   if (!function)
      return NULL;
   function->context = context;
   function->signature = signature;
   for (unsigned i = 0; i < context->device_count; i++) {
      function->codes[i].device = context->devices[i];
      function->codes[i].module = modules[i];
      simple_mtx_init(&function->codes[i].lock, mtx_plain);
   }
   return function;
}

void
tf_function_destroy(struct tf_function *function)
{
   for (unsigned i = 0; i < function->context->device_count; i++) {
      struct tf_code *code = &function->codes[i];
      for (struct tf_variant *variant = code->variants, *older; variant; variant = older) {
         older = variant->older;
         tf_pipe_delete_shader(code->device->screen->shared, variant->shader);
         free(variant);
      }
      if (code->ir)
         tf_memory_finish(&code->constant_data, code->ir->constant_data_size);
      ralloc_free(code->ir);
   }
   free(function);
}

static cl_int
upload_constant_data(struct tf_code *code, const struct tf_kernel_ir *ir)
{
   struct tf_pipe *pipe = tf_pipe_shared(code->device->screen);
   if (!pipe)
      return tf_error(CL_OUT_OF_RESOURCES, "the driver cannot make a context");
   if (!ir->constant_data_size)
      return CL_SUCCESS;
   TF_TRY(tf_memory_init_buffer(&code->constant_data, pipe->screen, ir->constant_data_size));
   struct tf_memory source = {(uint8_t *)ir->constant_data};
   cl_int err = tf_pipe_copy_bytes(pipe, code->constant_data, source, 0, ir->constant_data_size);
   if (err == CL_SUCCESS)
      err = tf_pipe_publish(pipe);
   if (err != CL_SUCCESS)
      tf_memory_finish(&code->constant_data, ir->constant_data_size);
   return err;
}

/* Called without the lock, since the application's callback hears of it. */
static cl_int
report(const struct tf_function *function, cl_int err, char *log)
{
   if (err != CL_SUCCESS && log)
      tf_context_report(function->context, log);
   free(log);
   return err;
}

static cl_int
compiler_error(const struct tf_function *function, const char *log)
{
   return log ? tf_error(CL_OUT_OF_RESOURCES, "cannot compile %s", function->signature->name)
              : tf_out_of_memory();
}

/* Past the limit, the inputs may not fit a driver's block, and copying them in takes it minutes to
 * compile. */
static cl_int
check_value_sizes(const struct tf_signature *signature, const struct tf_target *target)
{
   uint64_t size = 0;
   for (unsigned i = 0; i < signature->argument_count; i++)
      size += signature->arguments[i].kind == TF_ARGUMENT_VALUE ? signature->arguments[i].size : 0;
   return size <= target->max_parameter_size
             ? CL_SUCCESS
             : tf_error(CL_OUT_OF_RESOURCES, "%s takes more than %u bytes by value",
                        signature->name, target->max_parameter_size);
}

static cl_int
lower(const struct tf_function *function, struct tf_code *code, char **log)
{
   TF_TRY(check_value_sizes(function->signature, &code->device->target));
   struct tf_kernel_ir *ir =
      tf_kernel_ir_create(&code->device->target, code->module, function->signature, log);
   if (!ir)
      return compiler_error(function, *log);
   cl_int err = upload_constant_data(code, ir);
   if (err == CL_SUCCESS)
      code->ir = ir;
   else
      ralloc_free(ir);
   return err;
}

cl_int
tf_function_lower(struct tf_function *function, struct tf_code *code)
{
   if (code->ir)
      return CL_SUCCESS;
   if (!code->module)
      return tf_error(CL_INVALID_PROGRAM_EXECUTABLE, "not built for %s",
                      code->device->target.device);
   char *log = NULL;
   tf_process.busy_callers++;
   simple_mtx_lock(&code->lock);
   cl_int err = code->ir ? CL_SUCCESS : lower(function, code, &log);
   simple_mtx_unlock(&code->lock);
   tf_process.busy_callers--;
   return report(function, err, log);
}

/* If none fits, *rivals counts those that differ only in their facts. */
static struct tf_variant *
find_variant(struct tf_code *code, const struct tf_launch_facts *facts,
             const struct tf_image_slot_key *key, unsigned *rivals)
{
   struct tf_variant *general = NULL;
   size_t key_size = code->ir->linear_slot_count * sizeof(*key);
   *rivals = 0;
   for (struct tf_variant *variant = code->variants; variant; variant = variant->older) {
      if (key_size && memcmp(variant->key, key, key_size) != 0)
         continue;
      if (!variant->facts.local_size[0])
         general = variant;
      else if (memcmp(&variant->facts, facts, sizeof(*facts)) == 0)
         return variant;
      ++*rivals;
   }
   return general;
}

static cl_int
create_shader(const struct tf_function *function, struct tf_code *code, struct tf_variant *variant,
              char **log)
{
   struct tf_screen *screen = code->device->screen;
   struct pipe_compute_state_object_info info;
   if (screen->extras->create_kernel) {
      const struct tf_kernel_source source = {&code->device->target, code->ir, function->signature};
      variant->shader = tf_pipe_create_kernel(screen->shared, &source, &info);
   } else {
      size_t size;
      int64_t start = tf_trace_now();
      void *nir = tf_kernel_ir_specialize(&code->device->target, code->ir, &variant->facts,
                                          variant->key, &size, log);
      if (!nir)
         return compiler_error(function, *log);
      variant->shader = tf_pipe_load_shader(screen->shared, nir, size, &info);
      ralloc_free(nir);
      tf_trace_build(start, "specialise NIR", function->signature->name);
   }
   if (!variant->shader)
      return tf_error(CL_OUT_OF_RESOURCES, "the driver refuses %s", function->signature->name);
   variant->max_group_size = info.max_threads;
   return CL_SUCCESS;
}

/* The facts may be NULL. */
static cl_int
add_variant(const struct tf_function *function, struct tf_code *code,
            const struct tf_launch_facts *facts, const struct tf_image_slot_key *key, char **log)
{
   size_t key_size = code->ir->linear_slot_count * sizeof(*key);
   struct tf_variant *variant = calloc(1, sizeof(*variant) + key_size);
   if (!variant)
      return tf_out_of_memory();
   variant->older = code->variants;
   if (facts)
      variant->facts = *facts;
   memcpy(variant->key, key, key_size);
   cl_int err = create_shader(function, code, variant, log);
   if (err == CL_SUCCESS)
      code->variants = variant;
   else
      free(variant);
   return err;
}

cl_int
tf_function_variant(struct tf_function *function, struct tf_code *code,
                    const struct tf_launch_facts *facts, const struct tf_image_slot_key *key,
                    struct tf_variant **variant)
{
   unsigned rivals;
   *variant = find_variant(code, facts, key, &rivals);
   if (*variant)
      return CL_SUCCESS;
   char *log = NULL;
   cl_int err = CL_SUCCESS;
   tf_process.busy_callers++;
   simple_mtx_lock(&code->lock);
   *variant = find_variant(code, facts, key, &rivals);
   if (!*variant) {
      bool is_sized =
         !code->device->screen->extras->create_kernel && rivals < TF_MAX_SIZED_VARIANTS;
      err = add_variant(function, code, is_sized ? facts : NULL, key, &log);
      *variant = code->variants;
   }
   simple_mtx_unlock(&code->lock);
   tf_process.busy_callers--;
   return report(function, err, log);
}
