/* A program's kernels: those of all its executables, each with one function for every cl_kernel. */
#include "core/program.h"

#include <stdlib.h>
#include <string.h>

#include "core/kernel_table.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"

static const struct tf_module *
executable_of(const struct tf_build *build)
{
   bool is_built = build->status == CL_BUILD_SUCCESS && build->module &&
                   build->module->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
   return is_built ? build->module : NULL;
}

static struct tf_kernel_entry *
find_entry(const struct tf_kernel_table *table, const char *name)
{
   struct hash_entry *found = _mesa_hash_table_search(table->by_name, name);
   return found ? found->data : NULL;
}

static bool
add_kernels(struct tf_kernel_table *table, const struct tf_module *module)
{
   for (unsigned i = 0; i < module->kernel_count; i++) {
      const struct tf_signature *signature = &module->kernels[i];
      struct tf_kernel_entry *entry = find_entry(table, signature->name);
      if (!entry) {
         entry = &table->entries[table->count++];
         entry->signature = signature;
         if (!_mesa_hash_table_insert(table->by_name, signature->name, entry))
            return false;
      }
      entry->agreeing_devices += tf_signature_equal(entry->signature, signature);
   }
   return true;
}

static bool
fill_table(struct tf_kernel_table *table, struct tf_program *program)
{
   table->modules = rzalloc_array(table, const struct tf_module *, program->context->device_count);
   table->by_name = _mesa_string_hash_table_create(table);
   if (!table->modules || !table->by_name)
      return false;
   for (unsigned i = 0; i < program->context->device_count; i++) {
      const struct tf_build *build = tf_program_build_in_use(program, program->context->devices[i]);
      const struct tf_module *module = build ? executable_of(build) : NULL;
      if (!module)
         continue;
      table->modules[i] = module;
      table->module_count++;
      if (!add_kernels(table, module))
         return false;
   }
   return true;
}

cl_int
tf_program_list_kernels(struct tf_program *program)
{
   if (program->are_kernels_stale && !program->attachments)
      tf_program_forget_kernels(program);
   if (program->kernels)
      return CL_SUCCESS;

   bool is_built = false;
   size_t capacity = 0;
   for (unsigned i = 0; i < program->build_count; i++) {
      const struct tf_module *module = executable_of(&program->builds[i]);
      is_built |= module != NULL;
      capacity += module ? module->kernel_count : 0;
   }
   if (!is_built)
      return tf_error(CL_INVALID_PROGRAM_EXECUTABLE, "no executable has been built");

   struct tf_kernel_table *table =
      rzalloc_size(NULL, sizeof(*table) + capacity * sizeof(struct tf_kernel_entry));
   if (!table || !fill_table(table, program)) {
      ralloc_free(table);
      return tf_error(CL_OUT_OF_HOST_MEMORY, "listing the kernels");
   }
   program->kernels = tf_kernel_table_reuse(program->context, table);
   program->are_kernels_stale = false;
   return CL_SUCCESS;
}

void
tf_program_forget_kernels(struct tf_program *program)
{
   tf_kernel_table_destroy(program->kernels);
   program->kernels = NULL;
}

void
tf_program_leave_kernels(struct tf_program *program)
{
   struct tf_kernel_table *table = program->kernels;
   if (!table || program->are_kernels_stale) {
      tf_program_forget_kernels(program);
      return;
   }
   for (struct tf_build *build = program->builds; build < program->builds + program->build_count;
        build++) {
      for (unsigned i = 0; build->module && i < program->context->device_count; i++) {
         if (table->modules[i] == build->module) {
            ralloc_steal(table, build->module);
            build->module = NULL;
         }
      }
   }
   tf_kernel_table_shelve(program->context, table);
   program->kernels = NULL;
}

cl_int
tf_program_attach(struct tf_program *program)
{
   pthread_mutex_lock(&program->lock);
   cl_int err = tf_program_list_kernels(program);
   if (err == CL_SUCCESS) {
      program->attachments++;
      tf_program_retain(program);
   }
   pthread_mutex_unlock(&program->lock);
   return err;
}

void
tf_program_detach(struct tf_program *program)
{
   pthread_mutex_lock(&program->lock);
   program->attachments--;
   pthread_mutex_unlock(&program->lock);
   tf_program_release(program);
}

unsigned
tf_program_kernel_count(const struct tf_program *program)
{
   return program->kernels->count;
}

const char *
tf_program_kernel_name(const struct tf_program *program, unsigned index)
{
   return program->kernels->entries[index].signature->name;
}

static struct tf_function *
create_function(struct tf_program *program, const struct tf_signature *signature)
{
   struct tf_function *function =
      tf_function_create(program->context, program->kernels->modules, signature);
   for (unsigned i = 0; function && i < program->context->device_count; i++) {
      struct tf_code *code = &function->codes[i];
      if (code->module && tf_module_has_data(code->module))
         code->variables = &tf_program_build_in_use(program, code->device)->variables;
   }
   return function;
}

cl_int
tf_program_find_function(struct tf_program *program, const char *name,
                         struct tf_function **function)
{
   const struct tf_kernel_table *table = program->kernels;
   struct tf_kernel_entry *entry = find_entry(table, name);
   if (!entry)
      return tf_error(CL_INVALID_KERNEL_NAME, "the program has no kernel '%s'", name);
   if (entry->agreeing_devices != table->module_count)
      return tf_error(CL_INVALID_KERNEL_DEFINITION, "'%s' differs between the devices", name);

   pthread_mutex_lock(&program->lock);
   if (!entry->function)
      entry->function = create_function(program, entry->signature);
   *function = entry->function;
   pthread_mutex_unlock(&program->lock);
   return *function ? CL_SUCCESS : tf_error(CL_OUT_OF_HOST_MEMORY, "kernel '%s'", name);
}
