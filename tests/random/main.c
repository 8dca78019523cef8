/* Compares a device with the reference on random kernels. Only child processes use OpenCL, so that
 * a crash or a hang is one more failing seed. */
#include <getopt.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

#define MAX_JOBS 256
#define SECONDS_PER_KERNEL 120
#define DIFFERS 2 /* An exit status. */

static const char usage[] =
   "Usage: test_random [OPTION]...\n"
   "Runs random kernels on the first OpenCL device, and compares them with an interpreter.\n"
   "  --seed N          the first seed (1)\n"
   "  --count N         how many kernels to run (40)\n"
   "  --jobs N          how many processes run them (1)\n"
   "  --loose-barriers  let some work-items return while others go on to a barrier\n"
   "  --print           print the first seed's kernel, and run nothing\n"
   "  --shrink          print the smallest kernel that fails as the first seed's does\n";

static struct {
   uint64_t seed, count;
   unsigned jobs;
   int has_loose_barriers, prints, shrinks;
} options = {1, 40, 1};

static struct shared {
   bool has_doubles;
   _Atomic uint64_t next, agreed;
   uint64_t running[MAX_JOBS]; /* Each job's seed. */
} *shared;

static struct program subject;

static pid_t
start(int (*work)(unsigned), unsigned argument)
{
   fflush(NULL);
   pid_t child = fork();
   if (child == 0)
      exit(work(argument));
   if (child < 0) {
      perror("fork");
      exit(EXIT_FAILURE);
   }
   return child;
}

static int
status_of(int (*work)(unsigned), unsigned argument)
{
   int status;
   waitpid(start(work, argument), &status, 0);
   return status;
}

static int
describe_device(unsigned unused)
{
   fprintf(stderr, "device: %s\n", device_name());
   shared->has_doubles = device_has_doubles();
   return EXIT_SUCCESS;
}

static const struct outcome *
prepare(uint64_t seed)
{
   generate(&subject, seed, shared->has_doubles, options.has_loose_barriers);
   return interpret(&subject);
}

static int
run_seeds(unsigned job)
{
   for (uint64_t i; (i = shared->next++) < options.count;) {
      shared->running[job] = options.seed + i;
      alarm(SECONDS_PER_KERNEL);
      shared->agreed += device_agrees(&subject, prepare(options.seed + i), stderr);
   }
   return EXIT_SUCCESS;
}

static int
run_all(void)
{
   pid_t children[MAX_JOBS], child;
   for (unsigned job = 0; job < options.jobs; job++)
      children[job] = start(run_seeds, job);
   bool all_ended_well = true;
   for (int status; (child = wait(&status)) > 0;) {
      all_ended_well &= status == 0;
      for (unsigned job = 0; status && job < options.jobs; job++) {
         if (children[job] != child)
            continue;
         fprintf(stderr, "seed %" PRIu64 ": %s\n", shared->running[job],
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "OpenCL failed");
         if (shared->next < options.count)
            children[job] = start(run_seeds, job);
      }
   }
   printf("%" PRIu64 " of %" PRIu64 " kernels agree with the reference\n", shared->agreed,
          options.count);
   return shared->agreed == options.count && all_ended_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int
run_subject(unsigned is_quiet)
{
   if (is_quiet && !freopen("/dev/null", "w", stderr))
      return EXIT_FAILURE;
   alarm(SECONDS_PER_KERNEL);
   return device_agrees(&subject, interpret(&subject), stderr) ? EXIT_SUCCESS : DIFFERS;
}

static int first_status;

static bool
fails_alike(struct program *program)
{
   return status_of(run_subject, true) == first_status;
}

static int
print_subject(void)
{
   prepare(options.seed);
   if (options.shrinks) {
      first_status = status_of(run_subject, false);
      if (first_status == 0) {
         fputs("this kernel does not fail\n", stderr);
         return EXIT_FAILURE;
      }
      shrink(&subject, fails_alike);
      status_of(run_subject, false);
   }
   print_program(stdout, &subject);
   return EXIT_SUCCESS;
}

static bool
parse_options(int argc, char **argv)
{
   const struct option known[] = {
      {"seed", required_argument, NULL, 's'},
      {"count", required_argument, NULL, 'c'},
      {"jobs", required_argument, NULL, 'j'},
      {"loose-barriers", no_argument, &options.has_loose_barriers, true},
      {"print", no_argument, &options.prints, true},
      {"shrink", no_argument, &options.shrinks, true},
      {0},
   };
   for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
      char *end = "";
      uint64_t number = optarg ? strtoull(optarg, &end, 10) : 0;
      if (option == '?' || *end || (option == 'j' && (number < 1 || number > MAX_JOBS)))
         return false;
      options.seed = option == 's' ? number : options.seed;
      options.count = option == 'c' ? number : options.count;
      options.jobs = option == 'j' ? number : options.jobs;
   }
   return optind == argc;
}

int
main(int argc, char **argv)
{
   if (!parse_options(argc, argv)) {
      fputs(usage, stderr);
      return EXIT_FAILURE;
   }
   shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (shared == MAP_FAILED || status_of(describe_device, 0) != 0)
      return EXIT_FAILURE;
   return options.prints || options.shrinks ? print_subject() : run_all();
}
