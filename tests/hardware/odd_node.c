/* Loaded before the drm-shim, this makes its render node seem to be another vendor's
 * (ODD_NODE_VENDOR), or closed to the user (ODD_NODE_DENIED). */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FILE *
fopen64(const char *path, const char *mode)
{
   char *vendor = getenv("ODD_NODE_VENDOR");
   if (vendor && strstr(path, "/device/vendor"))
      return fmemopen(vendor, strlen(vendor), "r");
   __typeof__(fopen64) *next = dlsym(RTLD_NEXT, "fopen64");
   return next(path, mode);
}

int open64(const char *path, int flags, ...);

int
open64(const char *path, int flags, ...)
{
   if (getenv("ODD_NODE_DENIED") && strstr(path, "/dev/dri/")) {
      errno = EACCES;
      return -1;
   }
   va_list rest;
   va_start(rest, flags);
   unsigned mode = va_arg(rest, unsigned);
   va_end(rest);
   __typeof__(open64) *next = dlsym(RTLD_NEXT, "open64");
   return next(path, flags, mode);
}
