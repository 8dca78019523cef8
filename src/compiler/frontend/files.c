#include "compiler/frontend/files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/dependency.h"
#include "compiler/program_limits.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/tf_text.h"

#define NO_DEVICE UINT32_MAX

static const char prelude[] = {
#include "prelude.inc"
   0};

static const char long_long[] = {
#include "long_long.inc"
   0};

/* A copy, so that Clang's installation is not needed. */
static const char clang_header[] = {
#include "clang_header.inc"
   0};

/* Both tables map paths to a tf_clang_file. */
struct tf_files {
   struct hash_table *embedded; /* By simplified path. */
   struct hash_table *real;     /* By the path as given; NULL for a missing file. */
   struct blob *dependencies;
};

/* Drops "." and "folder/..". */
static char *
simplify_path(void *mem_ctx, const char *path)
{
   char *result = ralloc_size(mem_ctx, strlen(path) + 2), *end = result;
   if (*path == '/')
      *end++ = '/';
   char *root = end;
   while (*(path += strspn(path, "/"))) {
      size_t length = strcspn(path, "/");
      bool is_dots = length <= 2 && strspn(path, ".") == length;
      if (is_dots && length == 2 && end > root) {
         char *slash = memrchr(root, '/', end - root);
         end = slash ? slash : root;
      } else if (!is_dots || length == 2) {
         if (end > root)
            *end++ = '/';
         end = mempcpy(end, path, length);
         root = is_dots ? end : root;
      }
      path += length;
   }
   *end = '\0';
   return result;
}

static void
embed_one(struct tf_files *files, const char *path, const char *text)
{
   if (_mesa_hash_table_search(files->embedded, path))
      return;
   struct tf_clang_file *file = ralloc(files, struct tf_clang_file);
   *file = (struct tf_clang_file){text, text ? strlen(text) : 0, NO_DEVICE,
                                  _mesa_hash_table_num_entries(files->embedded)};
   _mesa_hash_table_insert(files->embedded, path, file);
}

static void
embed(struct tf_files *files, const char *path, const char *text)
{
   path = simplify_path(files, path);
   embed_one(files, path, text);
   for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
      embed_one(files, ralloc_strndup(files, path, slash - path), NULL);
}

/* Clang skips a byte-order mark only at the start of a file, but applications put text in front of
 * the files that they load. */
static char *
prepare_source(void *mem_ctx, const char *source)
{
   char *text = ralloc_asprintf(mem_ctx, "#line 1 \"program.cl\"\n%s", source);
   char *end = text;
   const char *rest = text;
   for (const char *mark; (mark = strstr(rest, "\n" TF_BYTE_ORDER_MARK));) {
      size_t length = mark + 1 - rest;
      memmove(end, rest, length);
      end += length;
      rest = mark + strlen("\n" TF_BYTE_ORDER_MARK);
   }
   memmove(end, rest, strlen(rest) + 1);
   return text;
}

struct tf_files *
tf_files_create(void *mem_ctx, const char *source, struct blob *dependencies)
{
   struct tf_files *files = ralloc(mem_ctx, struct tf_files);
   files->embedded = _mesa_string_hash_table_create(files);
   files->real = _mesa_string_hash_table_create(files);
   files->dependencies = dependencies;
   embed(files, TF_FILES_PRELUDE, prelude);
   embed(files, TF_FILES_BUILT_IN_FOLDER "/opencl-c-base.h", clang_header);
   embed(files, TF_FILES_LONG_LONG, long_long);
   embed(files, TF_FILES_EMPTY, "");
   embed(files, TF_FILES_SOURCE, prepare_source(files, source));
   embed_one(files, "", NULL); /* The current folder, which a header named "../x.h" lies in. */
   return files;
}

void
tf_files_add_header(struct tf_files *files, const char *name, const char *text)
{
   embed(files, *name == '/' ? name : ralloc_asprintf(files, TF_FILES_PROGRAM_FOLDER "/%s", name),
         text);
}

void
tf_files_add_precompiled(struct tf_files *files, const char *bytes, size_t size)
{
   embed_one(files, TF_FILES_PRECOMPILED, bytes);
   struct tf_clang_file *file =
      _mesa_hash_table_search(files->embedded, TF_FILES_PRECOMPILED)->data;
   *file = (struct tf_clang_file){bytes, size, NO_DEVICE, file->inode};
}

static bool
is_in_word(char c)
{
   return isalnum((unsigned char)c) || c == '_';
}

static bool
has_word(const char *text, const char *word)
{
   for (const char *at = text; *word && (at = strstr(at, word)); at++) {
      if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
         return true;
   }
   return false;
}

bool
tf_files_declarations_mention(const char *name)
{
   return has_word(prelude, name) || has_word(clang_header, name);
}

static struct tf_clang_file *
read_real(struct tf_files *files, const char *path)
{
   struct tf_dependency seen = tf_dependency_read(path);
   tf_dependency_write(files->dependencies, path, &seen);
   if (seen.kind == TF_DEPENDENCY_MISSING)
      return NULL;
   if (seen.kind == TF_DEPENDENCY_TOO_LARGE)
      seen.size = asprintf(&seen.text, "#error this file takes more than the limit of %u MiB\n",
                           TF_MAX_PROGRAM_MIB);
   struct tf_clang_file *file = ralloc(files, struct tf_clang_file);
   *file = (struct tf_clang_file){seen.text ? ralloc_memdup(files, seen.text, seen.size + 1) : NULL,
                                  seen.size, seen.status.st_dev, seen.status.st_ino};
   free(seen.text);
   return file;
}

const struct tf_clang_file *
tf_files_find(void *data, const char *path)
{
   struct tf_files *files = data;
   struct hash_entry *entry = _mesa_hash_table_search(files->embedded, simplify_path(files, path));
   if (entry)
      return entry->data;
   if (!*path || strncmp(path, TF_FILES_PROGRAM_FOLDER, strlen(TF_FILES_PROGRAM_FOLDER)) == 0)
      return NULL;

   /* Each path is read once, so that the record is true even if the file changes meanwhile. */
   entry = _mesa_hash_table_search(files->real, path);
   if (!entry)
      entry =
         _mesa_hash_table_insert(files->real, ralloc_strdup(files, path), read_real(files, path));
   return entry->data;
}
