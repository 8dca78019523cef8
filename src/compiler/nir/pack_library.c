/* A build step: packs libclc and our own built-ins into the file that library.c reads.
 *   pack-library OUTPUT LIBCLC.spv OURS.spv...
 * Each function becomes a tidy shader of its own, with its helpers inlined and its tables. Its
 * calls to other built-ins stay calls. */
#include <err.h>
#include <stdlib.h>

#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"
#include "compiler/spirv_words.h"
#include "nir_serialize.h"
#include "util/os_file.h"
#include "util/u_dynarray.h"

struct module {
   const char *path;
   uint32_t *words;
   size_t word_count;
   nir_shader *nir;
};

struct symbol {
   const char *name;
   const struct module *module;
};

static struct util_dynarray symbols;

static bool
has_symbol(const char *name)
{
   util_dynarray_foreach(&symbols, struct symbol, symbol) {
      if (!strcmp(symbol->name, name))
         return true;
   }
   return false;
}

static int
compare_symbols(const void *a, const void *b)
{
   return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

static void
read_module(struct module *module, bool is_libclc)
{
   size_t size;
   module->words = (uint32_t *)os_read_file(module->path, &size);
   if (!module->words)
      err(EXIT_FAILURE, "%s", module->path);
   module->word_count = size / sizeof(uint32_t);

   tf_spirv_foreach(at, module->words, module->word_count) {
      if (tf_spirv_opcode(at) != SpvOpDecorate || at[2] != SpvDecorationLinkageAttributes ||
          at[tf_spirv_length(at) - 1] != SpvLinkageTypeExport)
         continue;
      const char *name = (const char *)&at[3];
      if (is_libclc ? tf_builtin_uses_libclc_symbol(name) : !strncmp(name, "_Z", 2))
         util_dynarray_append_typed(&symbols, struct symbol, ((struct symbol){name, module}));
   }
}

static void
pack_function(struct blob *out, const struct symbol *symbol)
{
   /* Linking copies only what is called, so a caller comes first. */
   const nir_shader *source = symbol->module->nir;
   nir_builder b = nir_builder_init_simple_shader(MESA_SHADER_KERNEL, source->options, "library");
   nir_shader *nir = b.shader;
   nir->info.cs.ptr_size = source->info.cs.ptr_size;
   nir_function *function =
      nir_function_clone(nir, nir_shader_get_function_for_name(source, symbol->name));
   nir_call_instr *call = nir_call_instr_create(nir, function);
   for (unsigned i = 0; i < function->num_params; i++) {
      const nir_parameter *parameter = &function->params[i];
      call->params[i] =
         nir_src_for_ssa(nir_undef(&b, parameter->num_components, parameter->bit_size));
   }
   nir_builder_instr_insert(&b, &call->instr);
   nir_link_shader_functions(nir, source);
   NIR_PASS(_, nir, nir_inline_functions);
   nir_foreach_function_safe(other, nir) {
      if (other != function && other->impl)
         exec_node_remove(&other->node);
   }

   NIR_PASS(_, nir, tf_nir_lower_conversions);
   NIR_PASS(_, nir, tf_nir_split_copies);
   NIR_PASS(_, nir, nir_lower_vars_to_explicit_types, nir_var_function_temp | nir_var_mem_constant,
            glsl_get_cl_type_size_align);
   nir->constant_data_size = 0; /* The tables stay in their variables. */
   tf_nir_tidy(nir);
   NIR_PASS(_, nir, tf_nir_lower_copies);
   tf_nir_tidy(nir);
   NIR_PASS(_, nir, tf_nir_split_private);
   tf_nir_simplify(nir);
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_all, NULL);
   nir_serialize(out, nir, false);
   ralloc_free(nir);
}

static void
pack(struct blob *out)
{
   uint32_t count = util_dynarray_num_elements(&symbols, struct symbol);
   qsort(symbols.data, count, sizeof(struct symbol), compare_symbols);
   blob_write_uint32(out, count);
   size_t position = blob_reserve_bytes(out, count * sizeof(struct tf_library_entry));
   util_dynarray_foreach(&symbols, struct symbol, symbol) {
      blob_align(out, sizeof(uint64_t));
      struct tf_library_entry entry = {.offset = out->size};
      if (snprintf(entry.symbol, sizeof(entry.symbol), "%s", symbol->name) >=
          (int)sizeof(entry.symbol))
         errx(EXIT_FAILURE, "the name %s is too long", symbol->name);
      pack_function(out, symbol);
      entry.size = out->size - entry.offset;
      blob_overwrite_bytes(out, position, &entry, sizeof(entry));
      position += sizeof(entry);
   }
}

int
main(int argc, char **argv)
{
   if (argc < 3)
      errx(2, "usage: pack-library OUTPUT LIBCLC.spv OURS.spv...");
   glsl_type_singleton_init_or_ref();
   void *mem_ctx = ralloc_context(NULL);
   util_dynarray_init(&symbols, mem_ctx);

   int count = argc - 2;
   struct module *modules = rzalloc_array(mem_ctx, struct module, count);
   for (int i = 0; i < count; i++) {
      modules[i].path = argv[i + 2];
      read_module(&modules[i], i == 0);
   }
   const struct tf_builtin_choice choice = {.has_symbol = has_symbol};
   for (struct module *module = modules; module < modules + count; module++) {
      char *log = ralloc_strdup(mem_ctx, "");
      module->nir =
         tf_nir_from_spirv(mem_ctx, module->words, module->word_count, NULL, &choice, &log);
      if (!module->nir)
         errx(EXIT_FAILURE, "%s: %s", module->path, log);
      NIR_PASS(_, module->nir, tf_nir_set_float_rules, 0);
      NIR_PASS(_, module->nir, tf_nir_lower_builtin_calls);
   }

   struct blob out;
   blob_init(&out);
   pack(&out);
   FILE *file = fopen(argv[1], "wb");
   if (!file || fwrite(out.data, out.size, 1, file) != 1 || fclose(file) != 0)
      err(EXIT_FAILURE, "%s", argv[1]);

   blob_finish(&out);
   for (int i = 0; i < count; i++)
      free(modules[i].words);
   ralloc_free(mem_ctx);
   return EXIT_SUCCESS;
}
