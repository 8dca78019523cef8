#include "core/kernel.h"

#include <stdlib.h>

#include "gallium_glue/views.h"
#include "util/tf_debug.h"

static struct tf_kernel *
allocate(struct tf_function *function)
{
   const struct tf_signature *signature = function->signature;
   size_t head =
      sizeof(struct tf_kernel) + signature->argument_count * sizeof(struct tf_kernel_argument);
   size_t size = head;
   for (unsigned i = 0; i < signature->argument_count; i++)
      size += signature->arguments[i].kind == TF_ARGUMENT_VALUE ? signature->arguments[i].size : 0;
   struct tf_kernel *kernel = calloc(1, size);
   if (!kernel)
      return NULL;
   tf_object_init(&kernel->base, TF_TYPE_KERNEL);
   kernel->function = function;
   kernel->unset_count = signature->argument_count;
   kernel->values = (uint8_t *)kernel + head;
   kernel->size = size;
   for (unsigned i = 0, offset = 0; i < signature->argument_count; i++) {
      if (signature->arguments[i].kind == TF_ARGUMENT_VALUE) {
         kernel->arguments[i].value_offset = offset;
         offset += signature->arguments[i].size;
      }
   }
   return kernel;
}

cl_int
tf_kernel_create_for(struct tf_program *program, struct tf_function *function,
                     struct tf_kernel **created)
{
   TF_TRY(tf_program_attach(program));
   *created = allocate(function);
   if (!*created) {
      tf_program_detach(program);
      return tf_out_of_memory();
   }
   (*created)->program = program;
   return CL_SUCCESS;
}

cl_int
tf_kernel_create(struct tf_program *program, const char *name, struct tf_kernel **created)
{
   TF_TRY(tf_program_attach(program));
   struct tf_function *function;
   cl_int err = tf_program_find_function(program, name, &function);
   for (unsigned i = 0; err == CL_SUCCESS && i < program->context->device_count; i++)
      err = tf_variables_prepare(program, &function->codes[i]);
   if (err == CL_SUCCESS)
      err = tf_kernel_create_for(program, function, created);
   tf_program_detach(program);
   return err;
}

cl_int
tf_kernel_clone(const struct tf_kernel *original, struct tf_kernel **created)
{
   TF_TRY(tf_kernel_create(original->program, original->function->signature->name, created));
   (*created)->unset_count = original->unset_count;
   (*created)->has_had_svm = original->has_had_svm;
   memcpy((*created)->arguments, original->arguments, original->size - sizeof(*original));
   if (!original->reach)
      return CL_SUCCESS;
   struct tf_reach *reach = tf_kernel_reach(*created);
   cl_int err = reach ? tf_reach_copy(reach, original->reach) : tf_out_of_memory();
   if (err != CL_SUCCESS)
      tf_kernel_destroy(*created);
   return err;
}

struct tf_reach *
tf_kernel_reach(struct tf_kernel *kernel)
{
   if (!kernel->reach)
      kernel->reach = calloc(1, sizeof(*kernel->reach));
   return kernel->reach;
}

void
tf_kernel_destroy(struct tf_kernel *kernel)
{
   tf_program_detach(kernel->program);
   if (kernel->reach)
      tf_reach_finish(kernel->reach);
   free(kernel->reach);
   free(kernel);
}

uint64_t
tf_kernel_place_local(const struct tf_kernel *kernel, unsigned index, uint64_t *used)
{
   /* Kernels cast these pointers to wider vectors, so a larger block gets a wider alignment. */
   uint64_t size = MIN2(kernel->arguments[index].local_size, UINT32_MAX);
   uint64_t alignment =
      MAX3(kernel->function->signature->arguments[index].alignment, MIN2(size & -size, 16), 1);
   uint64_t offset = align64(*used, alignment);
   *used = offset + size;
   return offset;
}

uint64_t
tf_kernel_local_size(const struct tf_kernel *kernel, const struct tf_kernel_ir *ir)
{
   const struct tf_signature *signature = kernel->function->signature;
   uint64_t used = ir->local_size;
   for (unsigned i = 0; i < signature->argument_count; i++) {
      if (signature->arguments[i].kind == TF_ARGUMENT_LOCAL && kernel->arguments[i].is_set)
         tf_kernel_place_local(kernel, i, &used);
   }
   return used;
}

cl_int
tf_kernel_variant(const struct tf_kernel *kernel, struct tf_code *code,
                  const struct tf_launch_facts *facts, struct tf_variant **variant)
{
   const struct tf_kernel_ir *ir = code->ir;
   if (ir->sampler_count > code->device->target.max_samplers)
      return tf_error(CL_OUT_OF_RESOURCES, "%u samplers", ir->sampler_count);
   struct tf_image_slot_key key[ir->linear_slot_count + 1];
   for (unsigned i = 0; i < ir->linear_slot_count; i++) {
      key[i] = (struct tf_image_slot_key){0};
      if (i >= ir->linear.first[TF_VIEW_TEXTURE] && i < ir->texture_count)
         key[i].views[TF_VIEW_TEXTURE] =
            (struct tf_view_key){kernel->arguments[ir->textures[i]].mem->format->pipe, true};
      if (i >= ir->linear.first[TF_VIEW_IMAGE] && i < ir->image_count)
         key[i].views[TF_VIEW_IMAGE] =
            (struct tf_view_key){kernel->arguments[ir->images[i]].mem->format->pipe, true};
      if (i < ir->sampler_count && ir->linear.first[TF_VIEW_TEXTURE] < ir->texture_count)
         key[i].sampler = tf_sampler_key(tf_kernel_sampler(kernel, &ir->samplers[i]));
   }
   return tf_function_variant(kernel->function, code, facts, key, variant);
}
