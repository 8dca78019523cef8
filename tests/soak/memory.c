/* The resident memory of this process and of its compile servers. */
#include <glob.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "soak.h"

/* A server's parent exits at once. As our children, they can be told from other programs'. */
void
adopt_servers(void)
{
   prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* Zero if the process has gone. */
static long
read_field(const char *path, const char *label)
{
   FILE *file = fopen(path, "r");
   char line[256];
   long value = 0;
   while (file && fgets(line, sizeof(line), file)) {
      if (strncmp(line, label, strlen(label)) == 0)
         value = strtol(line + strlen(label), NULL, 10);
   }
   if (file)
      fclose(file);
   return value;
}

static double
resident(const char *path)
{
   return (double)read_field(path, "VmRSS:") / 1024;
}

struct usage
measure_usage(void)
{
   while (waitpid(-1, NULL, WNOHANG) > 0)
      continue;
   /* Each of malloc's many arenas would keep the most that it has ever held. */
   malloc_trim(0);
   struct usage usage = {resident("/proc/self/status"),
                         .heap = (double)mallinfo2().uordblks / (1 << 20)};
   glob_t processes;
   glob("/proc/[0-9]*/status", 0, NULL, &processes);
   for (size_t i = 0; i < processes.gl_pathc; i++) {
      if (read_field(processes.gl_pathv[i], "PPid:") == getpid()) {
         usage.servers++;
         usage.largest_server = fmax(usage.largest_server, resident(processes.gl_pathv[i]));
      }
   }
   globfree(&processes);
   return usage;
}
