/* Option strings. What is passed on to Clang must parse to itself once it is quoted. */
#include "compiler/options.h"
#include "fuzz.h"
#include "util/ralloc.h"

static char *
quote(const struct tf_options *options)
{
   char *text;
   size_t size;
   FILE *out = open_memstream(&text, &size);
   for (unsigned i = 0; i < options->clang_argument_count; i++) {
      fputs(" '", out);
      for (const char *c = options->clang_arguments[i]; *c; c++)
         *c == '\'' ? fputs("'\\''", out) : fputc(*c, out);
      fputc('\'', out);
   }
   fclose(out);
   return text;
}

static void
check(const char *text, enum tf_options_stage stage)
{
   struct tf_options *options = tf_options_parse(text, stage);
   TF_REQUIRE(options && (options->error || options->language));
   char *quoted = quote(options);
   struct tf_options *again = tf_options_parse(quoted, stage);
   TF_REQUIRE(!again->error && again->clang_argument_count == options->clang_argument_count);
   for (unsigned i = 0; i < options->clang_argument_count; i++)
      TF_REQUIRE(strcmp(again->clang_arguments[i], options->clang_arguments[i]) == 0);
   ralloc_free(again);
   free(quoted);
   ralloc_free(options);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   char *text = strndup((const char *)data, size);
   check(text, TF_OPTIONS_COMPILE);
   check(text, TF_OPTIONS_COMPILE_FOR_NVIDIA);
   check(text, TF_OPTIONS_LINK);
   free(text);
   return 0;
}
