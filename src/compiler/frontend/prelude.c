#include "compiler/frontend/prelude.h"

#include <string.h>

#include "util/macros.h"
#include "util/ralloc.h"

#define KEPT_VERSIONS 8

/* A ralloc context. */
struct version {
   const char *settings;
   size_t size;
   const char *bytes; /* NULL until it is asked for again. */
};

static bool
starts_with(const char *text, const char *start)
{
   return strncmp(text, start, strlen(start)) == 0;
}

static bool
sets_macro(const char *argument)
{
   return starts_with(argument, "-D") || starts_with(argument, "-U");
}

static struct version *
find_version(const char *settings, bool *is_new)
{
   static struct version *kept[KEPT_VERSIONS];
   static unsigned oldest;
   for (unsigned i = 0; i < KEPT_VERSIONS; i++) {
      if (kept[i] && strcmp(kept[i]->settings, settings) == 0)
         return kept[i];
   }
   ralloc_free(kept[oldest]);
   struct version *version = kept[oldest] = rzalloc(NULL, struct version);
   version->settings = ralloc_strdup(version, settings);
   oldest = (oldest + 1) % KEPT_VERSIONS;
   *is_new = true;
   return version;
}

/* Such a macro could change what the declarations mean, or yield to one of theirs. */
static bool
touches_declarations(void *mem_ctx, const char *definition)
{
   return tf_files_declarations_mention(
      ralloc_strndup(mem_ctx, definition, strcspn(definition, "=( \t")));
}

void
tf_prelude_precompile(void *mem_ctx, struct tf_clang_run *run, struct tf_files *files)
{
   const char **making = ralloc_array(mem_ctx, const char *, run->argument_count);
   const char **loading = ralloc_array(mem_ctx, const char *, run->argument_count + 3);
   unsigned making_count = 0, loading_count = 0;
   char *settings = ralloc_strdup(mem_ctx, "");
   for (const char *const *at = run->arguments; at < run->arguments + run->argument_count - 1;
        at++) {
      bool has_value = (sets_macro(*at) || starts_with(*at, "-I")) && !(*at)[2];
      if (has_value && sets_macro(*at) && touches_declarations(mem_ctx, at[1]))
         return;
      if (has_value) {
         loading[loading_count++] = *at++;
         loading[loading_count++] = *at;
         continue;
      }
      making[making_count++] = *at;
      ralloc_asprintf_append(&settings, "%s\n", *at);
      if (!sets_macro(*at) && !starts_with(*at, "-include"))
         loading[loading_count++] = *at;
   }
   making[making_count++] = TF_FILES_EMPTY;

   bool is_new = false;
   struct version *version = find_version(settings, &is_new);
   if (!is_new && !version->bytes) {
      struct tf_clang_run maker = {making, making_count, run->find, run->files, run->takes_ptx};
      version->bytes = tf_clang_precompile(version, &maker, &version->size);
   }
   if (!version->bytes)
      return;
   tf_files_add_precompiled(files, version->bytes, version->size);
   loading[loading_count++] = "-fno-validate-pch";
   loading[loading_count++] = "-include-pch";
   loading[loading_count++] = TF_FILES_PRECOMPILED;
   loading[loading_count++] = run->arguments[run->argument_count - 1];
   run->arguments = loading;
   run->argument_count = loading_count;
}
