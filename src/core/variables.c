#include "core/variables.h"

#include <stdlib.h>

#include "core/launch.h"
#include "core/process.h"
#include "core/queue.h"
#include "util/tf_debug.h"

static cl_int
write_initial_bytes(const struct tf_variables *variables, struct tf_pipe *pipe,
                    const struct tf_program_data *data)
{
   uint8_t *bytes = malloc(data->initial_size);
   if (!bytes)
      return tf_out_of_memory();
   memcpy(bytes, data->initial_bytes, data->initial_size);
   for (unsigned i = 0; i < data->pointer_count; i++) {
      uint64_t pointer;
      memcpy(&pointer, bytes + data->pointers[i], sizeof(pointer));
      pointer += variables->address;
      memcpy(bytes + data->pointers[i], &pointer, sizeof(pointer));
   }
   cl_int err = tf_pipe_copy(pipe, &(struct tf_place){variables->memory, variables->offset},
                             &(struct tf_place){{bytes}}, (size_t[]){data->initial_size, 1, 1});
   free(bytes);
   return err;
}

static cl_int
allocate(struct tf_variables *variables, struct tf_screen *screen,
         const struct tf_program_data *data)
{
   struct tf_pipe *pipe = tf_pipe_shared(screen);
   if (!pipe)
      return tf_error(CL_OUT_OF_RESOURCES, "the driver cannot make a context");
   size_t size = align(data->size, 16) + TF_PROGRAM_DATA_MAX_ALIGNMENT;
   if (tf_memory_init_shared(&variables->memory, screen, size, TF_SHARING_FIXED) != CL_SUCCESS)
      return tf_error(CL_OUT_OF_RESOURCES, "no room for the program's variables");
   uint64_t start = tf_memory_address(variables->memory);
   variables->address = align64(start, TF_PROGRAM_DATA_MAX_ALIGNMENT);
   variables->offset = variables->address - start;

   cl_int err = tf_pipe_fill(pipe, &(struct tf_place){variables->memory}, &(uint32_t){0},
                             sizeof(uint32_t), (size_t[]){size, 1, 1});
   if (err == CL_SUCCESS && data->initial_size)
      err = write_initial_bytes(variables, pipe, data);
   if (err == CL_SUCCESS)
      err = tf_pipe_publish(pipe);
   if (err == CL_SUCCESS)
      variables->size = size;
   else
      tf_memory_finish(&variables->memory, size);
   return err;
}

static cl_int
run_entry_point(struct tf_program *program, struct tf_build *build, struct tf_queue *queue,
                const char *name)
{
   const struct tf_signature signature = {name, .attributes = ""};
   const struct tf_module *modules[program->context->device_count];
   for (unsigned i = 0; i < program->context->device_count; i++)
      modules[i] = i == queue->device_index ? build->module : NULL;
   struct tf_function *function = tf_function_create(program->context, modules, &signature);
   if (!function)
      return tf_out_of_memory();
   function->codes[queue->device_index].variables = &build->variables;

   struct tf_kernel *kernel = NULL;
   cl_int err = tf_kernel_create_for(program, function, &kernel);
   if (err == CL_SUCCESS) {
      const struct tf_enqueue request = {queue, CL_COMMAND_NDRANGE_KERNEL, .blocks = true};
      struct tf_ndrange range = {1, .size = {1, 1, 1}, .group_size = {1, 1, 1}};
      err = tf_enqueue_launch(&request, kernel, &range);
      tf_kernel_release(kernel);
   }
   tf_function_destroy(function);
   return err;
}

static cl_int
run_all(struct tf_program *program, struct tf_build *build, const struct tf_name_list *list)
{
   if (!list->count)
      return CL_SUCCESS;
   struct tf_queue *queue;
   TF_TRY(tf_queue_create(program->context, build->device, 0, NULL, 0, &queue));
   cl_int err = CL_SUCCESS;
   for (unsigned i = 0; err == CL_SUCCESS && i < list->count; i++)
      err = run_entry_point(program, build, queue, list->names[i]);
   tf_queue_release(queue);
   return err == CL_SUCCESS ? err
                            : tf_error(CL_OUT_OF_RESOURCES, "a constructor or destructor failed");
}

cl_int
tf_variables_prepare(struct tf_program *program, const struct tf_code *code)
{
   struct tf_variables *variables = code->variables;
   if (!variables)
      return CL_SUCCESS;
   const struct tf_program_data *data = &code->module->data;
   simple_mtx_lock(&variables->lock);
   cl_int err = variables->size ? CL_SUCCESS : allocate(variables, code->device->screen, data);
   if (err == CL_SUCCESS && !variables->is_constructed)
      err =
         run_all(program, container_of(variables, struct tf_build, variables), &data->constructors);
   variables->is_constructed = err == CL_SUCCESS;
   simple_mtx_unlock(&variables->lock);
   return err;
}

bool
tf_variables_need_destructing(const struct tf_program *program)
{
   /* Exit handlers may already have taken a driver's compiler apart. */
   for (unsigned i = 0; !tf_process.is_exiting && i < program->build_count; i++) {
      const struct tf_build *build = &program->builds[i];
      if (build->variables.is_constructed && build->module->data.destructors.count)
         return true;
   }
   return false;
}

void
tf_variables_destruct(struct tf_program *program, const bool *is_chosen)
{
   for (unsigned i = 0; i < program->build_count; i++) {
      struct tf_build *build = &program->builds[i];
      if (is_chosen && !is_chosen[i])
         continue;
      simple_mtx_lock(&build->variables.lock);
      if (build->variables.is_constructed)
         run_all(program, build, &build->module->data.destructors);
      build->variables.is_constructed = false;
      simple_mtx_unlock(&build->variables.lock);
   }
}

void
tf_variables_finish(struct tf_variables *variables)
{
   if (variables->size)
      tf_memory_finish(&variables->memory, variables->size);
   *variables = (struct tf_variables){SIMPLE_MTX_INITIALIZER};
}
