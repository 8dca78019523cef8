/* A C face for Clang and the SPIR-V translator. Each function appends its diagnostics to *log, a
 * ralloc string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tf_clang_file {
   const char *text; /* Followed by a zero. NULL for a folder. */
   size_t size;
   uint64_t device, inode; /* The same for all paths to one file. */
};

struct tf_clang_run {
   const char *const *arguments; /* Those of clang -cc1. */
   unsigned argument_count;

   /* Clang's only way to the file system. It returns NULL if there is no such file or folder. */
   const struct tf_clang_file *(*find)(void *files, const char *path);
   void *files;
   bool takes_ptx; /* Inline assembly has the syntax and the constraints of PTX. */

   bool read_clock; /* Set if the program expanded __DATE__ or __TIME__. */
};

/* Returns the IR as Clang emits it, before any pass; or NULL. */
LLVMModuleRef tf_clang_compile(struct tf_clang_run *run, LLVMContextRef context, char **log);

/* Returns the file as a precompiled header, followed by a zero; or NULL if Clang had anything to
 * say. It belongs to mem_ctx. */
const char *tf_clang_precompile(void *mem_ctx, struct tf_clang_run *run, size_t *size);

struct tf_words {
   const uint32_t *data;
   size_t count;
};

struct tf_translator_options {
   uint32_t max_version; /* As in a module's header. */
   const char *const *extensions;
   unsigned extension_count;
   bool always_contract; /* Whether ContractionOff is never set. */
};

/* Rewrites the module as it goes. The words belong to mem_ctx, and are NULL after a failure. */
struct tf_words tf_translate_to_spirv(void *mem_ctx, LLVMModuleRef module,
                                      const struct tf_translator_options *options, char **log);

#ifdef __cplusplus
}
#endif
