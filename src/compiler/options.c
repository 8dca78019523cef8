#include "compiler/options.h"

#include <stdio.h>
#include <string.h>

#include "compiler/module.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"
#include "util/tf_text.h"

#define BLANKS " \t\n\v\f\r"
#define COMPILE TF_OPTIONS_COMPILE
#define LINK TF_OPTIONS_LINK

#define UNSAFE_MATH                                                                                \
   (TF_CODEGEN_UNSAFE_MATH | TF_CODEGEN_NO_SIGNED_ZEROS | TF_CODEGEN_MAD |                         \
    TF_CODEGEN_DENORMS_ARE_ZERO)
#define RELAXED_MATH (TF_CODEGEN_RELAXED_MATH | TF_CODEGEN_FINITE_MATH | UNSAFE_MATH)

/* The options without a value. Those with no effect are promises that the compiler does not use. */
static const struct plain_option {
   const char *name;
   unsigned stages;
   uint32_t codegen_flags;
   bool is_for_clang;
   uint32_t switches;
} plain_options[] = {
   {"-cl-single-precision-constant", COMPILE, .is_for_clang = true},
   {"-cl-denorms-are-zero", COMPILE | LINK, TF_CODEGEN_DENORMS_ARE_ZERO},
   {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILE, TF_CODEGEN_EXACT_DIVIDE_SQRT},
   {"-cl-opt-disable", COMPILE, TF_CODEGEN_NO_OPTIMIZE},
   {"-cl-strict-aliasing", COMPILE},
   {"-cl-uniform-work-group-size", COMPILE, .switches = TF_OPTION_UNIFORM_GROUPS},
   {"-cl-no-subgroup-ifp", COMPILE | LINK},
   {"-cl-mad-enable", COMPILE, TF_CODEGEN_MAD},
   {"-cl-no-signed-zeros", COMPILE | LINK, TF_CODEGEN_NO_SIGNED_ZEROS, true},
   {"-cl-unsafe-math-optimizations", COMPILE | LINK, UNSAFE_MATH, true},
   {"-cl-finite-math-only", COMPILE | LINK, TF_CODEGEN_FINITE_MATH, true},
   {"-cl-fast-relaxed-math", COMPILE | LINK, RELAXED_MATH, true},
   {"-cl-kernel-arg-info", COMPILE, .switches = TF_OPTION_ARGUMENT_INFO},
   {"-w", COMPILE, .is_for_clang = true},
   {"-g", COMPILE, TF_CODEGEN_LINES},
   {"-create-library", LINK, .switches = TF_OPTION_CREATE_LIBRARY},
   {"-enable-link-options", LINK, .switches = TF_OPTION_ENABLE_LINK_OPTIONS},
};

/* Their value follows in the same word or in the next. */
static const char *const preprocessor_options[] = {"-D", "-U", "-I"};

struct parser {
   const char *rest;
   char *spare; /* Room for the words still to come. */
   struct tf_options *options;
   bool failed;
};

static void
fail(struct parser *parser, const char *problem, const char *word)
{
   if (!parser->failed)
      parser->options->error = ralloc_asprintf(parser->options, "error: %s '%s'\n", problem, word);
   parser->failed = true;
}

/* A backslash before a line's end joins two lines. */
static size_t
continuation_length(const char *text)
{
   return strncmp(text, "\\\n", 2) == 0 ? 2 : strncmp(text, "\\\r\n", 3) == 0 ? 3 : 0;
}

static bool
is_escape(const char *text, char quote)
{
   return text[0] == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
}

/* Returns NULL at the end of the text. */
static const char *
next_word(struct parser *parser)
{
   const char *c = parser->rest;
   while (strspn(c, BLANKS) || continuation_length(c))
      c += strspn(c, BLANKS) + continuation_length(c);
   if (!*c)
      return NULL;

   const char *start = c, *word = parser->spare;
   char quote = 0;
   while (*c && (quote || !strchr(BLANKS, *c))) {
      if (quote != '\'' && continuation_length(c)) {
         c += continuation_length(c);
      } else if (quote ? *c == quote : (*c == '"' || *c == '\'')) {
         quote ^= *c++;
      } else {
         c += is_escape(c, quote);
         *parser->spare++ = *c++;
      }
   }
   *parser->spare++ = '\0';
   parser->rest = c;
   if (quote)
      fail(parser, "a quotation mark is not closed in", start);
   return word;
}

static void
pass_to_clang(struct tf_options *options, const char *argument)
{
   options->clang_arguments[options->clang_argument_count++] = argument;
}

static const char *
after_prefix(const char *word, const char *prefix)
{
   return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static bool
take_plain_option(struct tf_options *options, const char *word, enum tf_options_stage stage)
{
   for (unsigned i = 0; i < ARRAY_SIZE(plain_options); i++) {
      const struct plain_option *option = &plain_options[i];
      if ((option->stages & stage) && strcmp(option->name, word) == 0) {
         options->codegen_flags |= option->codegen_flags;
         options->switches |= option->switches;
         if (option->is_for_clang)
            pass_to_clang(options, word);
         return true;
      }
   }
   return false;
}

static bool
take_valued_option(struct parser *parser, const char *word)
{
   struct tf_options *options = parser->options;
   const char *value;
   for (unsigned i = 0; i < ARRAY_SIZE(preprocessor_options); i++) {
      if (!(value = after_prefix(word, preprocessor_options[i])))
         continue;
      if (*value || (value = next_word(parser))) {
         pass_to_clang(options, preprocessor_options[i]);
         pass_to_clang(options, value);
      } else {
         fail(parser, "a value must follow the option", word);
      }
      return true;
   }
   if ((value = after_prefix(word, "-cl-std="))) {
      options->language = tf_language_find(value);
      if (!options->language)
         fail(parser, "unknown language version in", word);
      return true;
   }
   /* -Werror, and Clang's switches for single warnings. */
   if ((value = after_prefix(word, "-W")) && *value) {
      pass_to_clang(options, word);
      return true;
   }
   return false;
}

/* All are hints, which yield to what the driver knows of each launch. */
static bool
take_nvidia_option(struct parser *parser, const char *word)
{
   static const char *const valued[] = {"-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level"};
   for (unsigned i = 0; i < ARRAY_SIZE(valued); i++) {
      const char *value = after_prefix(word, valued[i]);
      if (value)
         return *value ? *value == '=' : next_word(parser) != NULL;
   }
   return strcmp(word, "-cl-nv-verbose") == 0;
}

struct tf_options *
tf_options_parse(const char *text, enum tf_options_stage stage)
{
   if (tf_debug(TF_DEBUG_INPUT))
      fprintf(stderr, "trefoil: %s options: %s\n", stage == LINK ? "linker" : "compiler", text);
   struct tf_options *options = rzalloc(NULL, struct tf_options);
   if (!options)
      return NULL;
   options->language = tf_language_find("CL1.2");
   options->codegen_flags = tf_debug(TF_DEBUG_LINES) ? TF_CODEGEN_LINES : 0;
   /* Neither the words nor the arguments can outnumber the characters. */
   options->clang_arguments = ralloc_array(options, const char *, strlen(text));
   /* Applications read options from files too. */
   if (after_prefix(text, TF_BYTE_ORDER_MARK))
      text += strlen(TF_BYTE_ORDER_MARK);
   struct parser parser = {text, ralloc_size(options, strlen(text) + 1), options};
   parser.failed = !options->clang_arguments || !parser.spare;

   for (const char *word; !parser.failed && (word = next_word(&parser));) {
      if (*word && !take_plain_option(options, word, stage) &&
          !(stage & COMPILE && take_valued_option(&parser, word)) &&
          !(stage == TF_OPTIONS_COMPILE_FOR_NVIDIA && take_nvidia_option(&parser, word)))
         fail(&parser, stage == LINK ? "unknown linker option" : "unknown option", word);
   }
   if ((options->switches & TF_OPTION_ENABLE_LINK_OPTIONS) &&
       !(options->switches & TF_OPTION_CREATE_LIBRARY))
      fail(&parser, "-enable-link-options needs", "-create-library");

   if (parser.failed && !options->error) {
      ralloc_free(options);
      return NULL;
   }
   return options;
}
