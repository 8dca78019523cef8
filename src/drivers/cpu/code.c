#include <stdlib.h>
#include <sys/mman.h>

#include "drivers/cpu/cpu.h"

static void
unload(struct pipe_screen *screen, void *loaded)
{
   struct tf_cpu_code *code = loaded;
   tf_cpu_debugger_remove(code->debugger_entry);
   munmap(code->mapping, code->header.code_size);
   free(code);
}

static void *
map_copy(const uint8_t *code, size_t size)
{
   char *start =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
   if (start == MAP_FAILED)
      return MAP_FAILED;
   memcpy(start, code, size);
   __builtin___clear_cache(start, start + size);
   if (mprotect(start, size, PROT_READ | PROT_EXEC) == 0)
      return start;
   munmap(start, size);
   return MAP_FAILED;
}

static void *
load(struct pipe_screen *screen, const char *name, const void *data, size_t size, char **log)
{
   const struct tf_cpu_code_header *header = data;
   if (size < sizeof(*header) || header->code_size > size - sizeof(*header) ||
       header->entry >= header->code_size)
      return NULL;
   struct tf_cpu_code *code = calloc(1, sizeof(*code));
   if (!code)
      return NULL;
   code->header = *header;
   const uint8_t *start = (const uint8_t *)data + sizeof(code->header);
   size_t code_size = code->header.code_size;
   const struct tf_cpu_listing listing = {name, start, code_size, start + code_size,
                                          size - sizeof(code->header) - code_size};
   code->mapping = tf_cpu_map_for_profiler(&listing);
   if (code->mapping == MAP_FAILED)
      code->mapping = map_copy(start, code_size);
   if (code->mapping == MAP_FAILED) {
      free(code);
      return NULL;
   }
   code->entry = (tf_cpu_entry *)((uint8_t *)code->mapping + code->header.entry);
   code->debugger_entry = tf_cpu_debugger_add(&listing, code->mapping);
   return code;
}

const struct tf_code_loader tf_cpu_loader = {TF_REQUEST_COMPILE_CPU, load, unload};
