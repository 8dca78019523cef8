#include "util/tf_topology.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/macros.h"

static struct tf_topology topology;

/* Reads up to two numbers. One that is absent, negative or "max" is no limit. */
static void
read_limits(const char *controller, const char *group, const char *name, double limits[2])
{
   char path[PATH_MAX], line[64] = "";
   snprintf(path, sizeof(path), "/sys/fs/cgroup/%s%s/%s", controller, group, name);
   FILE *file = fopen(path, "re");
   char *next = file && fgets(line, sizeof(line), file) ? line : "";
   if (file)
      fclose(file);
   for (unsigned i = 0; i < 2; i++) {
      long long value = strtoll(next, &next, 10);
      limits[i] = value > 0 ? (double)value : INFINITY;
   }
}

static void
apply_group(const char *controller, const char *group)
{
   double cpu[2] = {INFINITY, 1}, period[2], memory[2] = {INFINITY};
   if (!*controller) {
      read_limits(controller, group, "cpu.max", cpu);
      read_limits(controller, group, "memory.max", memory);
   } else if (strcmp(controller, "memory") == 0) {
      read_limits(controller, group, "memory.limit_in_bytes", memory);
   } else if (strcmp(controller, "cpu") == 0 || strcmp(controller, "cpu,cpuacct") == 0) {
      read_limits(controller, group, "cpu.cfs_quota_us", cpu);
      read_limits(controller, group, "cpu.cfs_period_us", period);
      cpu[1] = period[0];
   }
   if (isfinite(cpu[0]) && isfinite(cpu[1]))
      topology.cores = (unsigned)fmin(topology.cores, ceil(cpu[0] / cpu[1]));
   topology.memory = (uint64_t)fmin((double)topology.memory, memory[0]);
}

/* Each line is "id:controllers:path", and the limits of a group's ancestors hold too. */
static void
apply_control_groups(void)
{
   FILE *file = fopen("/proc/self/cgroup", "re");
   if (!file)
      return;
   char line[PATH_MAX];
   while (fgets(line, sizeof(line), file)) {
      char *rest = line;
      strsep(&rest, ":");
      const char *controller = strsep(&rest, ":");
      char *group = strsep(&rest, "\n");
      for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
         *end = '\0';
         apply_group(controller, group);
      }
   }
   fclose(file);
}

static bool
read_cache_fact(int cpu, const char *name, char *line, int size)
{
   char path[96];
   snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/cache/index3/%s", cpu, name);
   FILE *file = fopen(path, "re");
   bool has_line = file && fgets(line, size, file);
   if (file)
      fclose(file);
   return has_line;
}

/* The C library may count the caches of a whole socket, of which each core reaches only one. */
static size_t
reachable_cache_size(void)
{
   char size[32], sharers[1024];
   int cpu = sched_getcpu();
   if (!read_cache_fact(cpu, "size", size, sizeof(size)) ||
       !read_cache_fact(cpu, "shared_cpu_map", sharers, sizeof(sharers)))
      return MAX2(sysconf(_SC_LEVEL3_CACHE_SIZE), 0);
   unsigned count = 0;
   for (char *rest = sharers; rest;)
      count += __builtin_popcountl(strtoul(strsep(&rest, ","), NULL, 16));
   return (strtoul(size, NULL, 10) << 10) * DIV_ROUND_UP(topology.cores, MAX2(count, 1));
}

static void
measure(void)
{
   cpu_set_t allowed;
   topology.cores = sched_getaffinity(getpid(), sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : sysconf(_SC_NPROCESSORS_ONLN);
   topology.memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
   size_t cache_size = reachable_cache_size();
   topology.cache_size = MAX2(cache_size, 1 << 20);
   topology.cache_line_size = MAX2(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 64);
   apply_control_groups();
}

const struct tf_topology *
tf_topology(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, measure);
   return &topology;
}

/* The number after the colon, if any, in the first line that starts with the label; or 0. */
static unsigned
read_number(const char *path, const char *label)
{
   FILE *file = fopen(path, "re");
   if (!file)
      return 0;
   char line[256];
   unsigned number = 0;
   while (!number && fgets(line, sizeof(line), file)) {
      const char *colon = strchr(line, ':');
      if (strncmp(line, label, strlen(label)) == 0)
         number = strtoul(colon ? colon + 1 : line, NULL, 10);
   }
   fclose(file);
   return number;
}

/* A virtual machine tells only the present rate. */
unsigned
tf_topology_clock(void)
{
   unsigned khz = read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
   return khz ? khz / 1000 : read_number("/proc/cpuinfo", "cpu MHz");
}
