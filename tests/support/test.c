#include "test.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum outcome {
   PASSED,
   FAILED,
   SKIPPED,
};

/* What CTest is told to read as "skipped". */
#define EXIT_SKIPPED 77
#define HANG_SECONDS 120

static struct {
   const char *name;
   void (*run)(void);
} tests[256];
static unsigned test_count;
static jmp_buf end_of_test;

void
tf_test_register(const char *name, void (*run)(void))
{
   if (test_count == TF_COUNT(tests))
      abort();
   tests[test_count].name = name;
   tests[test_count++].run = run;
}

void
tf_test_fail(const char *file, int line, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fprintf(stderr, "%s:%d: ", file, line);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   va_end(args);
   longjmp(end_of_test, FAILED);
}

void
tf_test_skip(const char *reason)
{
   fprintf(stderr, "%s\n", reason);
   longjmp(end_of_test, SKIPPED);
}

void
tf_test_check_equal(const char *file, int line, const char *text, long long actual,
                    long long expected)
{
   if (actual != expected)
      tf_test_fail(file, line, "%s is %lld, not %lld", text, actual, expected);
}

void
tf_test_check_string(const char *file, int line, const char *actual, const char *expected,
                     bool whole)
{
   if (!actual || (whole ? strcmp(actual, expected) != 0 : !strstr(actual, expected)))
      tf_test_fail(file, line, "\"%s\" %s \"%s\"", actual ? actual : "(null)",
                   whole ? "is not" : "lacks", expected);
}

static enum outcome
run_test(void (*run)(void))
{
   switch (setjmp(end_of_test)) {
   case 0:
      run();
      return PASSED;
   case SKIPPED:
      return SKIPPED;
   default:
      return FAILED;
   }
}

void
tf_test_alone(void (*body)(void))
{
   alarm(HANG_SECONDS);
   enum outcome outcome = run_test(body);
   exit(outcome == SKIPPED ? EXIT_SKIPPED : outcome == FAILED);
}

void
tf_test_in_child(void (*body)(void))
{
   fflush(NULL);
   pid_t child = fork();
   TF_CHECK(child >= 0);
   if (child == 0)
      tf_test_alone(body);
   int status;
   TF_CHECK_EQ(waitpid(child, &status, 0), child);
   if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED)
      longjmp(end_of_test, SKIPPED);
   TF_CHECK_MSG(status == 0, "the child's wait status is %#x", status);
}

int
main(int argc, char **argv)
{
   static const char *const labels[] = {"ok", "FAILED", "skipped"};
   unsigned counts[TF_COUNT(labels)] = {0};
   for (unsigned i = 0; i < test_count; i++) {
      bool wanted = argc == 1;
      for (int arg = 1; arg < argc; arg++)
         wanted |= strcmp(argv[arg], tests[i].name) == 0;
      if (!wanted)
         continue;
      enum outcome outcome = run_test(tests[i].run);
      fprintf(stderr, "%-8s%s\n", labels[outcome], tests[i].name);
      counts[outcome]++;
   }
   if (counts[FAILED] || !(counts[PASSED] + counts[SKIPPED]))
      return EXIT_FAILURE;
   return counts[PASSED] ? EXIT_SUCCESS : EXIT_SKIPPED;
}
