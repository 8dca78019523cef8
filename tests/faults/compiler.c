/* What happens to the compiler must not happen to the application. Each test runs in a child. */
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernels/run.h"
#include "../programs/programs.h"
#include "files.h"
#include "text.h"

#define SMALL_STACK ((size_t)64 << 10)

static char mark[32];
static pid_t last_server;

/* Servers inherit the mark. Nothing comes from the cache. */
static void
begin(void)
{
   snprintf(mark, sizeof(mark), "TEST_OWNER=%d.", getpid());
   TF_OK(putenv(mark) | setenv("TREFOIL_DEBUG", "nocache", true));
}

static bool
file_has(const char *folder, const char *name, const char *text)
{
   static char contents[1 << 18];
   char path[64];
   snprintf(path, sizeof(path), "%s/%s", folder, name);
   FILE *file = fopen(path, "r");
   if (!file)
      return false;
   size_t size = fread(contents, 1, sizeof(contents), file);
   fclose(file);
   return memmem(contents, size, text, strlen(text));
}

/* Sends the signal to this process's servers, and returns how many there are. */
static unsigned
signal_servers(int signal)
{
   glob_t processes;
   unsigned count = 0;
   TF_OK(glob("/proc/[0-9]*", 0, NULL, &processes));
   for (size_t i = 0; i < processes.gl_pathc; i++) {
      const char *folder = processes.gl_pathv[i];
      if (file_has(folder, "comm", "trefoil-compile") && file_has(folder, "environ", mark)) {
         last_server = (pid_t)strtol(folder + strlen("/proc/"), NULL, 10);
         count += kill(last_server, signal) == 0;
      }
   }
   globfree(&processes);
   return count;
}

static void
check_that_it_works(void)
{
   TF_CHECK_EQ(result_of(tf_build(STORE("*out + 3"), NULL)), 3);
}

TF_TEST_IN_CHILD(a_server_that_was_killed_is_replaced)
{
   begin();
   cl_program program = tf_build(STORE("7"), NULL);
   TF_CHECK(signal_servers(SIGKILL));
   TF_CHECK_EQ(result_of(program), 7);
   TF_CHECK(signal_servers(SIGTERM));
   check_that_it_works();
}

/* Or ranks that are bound to cores would compile on each other's. */
TF_TEST_IN_CHILD(the_server_keeps_to_the_applications_cores)
{
   begin();
   cpu_set_t one;
   CPU_ZERO(&one);
   CPU_SET(sched_getcpu(), &one);
   TF_OK(sched_setaffinity(0, sizeof(one), &one));
   check_that_it_works();
   TF_CHECK_EQ(signal_servers(0), 1);
   cpu_set_t servers;
   TF_CHECK(sched_getaffinity(last_server, sizeof(servers), &servers) == 0 &&
            CPU_EQUAL(&servers, &one));
}

static _Atomic cl_int outcome = 1;

static void *
build_it(void *program)
{
   outcome = build(program, NULL);
   return NULL;
}

/* Returns once a server is there, long before the build can end. */
static cl_program
start_long_build(pthread_t *thread)
{
   cl_program program = from_source(
      tf_text("kernel void k(global int *p) {%s}", tf_repeat("*p += *p * p[1];", 50000)));
   TF_OK(pthread_create(thread, NULL, build_it, program));
   while (!signal_servers(0))
      usleep(1000);
   return program;
}

TF_TEST_IN_CHILD(a_kill_during_a_build_is_a_build_error)
{
   begin();
   pthread_t thread;
   cl_program program = start_long_build(&thread);
   for (; outcome == 1; usleep(1000))
      signal_servers(SIGKILL);
   TF_OK(pthread_join(thread, NULL));
   TF_CHECK_EQ(outcome, CL_BUILD_PROGRAM_FAILURE);
   TF_CHECK_CONTAINS(log_of(program), "was killed");
   check_that_it_works();
}

static void
leave_during_a_build(void)
{
   pthread_t thread;
   start_long_build(&thread);
   pthread_detach(thread);
}

TF_TEST_IN_CHILD(the_server_ends_with_an_application_that_exits_during_a_build)
{
   begin();
   tf_test_in_child(leave_during_a_build);
   while (signal_servers(0))
      usleep(1000);
}

TF_TEST_IN_CHILD(each_way_of_dying_is_a_build_error)
{
   static const char *const cases[][2] = {
      {"#pragma clang __debug crash\n", "the compiler aborted"},
      {"#pragma clang __debug llvm_fatal_error\n", "llvm_fatal_error"},
      /* The translator's own ways. */
      {"kernel void k(global _BitInt(77) *p) { *p *= p[1]; }", "error"},
      {"kernel void k(global int *p) { void *to = *p ? &&a : &&b; goto *to; a: *p = 1; b:; }",
       "error"},
      {"kernel void k(global long *p) { *p = __builtin_readcyclecounter(); }", "error"},
   };
   begin();
   for (unsigned i = 0; i < TF_COUNT(cases); i++)
      TF_CHECK_CONTAINS(failure_of(from_source(cases[i][0]), NULL, CL_BUILD_PROGRAM_FAILURE),
                        cases[i][1]);
   check_that_it_works();
}

/* A valid module can still abort NIR's passes. This stands in for one, in either stage. */
TF_TEST_IN_CHILD(an_abort_after_the_build_fails_only_that_launch)
{
   begin();
   cl_kernel kernel = tf_build_kernel(
      tf_text("kernel void k(global int *p) {%s}", tf_repeat("p[p[1]] += *p;", 5000)), NULL);
   TF_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
   pid_t parent = getpid(), killer = fork();
   if (killer == 0) {
      for (; getppid() == parent; usleep(1000))
         signal_servers(SIGABRT);
      _exit(EXIT_SUCCESS);
   }
   cl_event done;
   cl_int err = clEnqueueTask(tf_queue(), kernel, 0, NULL, &done);
   if (err == CL_SUCCESS) {
      clWaitForEvents(1, &done);
      err = TF_QUERY(cl_int, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS);
   }
   TF_CHECK(killer > 0 && kill(killer, SIGKILL) == 0 && waitpid(killer, NULL, 0) == killer);
   TF_CHECK_EQ(err, CL_OUT_OF_RESOURCES);
   check_that_it_works();
}

/* The server inherits the limit, which leaves this process room enough. */
TF_TEST_IN_CHILD(a_compiler_without_memory_is_a_build_error)
{
#if __has_feature(thread_sanitizer)
   tf_test_skip("the sanitizer needs all of the address space");
#endif
   begin();
   tf_need_cpu_driver();
   tf_queue();
   struct rlimit before;
   TF_OK(getrlimit(RLIMIT_AS, &before));
   TF_OK(setrlimit(RLIMIT_AS, &(struct rlimit){100 << 20, before.rlim_max}));
   TF_OK(clUnloadPlatformCompiler(tf_platform()));
   cl_program program = from_source(STORE("1"));
   cl_int err = build(program, NULL);
   TF_OK(setrlimit(RLIMIT_AS, &before));
   TF_CHECK(err == CL_OUT_OF_HOST_MEMORY || (err == CL_BUILD_PROGRAM_FAILURE && *log_of(program)));
   TF_CHECK_EQ(result_of(built(program, NULL)), 1);
}

static void
build_deep_programs(void)
{
   const char *sum = tf_text(STORE("*out%s"), tf_repeat(" + 1", 10000));
   TF_CHECK_EQ(result_of(tf_build(sum, NULL)), 10000);
   const char *branches =
      tf_text("kernel void k(global volatile int *p) {%s *p = 5; %s}",
              tf_repeat("if (!p[1]) { p[2] = 1;", 60), tf_repeat("p[3]++; }", 60));
   TF_CHECK_EQ(result_of(tf_build(branches, NULL)), 5);
   const char *wrong = tf_text(STORE("%snothing"), tf_repeat("- ", 10000));
   TF_CHECK_CONTAINS(failure_of(from_source(wrong), NULL, CL_BUILD_PROGRAM_FAILURE), "'nothing'");
}

static void *
run_alone(void *unused)
{
   tf_test_alone(build_deep_programs);
}

/* That thread makes all calls, from the first on. */
TF_TEST_IN_CHILD(a_small_stack_is_enough)
{
   begin();
   pthread_t thread;
   pthread_attr_t attributes;
   TF_OK(pthread_attr_init(&attributes) | pthread_attr_setstacksize(&attributes, SMALL_STACK));
   TF_OK(pthread_create(&thread, &attributes, run_alone, NULL));
   pthread_join(thread, NULL);
}

TF_TEST_IN_CHILD(no_tool_chain_is_needed)
{
   glob_t folders;
   begin();
   TF_OK(glob("/usr/{bin,include,lib/gcc,lib/llvm-*/bin,lib/llvm-*/lib/clang,lib/clc}",
              GLOB_BRACE | GLOB_ONLYDIR, NULL, &folders));
   for (size_t i = 0; i < folders.gl_pathc; i++)
      tf_cover_folder(folders.gl_pathv[i], "4k");
   globfree(&folders);
   TF_CHECK_EQ(result_of(tf_build(STORE("tgamma(*out + 4.0f) + 0.5f"), NULL)), 6);
}
