#include "compile_server/guard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/macros.h"
#include "util/tf_topology.h"

#define MIB ((uint64_t)1 << 20)
#define MAX_MEMORY (8192 * MIB)
#define MAX_GROWTH (256 * MIB)
#define MAX_SECONDS 600
#define CHECKS_PER_SECOND 20

static int memory_statistics;
static uint64_t page_size, memory_limit, initial_memory;
static volatile sig_atomic_t is_serving, checks_made;

/* An address-space limit would count reservations, and getrusage counts the application's peak. */
static uint64_t
resident_memory(void)
{
   char text[64] = "";
   if (pread(memory_statistics, text, sizeof(text) - 1, 0) <= 0)
      return 0;
   uint64_t pages = 0;
   for (const char *c = text + strcspn(text, " ") + 1; *c >= '0' && *c <= '9'; c++)
      pages = pages * 10 + (*c - '0');
   return pages * page_size;
}

bool
tf_guard_reply(struct tf_reply_header header, const void *data, const char *log)
{
   off_t output_size = lseek(STDERR_FILENO, 0, SEEK_CUR);
   header.output_size = MAX2(output_size, 0);
   bool sent = tf_wire_send(TF_SERVER_FD, &header, sizeof(header)) &&
               tf_wire_send(TF_SERVER_FD, data, header.size) &&
               tf_wire_send(TF_SERVER_FD, log, header.log_size);
   for (off_t done = 0; sent && done < output_size;) {
      char chunk[4096];
      ssize_t count = pread(STDERR_FILENO, chunk, MIN2(output_size - done, 4096), done);
      sent = count > 0 && tf_wire_send(TF_SERVER_FD, chunk, count);
      done += count;
   }
   return sent && lseek(STDERR_FILENO, 0, SEEK_SET) == 0;
}

static _Noreturn void
give_up(const char *log)
{
   if (is_serving) {
      is_serving = false;
      tf_guard_reply((struct tf_reply_header){.is_last = true, .log_size = strlen(log)}, NULL, log);
   }
   _exit(EXIT_FAILURE);
}

static void
report_crash(int signal)
{
   give_up(signal == SIGSEGV
              ? "error: the compiler crashed, or the program is nested too deeply for its stack\n"
              : "error: the compiler aborted\n");
}

static void
report_exit(void)
{
   give_up("error: the compiler gave up\n");
}

static void
check_limits(int signal)
{
   if (!is_serving)
      return;
   if (resident_memory() > memory_limit)
      give_up("error: the compiler reached its memory limit (8 GiB, or half of the machine's)\n");
   if (++checks_made > MAX_SECONDS * CHECKS_PER_SECOND)
      give_up("error: the compiler reached its time limit (10 minutes of processor time)\n");
}

static bool
handle(int signal, void (*handler)(int))
{
   struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
   sigfillset(&action.sa_mask);
   return sigaction(signal, &action, NULL) == 0;
}

bool
tf_guard_init(void)
{
   int output = memfd_create("output", 0);
   if (output < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0)
      return false;
   setvbuf(stdout, NULL, _IONBF, 0);

   memory_statistics = open("/proc/self/statm", O_RDONLY);
   page_size = sysconf(_SC_PAGESIZE);
   memory_limit = MIN2(tf_topology()->memory / 2, MAX_MEMORY);
   initial_memory = resident_memory();

   static char handler_stack[256 * 1024];
   if (sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof(handler_stack)}, NULL))
      return false;
   static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
   for (unsigned i = 0; i < ARRAY_SIZE(crashes); i++) {
      if (!handle(crashes[i], report_crash))
         return false;
   }

   /* This timer counts processor time, so it never wakes an idle server. */
   struct timeval period = {.tv_usec = 1000000 / CHECKS_PER_SECOND};
   sigset_t none;
   sigemptyset(&none);
   return handle(SIGXFSZ, SIG_IGN) && handle(SIGPROF, check_limits) && !atexit(report_exit) &&
          !pthread_sigmask(SIG_SETMASK, &none, NULL) &&
          !setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

void
tf_guard_begin(void)
{
   checks_made = 0;
   is_serving = true;
}

void
tf_guard_end(void)
{
   is_serving = false;
}

bool
tf_guard_is_worn(void)
{
   return resident_memory() > initial_memory + MAX_GROWTH;
}
