#include "compiler/binary.h"

#include <string.h>

#include "compiler/spirv_words.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"

#define FORMAT_VERSION 1
#define SECTION_ALIGNMENT 8

static const char magic[8] = "TREFOIL";

enum section_kind {
   SECTION_MODULE = 1,
   SECTION_MACHINE_CODE = 2, /* Only an accelerator, so never required. */
};

/* A reader skips a section of a kind that it does not know, unless this flag is set. */
#define SECTION_REQUIRED 1

/* Everything but the checksum. */
static void
write_body(struct blob *blob, const struct tf_module *module)
{
   blob_write_bytes(blob, magic, sizeof(magic));
   blob_write_uint32(blob, FORMAT_VERSION);
   blob_write_uint32(blob, 1);

   blob_write_uint32(blob, SECTION_MODULE);
   blob_write_uint32(blob, SECTION_REQUIRED);
   uint64_t size = 0;
   size_t size_offset = blob_reserve_bytes(blob, sizeof(size));
   tf_module_write(blob, module, false);
   size = blob->size - size_offset - sizeof(size);
   blob_overwrite_bytes(blob, size_offset, &size, sizeof(size));
   blob_align(blob, SECTION_ALIGNMENT);
}

size_t
tf_binary_size(const struct tf_module *module)
{
   struct blob counter;
   blob_init_fixed(&counter, NULL, SIZE_MAX);
   write_body(&counter, module);
   return counter.size + BLAKE3_OUT_LEN;
}

void
tf_binary_write(const struct tf_module *module, void *binary)
{
   struct blob blob;
   blob_init_fixed(&blob, binary, SIZE_MAX);
   write_body(&blob, module);
   _mesa_blake3_compute(binary, blob.size, blob.data + blob.size);
}

static cl_int
open_container(struct blob_reader *reader, const uint8_t *binary, size_t size)
{
   if (size < sizeof(magic) + BLAKE3_OUT_LEN || memcmp(binary, magic, sizeof(magic)) != 0)
      return tf_error(CL_INVALID_BINARY, "not a binary of Trefoil's");
   size -= BLAKE3_OUT_LEN;
   blake3_hash checksum;
   _mesa_blake3_compute(binary, size, checksum);
   if (memcmp(checksum, binary + size, sizeof(checksum)) != 0)
      return tf_error(CL_INVALID_BINARY, "the binary is damaged or cut short");

   blob_reader_init(reader, binary, size);
   blob_skip_bytes(reader, sizeof(magic));
   uint32_t version = blob_read_uint32(reader);
   if (version != FORMAT_VERSION)
      return tf_error(CL_INVALID_BINARY, "format version %u is unknown to this release", version);
   return CL_SUCCESS;
}

static cl_int
read_sections(struct blob_reader *reader, struct tf_module **module)
{
   const void *module_data = NULL;
   size_t module_size = 0;
   for (uint32_t left = blob_read_uint32(reader); left && !reader->overrun; left--) {
      blob_reader_align(reader, SECTION_ALIGNMENT);
      uint32_t kind = blob_read_uint32(reader);
      uint32_t flags = blob_read_uint32(reader);
      uint64_t size = blob_read_uint64(reader);
      if (reader->overrun || size > (uint64_t)(reader->end - reader->current))
         return tf_error(CL_INVALID_BINARY, "a section runs past the end of the binary");
      const void *data = blob_read_bytes(reader, size);
      if (kind == SECTION_MODULE) {
         module_data = data;
         module_size = size;
      } else if (flags & SECTION_REQUIRED) {
         return tf_error(CL_INVALID_BINARY, "section kind %u is unknown to this release", kind);
      }
   }
   cl_int err = module_data ? tf_module_read(module_data, module_size, module) : CL_INVALID_BINARY;
   return err == CL_INVALID_BINARY ? tf_error(CL_INVALID_BINARY, "no readable module") : err;
}

static cl_int
check_fit(const struct tf_target *target, const struct tf_module *module)
{
   if ((module->codegen_flags & TF_CODEGEN_EXACT_DIVIDE_SQRT) &&
       !(target->single_fp_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
      return tf_error(CL_INVALID_BINARY, "the device does not round division correctly");
   char *log = rzalloc(NULL, char); /* ralloc_strdup crashes if memory runs out. */
   if (!log)
      return tf_error(CL_OUT_OF_HOST_MEMORY, "checking a binary");
   cl_int err = tf_spirv_is_supported(module->spirv, module->word_count, target->features, &log)
                   ? CL_SUCCESS
                   : tf_error(CL_INVALID_BINARY, "%.*s", (int)strcspn(log, "\n"), log);
   ralloc_free(log);
   return err;
}

cl_int
tf_binary_read(const struct tf_target *target, const void *binary, size_t size,
               struct tf_module **module)
{
   *module = NULL;
   struct blob_reader reader;
   cl_int err = open_container(&reader, binary, size);
   if (err == CL_SUCCESS)
      err = read_sections(&reader, module);
   if (err == CL_SUCCESS)
      err = check_fit(target, *module);
   if (err != CL_SUCCESS) {
      ralloc_free(*module);
      *module = NULL;
   }
   return err;
}
