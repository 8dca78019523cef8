#include <stdlib.h>
#include <sys/mman.h>

#include "drivers/cpu/cpu.h"

static void
unload(struct pipe_screen *screen, void *loaded)
{
   struct tf_cpu_code *code = loaded;
   if (code->mapping != MAP_FAILED)
      munmap(code->mapping, code->size);
   free(code);
}

static void *
load(struct pipe_screen *screen, const void *data, size_t size, char **log)
{
   const struct tf_cpu_code_header *header = data;
   if (size < sizeof(*header) || header->entry >= size - sizeof(*header))
      return NULL;
   struct tf_cpu_code *code = calloc(1, sizeof(*code));
   if (!code)
      return NULL;
   code->header = *header;
   code->size = size - sizeof(code->header);
   code->mapping = mmap(NULL, code->size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
   if (code->mapping != MAP_FAILED) {
      char *start = memcpy(code->mapping, (const uint8_t *)data + sizeof(code->header), code->size);
      __builtin___clear_cache(start, start + code->size);
      code->entry = (tf_cpu_entry *)(start + code->header.entry);
      if (mprotect(start, code->size, PROT_READ | PROT_EXEC) == 0)
         return code;
   }
   unload(screen, code);
   return NULL;
}

const struct tf_code_loader tf_cpu_loader = {TF_REQUEST_COMPILE_CPU, load, unload};
