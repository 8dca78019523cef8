#include "compiler/dependency.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/program_limits.h"
#include "util/os_file.h"

struct tf_dependency
tf_dependency_read(const char *path)
{
   struct tf_dependency seen = {TF_DEPENDENCY_MISSING};
   if (stat(path, &seen.status))
      return seen;
   if (S_ISDIR(seen.status.st_mode))
      seen.kind = TF_DEPENDENCY_FOLDER;
   else if ((size_t)seen.status.st_size > TF_MAX_PROGRAM_SIZE)
      seen.kind = TF_DEPENDENCY_TOO_LARGE;
   else if (S_ISREG(seen.status.st_mode) && (seen.text = os_read_file(path, &seen.size)))
      seen.kind = TF_DEPENDENCY_FILE;
   return seen;
}

static void
fingerprint(const struct tf_dependency *seen, blake3_hash result)
{
   if (seen->kind == TF_DEPENDENCY_FILE)
      _mesa_blake3_compute(seen->text, seen->size, result);
   else
      memset(result, (int)seen->kind, BLAKE3_OUT_LEN);
}

void
tf_dependency_write(struct blob *list, const char *path, const struct tf_dependency *seen)
{
   blake3_hash hash;
   fingerprint(seen, hash);
   blob_write_string(list, path);
   blob_write_bytes(list, hash, sizeof(hash));
}

void
tf_dependency_write_end(struct blob *list)
{
   blob_write_string(list, "");
}

/* Returns the record's fingerprint, or NULL at the end. */
static const void *
next_record(struct blob_reader *list, const char **path)
{
   *path = blob_read_string(list);
   return *path && **path ? blob_read_bytes(list, BLAKE3_OUT_LEN) : NULL;
}

bool
tf_dependencies_are_current(struct blob_reader *list)
{
   const char *path;
   for (const void *recorded; (recorded = next_record(list, &path));) {
      struct tf_dependency seen = tf_dependency_read(path);
      blake3_hash hash;
      fingerprint(&seen, hash);
      free(seen.text);
      if (memcmp(hash, recorded, sizeof(hash)) != 0)
         return false;
   }
   return !list->overrun;
}

void
tf_dependencies_skip(struct blob_reader *list)
{
   const char *path;
   while (next_record(list, &path))
      continue;
}
