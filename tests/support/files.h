/* Files for tests. */
#pragma once

#include <stdbool.h>

/* Makes a new folder the current one. It is removed when this process, not a child, exits. */
bool tf_enter_scratch_folder(void);

void tf_write_file(const char *path, const char *text);

/* Covers a folder with an empty file system of that size, for this process and its children alone.
 * Skips the test where that is not permitted. The process must have no other thread. */
void tf_cover_folder(const char *path, const char *size);
