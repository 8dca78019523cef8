/* A child that has called exec always sends SIGCHLD and shows up in wait(). So a go-between, which
 * is cloned without an exit signal, spawns the server and exits, and init adopts the server. Both
 * borrow the application's memory rather than copy its page tables. */
#include "compile_server/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile_server/wire.h"
#include "util/tf_install.h"

#define GO_BETWEEN_STACK_SIZE ((size_t)256 * 1024)

/* glibc's other name for clone, which sanitizers do not mistake for a fork. */
extern __typeof__(clone) __clone; /* NOLINT(bugprone-reserved-identifier) */

struct launch {
   char *path;
   char **environment;
   posix_spawn_file_actions_t files;
   posix_spawnattr_t attributes;
   int error;
};

/* The application's variables, less those that inject code into a process. */
static char **
server_environment(void)
{
   size_t count = 0;
   while (environ && environ[count])
      count++;
   char **kept = calloc(count + 1, sizeof(*kept));
   for (size_t i = 0, n = 0; kept && i < count; i++) {
      if (strstr(environ[i], "LD_PRELOAD=") != environ[i] &&
          strstr(environ[i], "LD_AUDIT=") != environ[i])
         kept[n++] = environ[i];
   }
   return kept;
}

/* The server keeps none of the application's descriptors or signal settings, and its own process
 * group puts it out of reach of the terminal's Ctrl-C. A session of its own would escape `nice`. */
static bool
isolate(struct launch *launch, int socket)
{
   sigset_t all, none;
   sigfillset(&all);
   sigemptyset(&none);
   posix_spawn_file_actions_t *files = &launch->files;
   return !posix_spawn_file_actions_adddup2(files, socket, TF_SERVER_FD) &&
          !posix_spawn_file_actions_addclosefrom_np(files, TF_SERVER_FD + 1) &&
          !posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDWR, 0) &&
          !posix_spawn_file_actions_adddup2(files, STDIN_FILENO, STDOUT_FILENO) &&
          !posix_spawnattr_setsigdefault(&launch->attributes, &all) &&
          !posix_spawnattr_setsigmask(&launch->attributes, &none) &&
          !posix_spawnattr_setflags(&launch->attributes, POSIX_SPAWN_SETPGROUP |
                                                            POSIX_SPAWN_SETSIGDEF |
                                                            POSIX_SPAWN_SETSIGMASK);
}

static int
go_between(void *data)
{
   struct launch *launch = data;
   char *arguments[] = {launch->path, (char *)tf_build_id, NULL};
   pid_t server;
   launch->error = posix_spawn(&server, launch->path, &launch->files, &launch->attributes,
                               arguments, launch->environment);
   return 0;
}

static void
run_go_between(struct launch *launch, char *stack_top)
{
   /* The application's handlers must not run in the go-between. */
   sigset_t all, previous;
   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &previous);
   launch->error = 0;
   pid_t child = __clone(go_between, stack_top, CLONE_VM | CLONE_VFORK, launch);
   if (child < 0)
      launch->error = errno;
   else
      waitpid(child, NULL, __WALL);
   pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

int
tf_server_spawn(int socket)
{
   struct launch launch = {
      .path = tf_install_path(TF_SERVER_NAME),
      .environment = server_environment(),
      .error = ENOMEM,
   };
   char *stack = malloc(GO_BETWEEN_STACK_SIZE);
   posix_spawn_file_actions_init(&launch.files);
   posix_spawnattr_init(&launch.attributes);
   if (launch.path && launch.environment && stack && isolate(&launch, socket))
      run_go_between(&launch, stack + GO_BETWEEN_STACK_SIZE);
   posix_spawnattr_destroy(&launch.attributes);
   posix_spawn_file_actions_destroy(&launch.files);
   free(stack);
   free(launch.environment);
   free(launch.path);
   return launch.error;
}
