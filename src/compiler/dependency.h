/* What a compilation saw of the file system. A cached result holds for as long as every path that
 * Clang tried, found or not, still leads to the same thing. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "util/blob.h"
#include "util/mesa-blake3.h"

enum tf_dependency_kind {
   TF_DEPENDENCY_MISSING, /* Or unreadable, or a device or a pipe. */
   TF_DEPENDENCY_FOLDER,
   TF_DEPENDENCY_FILE,
   TF_DEPENDENCY_TOO_LARGE,
};

struct tf_dependency {
   enum tf_dependency_kind kind;
   struct stat status;
   char *text; /* Of a file, followed by a zero. From malloc. */
   size_t size;
};

struct tf_dependency tf_dependency_read(const char *path);

/* A list is any number of these records, then the end. */
void tf_dependency_write(struct blob *list, const char *path, const struct tf_dependency *seen);
void tf_dependency_write_end(struct blob *list);

/* Both move the reader past a list; the first only if it returns true. */
bool tf_dependencies_are_current(struct blob_reader *list);
void tf_dependencies_skip(struct blob_reader *list);
