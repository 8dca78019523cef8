/* Making and destroying programs. */
#include "core/program.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/binary.h"
#include "compiler/spirv_words.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"

struct tf_program *
tf_program_create(struct tf_context *context, enum tf_program_origin origin,
                  struct tf_device *const *devices, unsigned device_count)
{
   struct tf_program *program =
      calloc(1, sizeof(*program) + device_count * sizeof(struct tf_build));
   if (!program)
      return NULL;
   tf_object_init(&program->base, TF_TYPE_PROGRAM);
   program->context = tf_context_retain(context);
   program->origin = origin;
   pthread_mutex_init(&program->lock, NULL);
   for (unsigned i = 0; i < device_count; i++) {
      if (!tf_program_find_build(program, devices[i]))
         program->builds[program->build_count++] =
            (struct tf_build){devices[i], CL_BUILD_NONE, .variables.lock = SIMPLE_MTX_INITIALIZER};
   }
   return program;
}

void
tf_program_destroy(struct tf_program *program)
{
   /* Destructors are kernels, which need a program that lives. */
   if (tf_variables_need_destructing(program)) {
      tf_variables_destruct(tf_program_retain(program), NULL);
      tf_program_release(program);
      return;
   }
   for (unsigned i = 0; i < program->build_count; i++)
      tf_variables_finish(&program->builds[i].variables);
   tf_program_leave_kernels(program);
   for (unsigned i = 0; i < program->build_count; i++) {
      ralloc_free(program->builds[i].module);
      free(program->builds[i].log);
      free(program->builds[i].options);
   }
   free(program->spirv);
   free(program->il);
   free(program->source);
   pthread_mutex_destroy(&program->lock);
   tf_context_release(program->context);
   free(program);
}

struct tf_build *
tf_program_find_build(struct tf_program *program, const struct tf_device *device)
{
   for (unsigned i = 0; i < program->build_count; i++) {
      if (program->builds[i].device == device)
         return &program->builds[i];
   }
   return NULL;
}

struct tf_build *
tf_program_build_in_use(struct tf_program *program, const struct tf_device *device)
{
   for (const struct tf_device *level = device; level; level = level->parent) {
      struct tf_build *build = tf_program_find_build(program, level);
      if (build && build->status != CL_BUILD_NONE)
         return build;
   }
   return tf_program_find_build(program, device);
}

static size_t
string_length(const char **strings, const size_t *lengths, unsigned index)
{
   return lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
}

cl_int
tf_program_load_source(struct tf_program *program, unsigned count, const char **strings,
                       const size_t *lengths)
{
   size_t total = 1;
   for (unsigned i = 0; i < count; i++) {
      if (__builtin_add_overflow(total, string_length(strings, lengths, i), &total))
         return tf_error(CL_OUT_OF_HOST_MEMORY, "the lengths of the strings overflow");
   }
   char *end = program->source = malloc(total);
   if (!end)
      return tf_error(CL_OUT_OF_HOST_MEMORY, "%zu bytes of source", total);

   /* Zeros are left out: applications often count a string's terminator in its length. */
   for (unsigned i = 0; i < count; i++) {
      size_t length = string_length(strings, lengths, i);
      for (size_t done = 0, run; done < length; done += run + 1) {
         run = strnlen(strings[i] + done, length - done);
         end = mempcpy(end, strings[i] + done, run);
      }
   }
   *end = '\0';
   return CL_SUCCESS;
}

cl_int
tf_program_load_il(struct tf_program *program, const void *il, size_t size)
{
   program->il_size = size;
   program->il = malloc(size);
   program->spirv = malloc(size);
   if (!program->il || !program->spirv)
      return tf_error(CL_OUT_OF_HOST_MEMORY, "%zu bytes of IL", size);
   memcpy(program->il, il, size);
   memcpy(program->spirv, il, size);
   tf_spirv_to_host_order(program->spirv, size / sizeof(uint32_t));
   if (size % sizeof(uint32_t) || !tf_spirv_is_well_formed(program->spirv, size / sizeof(uint32_t)))
      return tf_error(CL_INVALID_VALUE, "the IL is not a whole SPIR-V module");
   return CL_SUCCESS;
}

cl_int
tf_program_load_binary(struct tf_program *program, const struct tf_device *device,
                       const void *binary, size_t size)
{
   struct tf_build *build = tf_program_find_build(program, device);
   ralloc_free(build->module);
   return tf_binary_read(&device->target, binary, size, &build->module);
}

cl_int
tf_program_set_constant(struct tf_program *program, uint32_t spec_id, size_t size,
                        const void *value)
{
   pthread_mutex_lock(&program->lock);
   cl_int err = tf_spirv_set_constant(program->spirv, program->il_size / sizeof(uint32_t), spec_id,
                                      size, value);
   pthread_mutex_unlock(&program->lock);
   return err;
}
