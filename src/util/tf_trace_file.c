#include "util/tf_trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/os_file.h"
#include "util/tf_debug.h"

#define HEAD "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define TAIL "\n]}\n"
#define LENGTH(text) ((off_t)sizeof(text) - 1)

/* The bytes that stand for two locks. Every process that has the file open shares the first, also
 * through a fork. The second belongs to the one process that is writing. */
enum lock {
   IN_USE,
   WRITING,
};

static char name_pattern[PATH_MAX], path[PATH_MAX];
static int file = -1;
static struct stat identity;
static pid_t opener;

static bool
set_lock(int command, enum lock byte, short type)
{
   struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
   return TEMP_FAILURE_RETRY(fcntl(file, command, &range)) == 0;
}

static bool
give_up(const char *reason)
{
   tf_warn("TREFOIL_TRACE: cannot write %s: %s", path, reason);
   if (file >= 0)
      close(file);
   file = -1;
   return false;
}

static bool
expand_pattern(void)
{
   size_t length = 0;
   for (const char *c = name_pattern; *c && length < sizeof(path); c++) {
      bool is_id = c[0] == '%' && c[1] == 'p';
      length += is_id ? snprintf(path + length, sizeof(path) - length, "%d", getpid())
                      : snprintf(path + length, sizeof(path) - length, "%c", *c);
      c += is_id;
   }
   return length < sizeof(path) - 1;
}

/* Writing past the process's limit would raise a signal. */
static bool
may_grow_to(off_t size)
{
   struct rlimit limit;
   errno = EFBIG;
   return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size <= limit.rlim_cur;
}

static bool
write_ending(off_t place, const char *text, size_t size)
{
   const struct iovec parts[] = {{(void *)text, size}, {TAIL, LENGTH(TAIL)}};
   off_t total = (off_t)size + LENGTH(TAIL);
   if (!may_grow_to(place + total))
      return false;
   errno = ENOSPC; /* For a short write. */
   return pwritev(file, parts, ARRAY_SIZE(parts), place) == total;
}

static bool
open_file(void)
{
   opener = getpid();
   if (!expand_pattern())
      return give_up(strerrordesc_np(ENAMETOOLONG));
   int opened = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0644);
   if (opened < 0)
      return give_up(strerrordesc_np(errno));
   /* The copy cannot take the place of a standard stream that the application has closed. */
   file = os_dupfd_cloexec(opened);
   close(opened);
   if (fstat(file, &identity) || !S_ISREG(identity.st_mode))
      return give_up("it is not a regular file");

   set_lock(F_SETLKW, WRITING, F_WRLCK);
   bool is_shared = !set_lock(F_OFD_SETLK, IN_USE, F_WRLCK) && errno == EAGAIN;
   if (!is_shared && (ftruncate(file, 0) || !write_ending(0, HEAD, LENGTH(HEAD))))
      return give_up(strerrordesc_np(errno));
   set_lock(F_OFD_SETLK, IN_USE, F_RDLCK);
   set_lock(F_SETLK, WRITING, F_UNLCK);
   return true;
}

bool
tf_trace_file_open(const char *pattern)
{
   snprintf(name_pattern, sizeof(name_pattern), "%s", pattern);
   return open_file();
}

/* An application that closes all its descriptors may have put a file of its own in our place. */
static bool
is_still_ours(void)
{
   struct stat now;
   return fstat(file, &now) == 0 && now.st_dev == identity.st_dev && now.st_ino == identity.st_ino;
}

static const char *
append_locked(const char *events, size_t size)
{
   off_t end = lseek(file, 0, SEEK_END) - LENGTH(TAIL);
   if (end < LENGTH(HEAD))
      return "it was cut short";
   size_t comma = end == LENGTH(HEAD);
   if (write_ending(end, events + comma, size - comma))
      return NULL;
   const char *reason = strerrordesc_np(errno);
   if (write_ending(end, "", 0) && ftruncate(file, end + LENGTH(TAIL)))
      reason = strerrordesc_np(errno);
   return reason;
}

void
tf_trace_file_append(const char *events, size_t size)
{
   if (file < 0 || !size)
      return;
   if (!is_still_ours()) {
      file = -1;
      give_up("the application has closed it");
      return;
   }
   if (opener != getpid() && strstr(name_pattern, "%p")) {
      close(file);
      file = -1;
      if (!open_file())
         return;
   }
   set_lock(F_SETLKW, WRITING, F_WRLCK);
   const char *failure = append_locked(events, size);
   set_lock(F_SETLK, WRITING, F_UNLCK);
   if (failure)
      give_up(failure);
}
