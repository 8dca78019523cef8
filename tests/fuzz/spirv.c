/* Our reading, linking and rewriting of SPIR-V. An input is up to three modules, one after another.
 * Each goes the way of an application's IL, with the compile server's handlers in this process. */
#include "compile_server/client.h"
#include "compiler/compile.h"
#include "compiler/frontend/declaration.h"
#include "compiler/frontend/source.h"
#include "compiler/frontend/spirv_tools.h"
#include "compiler/nir/builtins.h"
#include "compiler/nir/find_rarities.h"
#include "compiler/spirv_words.h"
#include "fuzz.h"
#include "util/ralloc.h"

#define MAX_MODULES 3
/* A larger bound only costs time. */
#define MAX_BOUND 4096

/* The linker's --wrap gives it its name. */
__typeof__(tf_server_call) __wrap_tf_server_call; /* NOLINT(bugprone-reserved-identifier) */

bool
__wrap_tf_server_call(enum tf_request type, const struct blob *request, struct tf_reply *reply)
{
   void *mem_ctx = ralloc_context(NULL), *data = tf_fuzz_copy(request->data, request->size);
   char *log = ralloc_strdup(mem_ctx, "");
   struct blob_reader reader;
   blob_reader_init(&reader, data, request->size);
   struct blob result;
   blob_init(&result);
   bool succeeded = (type == TF_REQUEST_LINK ? tf_serve_link : tf_serve_compile_il)(
      mem_ctx, &reader, &result, &log);
   TF_REQUIRE(succeeded || *log);
   *reply = (struct tf_reply){result.data, result.size, strdup(log)};
   ralloc_free(mem_ctx);
   free(data);
   return succeeded;
}

static bool
has_symbol(const char *symbol)
{
   return true;
}

/* Frees the log and the module, which may be NULL. */
static void
finish_executable(struct tf_module *module, char **log)
{
   /* No log stands for a lack of memory, or for a reply that the library cannot read. */
   TF_REQUIRE(*log);
   free(*log);
   if (!module)
      return;
   tf_fuzz_check_module(module);
   const struct tf_builtin_choice choice = {has_symbol, module->word_count % 2};
   for (unsigned i = 0; i < module->kernel_count; i++) {
      size_t count = module->word_count;
      const uint32_t *words =
         tf_spirv_insert_stubs(module, module->spirv, &count, module->kernels[i].name, &choice);
      TF_REQUIRE(tf_spirv_is_well_formed(words, count));
   }
   ralloc_free(module);
}

static void
specialize(uint32_t *words, size_t count)
{
   /* Only the right size is taken. */
   static const uint64_t value = 2;
   for (size_t size = 0; size <= sizeof(value); size++)
      tf_spirv_set_constant(words, count, 1, size, (const char *)&value + sizeof(value) - size);
   tf_spirv_set_constant(words, count, 2, 1, &value);
}

/* Returns an object, or NULL. */
static struct tf_module *
compile(const uint32_t *input, size_t count)
{
   static const struct tf_options options;
   uint32_t *words = tf_fuzz_copy(input, count * sizeof(*words));
   struct tf_module *object = NULL;
   char *log = NULL;
   tf_spirv_to_host_order(words, count);
   if (tf_spirv_is_well_formed(words, count)) {
      words[TF_SPIRV_BOUND_WORD] = MIN2(words[TF_SPIRV_BOUND_WORD], MAX_BOUND);
      specialize(words, count);
      object = tf_compile_il(tf_fuzz_target(), &options, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                             words, count, &log);
      TF_REQUIRE(log);
      free(log);
   }
   if (object)
      finish_executable(tf_compile_il(tf_fuzz_target(), &options, CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                      words, count, &log),
                        &log);
   free(words);
   return object;
}

static void
link_objects(const struct tf_module *const *objects, unsigned count)
{
   static const struct tf_options plain, for_library = {.switches = TF_OPTION_CREATE_LIBRARY};
   char *log;
   finish_executable(tf_link(tf_fuzz_target(), &plain, objects, count, &log), &log);
   const struct tf_module *library = tf_link(tf_fuzz_target(), &for_library, objects, count, &log);
   free(log);
   if (library)
      finish_executable(tf_link(tf_fuzz_target(), &plain, &library, 1, &log), &log);
   ralloc_free((void *)library);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   if (!getenv("TREFOIL_DEBUG"))
      setenv("TREFOIL_DEBUG", "nocache", true);
   uint32_t *words = tf_fuzz_copy(data, size);
   size_t count = size / sizeof(*words);
   const struct tf_module *objects[MAX_MODULES];
   unsigned object_count = 0;
   for (size_t begin = 0, end; begin < count && object_count < MAX_MODULES; begin = end) {
      for (end = begin + 1; end < count && words[end] != SpvMagicNumber;)
         end++;
      objects[object_count] = compile(words + begin, end - begin);
      object_count += objects[object_count] != NULL;
   }
   if (object_count)
      link_objects(objects, object_count);
   while (object_count)
      ralloc_free((void *)objects[--object_count]);
   free(words);
   return 0;
}

/* It runs Mesa's reader, a crash of which in the compile server is a build error. */
bool
tf_spirv_has_rarities(const uint32_t *words, size_t word_count)
{
   return false;
}

/* This keeps Clang and LLVM out of the link. */
struct tf_translation
tf_source_translate(void *mem_ctx, const struct tf_job *job, const struct tf_source *source,
                    char **log)
{
   abort();
}

void
tf_declarations_apply(struct hash_table *declarations, struct tf_signature *kernel)
{
   abort();
}
