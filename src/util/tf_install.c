#include "util/tf_install.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static char library_path[PATH_MAX];
static const char *library_folder;

/* At load time, as the loader may hold a relative path and the application may change folder. */
__attribute__((constructor)) static void
find_library_folder(void)
{
   Dl_info library;
   if (dladdr(library_path, &library) && realpath(library.dli_fname, library_path))
      library_folder = dirname(library_path);
}

void
tf_install_find_from_program(void)
{
   library_folder =
      realpath("/proc/self/exe", library_path) ? dirname(dirname(library_path)) : NULL;
}

char *
tf_install_path(const char *name)
{
   char *path;
   if (!library_folder || asprintf(&path, "%s/trefoil/%s", library_folder, name) < 0)
      return NULL;
   return path;
}
