/* TREFOIL_PERF. A profiler names code by the file that it was mapped from, so each variant is
 * written to one and run from there. Unlike a map of addresses, that gives lines and instructions
 * too, and stays right when unloaded code makes way for other code. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drivers/cpu/cpu.h"
#include "util/tf_debug.h"

#define SUFFIX ".so"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define MAX_NAME_LENGTH 100

static bool
write_file(int file, const struct blob *elf)
{
   /* Writing past the process's limit would raise a signal. */
   struct rlimit limit;
   errno = EFBIG;
   if (getrlimit(RLIMIT_FSIZE, &limit) || elf->size > limit.rlim_cur)
      return false;
   errno = ENOSPC; /* For a short write. */
   return write(file, elf->data, elf->size) == (ssize_t)elf->size;
}

/* The file is new, private and unpredictably named, so no one else can have put code in it. */
static void *
map_new_file(const char *folder, const struct tf_cpu_listing *listing, const struct blob *elf)
{
   char path[PATH_MAX];
   int length = MIN2(strspn(listing->kernel, PLAIN_CHARACTERS), MAX_NAME_LENGTH);
   snprintf(path, sizeof(path), "%s/%s%.*s-XXXXXX" SUFFIX, folder, length ? "" : "kernel", length,
            listing->kernel);
   mkdir(folder, S_IRWXU);
   int file = mkostemps(path, strlen(SUFFIX), O_CLOEXEC);
   if (file < 0)
      return MAP_FAILED;
   void *mapping = write_file(file, elf) ? mmap(NULL, listing->code_size, PROT_READ | PROT_EXEC,
                                                MAP_PRIVATE | MAP_POPULATE, file, getpagesize())
                                         : MAP_FAILED;
   int error = errno;
   if (mapping == MAP_FAILED)
      unlink(path);
   close(file);
   errno = error;
   return mapping;
}

void *
tf_cpu_map_for_profiler(const struct tf_cpu_listing *listing)
{
   static atomic_flag has_warned = ATOMIC_FLAG_INIT;
   const char *folder = secure_getenv("TREFOIL_PERF");
   if (!folder || !*folder)
      return MAP_FAILED;
   struct blob elf;
   blob_init(&elf);
   void *mapping = tf_cpu_write_elf(&elf, listing, getpagesize(), true)
                      ? map_new_file(folder, listing, &elf)
                      : MAP_FAILED;
   if (mapping == MAP_FAILED && !atomic_flag_test_and_set(&has_warned))
      tf_warn("TREFOIL_PERF: cannot run code from %s: %s", folder, strerrordesc_np(errno));
   blob_finish(&elf);
   return mapping;
}
