/* The built-in library, as pack_library.c left it. Only the functions that are called get opened.
 */
#include <stdlib.h>

#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "tf_library: .incbin \"" TF_LIBRARY_PATH "\"\n"
        ".popsection");

__attribute__((visibility("hidden"))) extern const struct {
   uint32_t count;
   struct tf_library_entry entries[];
} tf_library;

static int
compare_symbol(const void *symbol, const void *entry)
{
   return strcmp(symbol, ((const struct tf_library_entry *)entry)->symbol);
}

static const struct tf_library_entry *
find(const char *symbol)
{
   return bsearch(symbol, tf_library.entries, tf_library.count, sizeof(struct tf_library_entry),
                  compare_symbol);
}

bool
tf_library_has_symbol(const char *symbol)
{
   return find(symbol) != NULL;
}

bool
tf_nir_link_library(nir_shader *nir)
{
   bool progress = false;
   /* Linking appends the declarations that a body needs, so the walk meets those too. */
   nir_foreach_function(function, nir) {
      const struct tf_library_entry *entry =
         function->impl || !function->name ? NULL : find(function->name);
      if (!entry)
         continue;
      nir_shader *piece = tf_nir_deserialize(
         NULL, nir->options, (const char *)&tf_library + entry->offset, entry->size);
      progress |= nir_link_shader_functions(nir, piece);
      ralloc_free(piece);
   }
   return progress;
}
