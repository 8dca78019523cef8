#include "files.h"

#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

#include "test.h"

static char folder[] = "/tmp/trefoil-test-XXXXXX";
static pid_t owner;

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
   return remove(path);
}

__attribute__((destructor)) static void
remove_folder(void)
{
   if (owner == getpid())
      nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

bool
tf_enter_scratch_folder(void)
{
   if (!mkdtemp(folder))
      return false;
   owner = getpid();
   return chdir(folder) == 0;
}

void
tf_write_file(const char *path, const char *text)
{
   FILE *file = fopen(path, "w");
   TF_CHECK_MSG(file, "cannot write %s", path);
   bool written = fputs(text, file) >= 0;
   TF_CHECK(fclose(file) == 0 && written);
}

void
tf_cover_folder(const char *path, const char *size)
{
   char options[32];
   snprintf(options, sizeof(options), "size=%s,mode=700", size);
   if (unshare(CLONE_NEWNS) || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
       mount("none", path, "tmpfs", 0, options))
      tf_test_skip("not permitted to mount a file system");
}
