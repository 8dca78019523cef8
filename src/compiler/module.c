/* A module as bytes: in the compile server's replies, in the cache and in program binaries. The
 * layout is a part of docs/binary-format.md. */
#include "compiler/module.h"

#include <string.h>

#include "compiler/spirv_words.h"
#include "util/ralloc.h"

/* Limits on what a reader believes. The sizes are those of records with empty strings. */
#define MIN_SIGNATURE_BYTES 24
#define MIN_ARGUMENT_BYTES 26
#define KNOWN_CODEGEN_FLAGS (2 * TF_CODEGEN_LINES - 1)
/* Among the flags in the bytes, so that a release which knows no such data refuses them. */
#define HAS_DATA (1u << 31)

static void
write_argument(struct blob *blob, const struct tf_argument *argument)
{
   blob_write_uint32(blob, argument->kind);
   blob_write_uint32(blob, argument->size);
   blob_write_uint32(blob, argument->alignment);
   blob_write_uint32(blob, argument->image_type);
   blob_write_uint32(blob, argument->access);
   blob_write_uint32(blob, argument->qualifiers);
   blob_write_string(blob, argument->name);
   blob_write_string(blob, argument->type_name);
}

static bool
read_argument(struct blob_reader *reader, struct tf_argument *argument)
{
   uint32_t kind = blob_read_uint32(reader);
   argument->kind = kind;
   argument->size = blob_read_uint32(reader);
   argument->alignment = blob_read_uint32(reader);
   argument->image_type = blob_read_uint32(reader);
   argument->access = blob_read_uint32(reader);
   argument->qualifiers = blob_read_uint32(reader);
   argument->name = blob_read_string(reader);
   argument->type_name = blob_read_string(reader);
   return !reader->overrun && kind <= TF_ARGUMENT_SAMPLER && IS_POT_NONZERO(argument->alignment);
}

static void
write_signature(struct blob *blob, const struct tf_signature *kernel, bool with_attributes)
{
   blob_write_string(blob, kernel->name);
   blob_write_string(blob, with_attributes ? kernel->attributes : "");
   for (unsigned i = 0; i < ARRAY_SIZE(kernel->required_size); i++)
      blob_write_uint32(blob, kernel->required_size[i]);
   blob_write_uint32(blob, kernel->has_argument_info);
   blob_write_uint32(blob, kernel->argument_count);
   for (unsigned i = 0; i < kernel->argument_count; i++)
      write_argument(blob, &kernel->arguments[i]);
}

/* Reads the length of a list, which cannot have more items than there are bytes left for. */
static uint32_t
read_count(struct blob_reader *reader, size_t item_size)
{
   uint32_t count = blob_read_uint32(reader);
   if (!reader->overrun && count <= (reader->end - reader->current) / item_size)
      return count;
   reader->overrun = true;
   return 0;
}

static cl_int
read_signature(struct tf_module *module, struct blob_reader *reader, struct tf_signature *kernel)
{
   kernel->name = blob_read_string(reader);
   kernel->attributes = blob_read_string(reader);
   for (unsigned i = 0; i < ARRAY_SIZE(kernel->required_size); i++)
      kernel->required_size[i] = blob_read_uint32(reader);
   kernel->has_argument_info = blob_read_uint32(reader);
   kernel->argument_count = read_count(reader, MIN_ARGUMENT_BYTES);
   kernel->arguments = ralloc_array(module, struct tf_argument, kernel->argument_count);
   if (!kernel->arguments)
      return CL_OUT_OF_HOST_MEMORY;
   for (unsigned i = 0; i < kernel->argument_count; i++) {
      if (!read_argument(reader, &kernel->arguments[i]))
         return CL_INVALID_BINARY;
   }
   return reader->overrun ? CL_INVALID_BINARY : CL_SUCCESS;
}

static void
write_names(struct blob *blob, const struct tf_name_list *list)
{
   blob_write_uint32(blob, list->count);
   for (unsigned i = 0; i < list->count; i++)
      blob_write_string(blob, list->names[i]);
}

static bool
read_names(struct tf_module *module, struct blob_reader *reader, struct tf_name_list *list)
{
   list->count = read_count(reader, 1);
   list->names = ralloc_array(module, const char *, list->count);
   for (unsigned i = 0; list->names && i < list->count; i++)
      list->names[i] = blob_read_string(reader);
   return list->names != NULL;
}

static void
write_data(struct blob *blob, const struct tf_program_data *data)
{
   blob_write_uint32(blob, data->size);
   blob_write_uint32(blob, data->initial_size);
   blob_write_bytes(blob, data->initial_bytes, data->initial_size);
   blob_write_uint32(blob, data->pointer_count);
   blob_write_bytes(blob, data->pointers, data->pointer_count * sizeof(*data->pointers));
   write_names(blob, &data->constructors);
   write_names(blob, &data->destructors);
}

static cl_int
read_data(struct tf_module *module, struct blob_reader *reader)
{
   struct tf_program_data *data = &module->data;
   data->size = blob_read_uint32(reader);
   data->initial_size = read_count(reader, 1);
   data->initial_bytes = blob_read_bytes(reader, data->initial_size);
   data->pointer_count = read_count(reader, sizeof(*data->pointers));
   data->pointers = blob_read_bytes(reader, data->pointer_count * sizeof(*data->pointers));
   if (!read_names(module, reader, &data->constructors) ||
       !read_names(module, reader, &data->destructors))
      return CL_OUT_OF_HOST_MEMORY;
   bool is_sound = !reader->overrun && data->initial_size <= data->size &&
                   data->size <= TF_PROGRAM_DATA_MAX_SIZE;
   for (unsigned i = 0; is_sound && i < data->pointer_count; i++)
      is_sound = data->pointers[i] + sizeof(uint64_t) <= data->initial_size;
   return is_sound ? CL_SUCCESS : CL_INVALID_BINARY;
}

void
tf_module_write(struct blob *blob, const struct tf_module *module, bool with_attributes)
{
   blob_write_uint32(blob, module->type);
   blob_write_uint32(blob, module->codegen_flags | (tf_module_has_data(module) ? HAS_DATA : 0));
   blob_write_uint32(blob, module->takes_link_options);
   blob_write_uint32(blob, module->word_count);
   blob_write_bytes(blob, module->spirv, module->word_count * sizeof(uint32_t));
   blob_write_uint32(blob, module->kernel_count);
   for (unsigned i = 0; i < module->kernel_count; i++)
      write_signature(blob, &module->kernels[i], with_attributes);
   if (tf_module_has_data(module))
      write_data(blob, &module->data);
}

static bool
is_binary_type(cl_program_binary_type type)
{
   return type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
          type == CL_PROGRAM_BINARY_TYPE_LIBRARY || type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

/* The module's words and strings point into its own copy of the bytes. */
static cl_int
read_module(struct tf_module *module, const void *data, size_t size)
{
   const void *copy = ralloc_memdup(module, data, size);
   if (!copy)
      return CL_OUT_OF_HOST_MEMORY;
   struct blob_reader reader;
   blob_reader_init(&reader, copy, size);
   module->type = blob_read_uint32(&reader);
   uint32_t flags = blob_read_uint32(&reader);
   module->codegen_flags = flags & ~HAS_DATA;
   module->takes_link_options = blob_read_uint32(&reader);
   module->word_count = read_count(&reader, sizeof(uint32_t));
   module->spirv = blob_read_bytes(&reader, module->word_count * sizeof(uint32_t));
   module->kernel_count = read_count(&reader, MIN_SIGNATURE_BYTES);
   if (reader.overrun || !is_binary_type(module->type) ||
       (module->codegen_flags & ~KNOWN_CODEGEN_FLAGS) ||
       !tf_spirv_is_well_formed(module->spirv, module->word_count))
      return CL_INVALID_BINARY;

   module->kernels = ralloc_array(module, struct tf_signature, module->kernel_count);
   cl_int err = module->kernels ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
   for (unsigned i = 0; i < module->kernel_count && err == CL_SUCCESS; i++)
      err = read_signature(module, &reader, &module->kernels[i]);
   if (err == CL_SUCCESS && flags & HAS_DATA)
      err = read_data(module, &reader);

   struct mesa_blake3 hasher;
   _mesa_blake3_init(&hasher);
   _mesa_blake3_update(&hasher, module->spirv, module->word_count * sizeof(uint32_t));
   _mesa_blake3_update(&hasher, &module->codegen_flags, sizeof(module->codegen_flags));
   _mesa_blake3_final(&hasher, module->hash);
   return err;
}

cl_int
tf_module_read(const void *data, size_t size, struct tf_module **module)
{
   *module = rzalloc(NULL, struct tf_module);
   cl_int err = *module ? read_module(*module, data, size) : CL_OUT_OF_HOST_MEMORY;
   if (err != CL_SUCCESS) {
      ralloc_free(*module);
      *module = NULL;
   }
   return err;
}

static bool
argument_equal(const struct tf_argument *a, const struct tf_argument *b)
{
   bool are_named = a->type_name[0] && b->type_name[0];
   return a->kind == b->kind && a->size == b->size && a->image_type == b->image_type &&
          a->access == b->access && (!are_named || strcmp(a->type_name, b->type_name) == 0);
}

bool
tf_module_equal(const struct tf_module *a, const struct tf_module *b)
{
   if (memcmp(a->hash, b->hash, sizeof(a->hash)) != 0)
      return false;
   struct blob first, second;
   blob_init(&first);
   blob_init(&second);
   tf_module_write(&first, a, true);
   tf_module_write(&second, b, true);
   bool are_equal = !first.out_of_memory && !second.out_of_memory && first.size == second.size &&
                    memcmp(first.data, second.data, first.size) == 0;
   blob_finish(&first);
   blob_finish(&second);
   return are_equal;
}

bool
tf_signature_equal(const struct tf_signature *a, const struct tf_signature *b)
{
   bool equal = a->argument_count == b->argument_count;
   for (unsigned i = 0; equal && i < a->argument_count; i++)
      equal = argument_equal(&a->arguments[i], &b->arguments[i]);
   return equal;
}
