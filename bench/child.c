#include "child.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

#define RECORD_MARK "@result"

bool bench_is_child;
const struct bench_case *bench_current_case;
const char *const bench_status_names[4] = {"ok", "skipped", "wrong", "failed"};

/* Everything that tells some driver where its caches are. */
static const char *const cache_variables[] = {
   "HOME",
   "XDG_CACHE_HOME",
   "POCL_CACHE_DIR",
   "MESA_SHADER_CACHE_DIR",
   "NEO_CACHE_DIR",
   "CUDA_CACHE_PATH",
   "__GL_SHADER_DISK_CACHE_PATH",
};

static char cache_folder[PATH_MAX];

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
   remove(path);
   return 0;
}

void
bench_clear_child_caches(void)
{
   if (cache_folder[0])
      nftw(cache_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
   cache_folder[0] = '\0';
}

static void
make_cache_folder(void)
{
   const char *temporary = getenv("TMPDIR");
   snprintf(cache_folder, sizeof(cache_folder), "%s/trefoil-bench-XXXXXX",
            temporary ? temporary : P_tmpdir);
   if (!mkdtemp(cache_folder))
      bench_stop(BENCH_FAILED, "cannot make %.200s", cache_folder);
}

/* The array is the caller's to free. */
static char **
child_environment(void)
{
   static char settings[COUNT(cache_variables)][PATH_MAX + 32];
   size_t inherited = 0, count = 0;
   while (environ[inherited])
      inherited++;
   char **environment = calloc(inherited + COUNT(settings) + 1, sizeof(char *));
   if (!environment)
      bench_stop(BENCH_FAILED, "no host memory");

   for (; count < COUNT(settings); count++) {
      snprintf(settings[count], sizeof(settings[0]), "%s=%s", cache_variables[count], cache_folder);
      environment[count] = settings[count];
   }
   for (size_t i = 0; i < inherited; i++) {
      bool replaced = false;
      for (size_t k = 0; k < COUNT(settings); k++)
         replaced |= strncmp(environ[i], settings[k], strlen(cache_variables[k]) + 1) == 0;
      if (!replaced)
         environment[count++] = environ[i];
   }
   return environment;
}

/* Returns the child's output. */
static FILE *
spawn_child(pid_t *pid)
{
   char seconds[32], device[16];
   snprintf(seconds, sizeof(seconds), "%g", bench_seconds_per_case);
   snprintf(device, sizeof(device), "%u", bench_device_index);
   char *arguments[] = {"trefoil-bench",
                        "--seconds",
                        seconds,
                        "--device",
                        device,
                        "--child",
                        (char *)bench_current_case->name,
                        NULL};
   int output[2];
   if (pipe2(output, O_CLOEXEC) != 0)
      bench_stop(BENCH_FAILED, "cannot make a pipe");

   char **environment = child_environment();
   posix_spawn_file_actions_t actions;
   posix_spawn_file_actions_init(&actions);
   posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
   int error = posix_spawn(pid, "/proc/self/exe", &actions, NULL, arguments, environment);
   posix_spawn_file_actions_destroy(&actions);
   free(environment);
   close(output[1]);
   FILE *stream = error ? NULL : fdopen(output[0], "r");
   if (!stream) {
      close(output[0]);
      bench_stop(BENCH_FAILED, "cannot start a child");
   }
   return stream;
}

void
bench_write_record(const struct bench_result *result)
{
   printf("\n" RECORD_MARK " %s %.17g %s\n", bench_status_names[result->status], result->seconds,
          result->reason);
   fflush(stdout);
}

static struct bench_result
read_record(FILE *stream)
{
   struct bench_result result = {BENCH_FAILED, 0, "the child gave no result"};
   char line[512], status[16];
   while (fgets(line, sizeof(line), stream)) {
      if (sscanf(line, RECORD_MARK " %15s %lg %255[^\n]", status, &result.seconds, result.reason) <
          2)
         continue;
      for (unsigned i = 0; i < COUNT(bench_status_names); i++) {
         if (strcmp(status, bench_status_names[i]) == 0)
            result.status = i;
      }
      break;
   }
   return result;
}

double
bench_run_child(void)
{
   if (!cache_folder[0])
      make_cache_folder();
   pid_t pid;
   FILE *output = spawn_child(&pid);
   struct bench_result result = read_record(output);
   int exit_status = 0;
   waitpid(pid, &exit_status, 0);
   fclose(output);
   if (result.status != BENCH_OK)
      bench_stop(result.status, "%s", result.reason);
   if (exit_status != 0)
      bench_stop(BENCH_FAILED, "the child ended with wait status %#x", exit_status);
   return result.seconds;
}
