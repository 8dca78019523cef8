/* The files that Clang sees: the program, its embedded headers and the built-in declarations, laid
 * over the real file system, of which every use is recorded. */
#pragma once

#include "compiler/frontend/toolchain.h"
#include "util/blob.h"

/* The folder of the source and of the embedded headers. */
#define TF_FILES_PROGRAM_FOLDER "<program>"
#define TF_FILES_SOURCE TF_FILES_PROGRAM_FOLDER "/<source>"
#define TF_FILES_BUILT_IN_FOLDER "/<built-in>"
#define TF_FILES_PRELUDE TF_FILES_BUILT_IN_FOLDER "/prelude.cl"
#define TF_FILES_PRECOMPILED TF_FILES_BUILT_IN_FOLDER "/prelude.pch"
#define TF_FILES_LONG_LONG TF_FILES_BUILT_IN_FOLDER "/long_long.cl"
#define TF_FILES_EMPTY TF_FILES_BUILT_IN_FOLDER "/empty.cl"

struct tf_files;

/* A ralloc context. It appends a record to the list of dependencies for each real path tried. */
struct tf_files *tf_files_create(void *mem_ctx, const char *source, struct blob *dependencies);

/* The first of a name wins. The text must outlive the files. */
void tf_files_add_header(struct tf_files *files, const char *name, const char *text);

/* The bytes are followed by a zero, and must outlive the files. */
void tf_files_add_precompiled(struct tf_files *files, const char *bytes, size_t size);

/* Whether the text of the built-in declarations has this word. */
bool tf_files_declarations_mention(const char *name);

/* For tf_clang_run; the data is a tf_files. */
const struct tf_clang_file *tf_files_find(void *data, const char *path);
