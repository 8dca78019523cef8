#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cc.h"
#include "util/ralloc.h"

/* So that an endless input ends in a message. */
#define MAX_INPUT_SIZE ((size_t)1 << 28)

struct cc_bytes
cc_read_file(void *mem_ctx, const char *path)
{
   bool is_stream = strcmp(path, "-") == 0;
   FILE *file = is_stream ? stdin : fopen(path, "rbe");
   char *data = NULL;
   size_t size = 0;
   for (size_t room = 1 << 16; file && !feof(file) && !ferror(file); room *= 2) {
      if (room > MAX_INPUT_SIZE)
         cc_fail(EXIT_FAILURE, "cannot read %s: %s", path, strerror(EFBIG));
      data = cc_allocated(reralloc_size(mem_ctx, data, room + 1));
      size += fread(data + size, 1, room - size, file);
      data[size] = '\0';
   }
   if (!file || ferror(file))
      cc_fail(EXIT_FAILURE, "cannot read %s: %s", is_stream ? "standard input" : path,
              strerror(errno));
   if (!data)
      cc_fail(EXIT_USAGE, "standard input is named twice");
   if (!is_stream)
      fclose(file);
   return (struct cc_bytes){data, size};
}

void
cc_write_file(const char *path, struct cc_bytes bytes)
{
   signal(SIGXFSZ, SIG_IGN);
   bool is_stream = strcmp(path, "-") == 0;
   FILE *file = is_stream ? stdout : fopen(path, "wbe");
   bool is_written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
   if (file && fclose(file) == 0 && is_written)
      return;
   int error = errno;
   /* make would take half a file for a finished one. */
   struct stat status;
   if (file && !is_stream && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
      unlink(path);
   cc_fail(EXIT_FAILURE, "cannot write %s: %s", is_stream ? "standard output" : path,
           strerror(error));
}

bool
cc_is_same_file(const char *a, const char *b)
{
   struct stat first, second;
   return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
          first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
