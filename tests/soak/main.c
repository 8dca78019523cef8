/* Many commands and builds from many threads, in rounds. Memory must stay flat after the first
 * ones.
 *   test_soak [COMMANDS [BUILDS [THREADS]]] */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "soak.h"

#define ROUNDS 10
#define WARM_UP_ROUNDS 3
#define MAX_THREADS 256
/* A shorter run never ends its warm-up. */
#define MIN_JUDGED_COMMANDS 1000000
/* What allocators may gain without a leak. */
#define SLACK_MIB 8

static bool
run_round(struct soak *soak, long thread_count)
{
   pthread_t threads[MAX_THREADS];
   long started = 0;
   while (started < thread_count && pthread_create(&threads[started], NULL, soak_work, soak) == 0)
      started++;
   for (long i = 0; i < started; i++)
      pthread_join(threads[i], NULL);
   return started == thread_count;
}

static bool
is_flat(const char *whose, double warm, double last)
{
   if (last > warm + SLACK_MIB)
      printf("%s grew from %.1f to %.1f MiB\n", whose, warm, last);
   return last <= warm + SLACK_MIB;
}

int
main(int argc, char **argv)
{
   long sizes[] = {20000, 10, 4};
   for (int i = 1; i < argc && i <= 3; i++)
      sizes[i - 1] = strtol(argv[i], NULL, 10);
   if (argc > 4 || sizes[0] < 1 || sizes[1] < 0 || sizes[2] < 1 || sizes[2] > MAX_THREADS) {
      fputs("usage: test_soak [COMMANDS [BUILDS [THREADS]]]\n", stderr);
      return 2;
   }
   setvbuf(stdout, NULL, _IOLBF, 0);
   adopt_servers();
   static struct soak soak;
   soak_open(&soak);

   struct usage warm = {0}, now = {0};
   for (long round = 1; round <= ROUNDS; round++) {
      soak.commands = (sizes[0] + ROUNDS - 1) / ROUNDS;
      soak.builds = (sizes[1] + ROUNDS - 1) / ROUNDS;
      if (!run_round(&soak, sizes[2]))
         return EXIT_FAILURE;
      now = measure_usage();
      printf("round %2ld: %7.1f MiB, %.2f in the heap; %2u compile servers, the largest of %.1f\n",
             round, now.own, now.heap, now.servers, now.largest_server);
      if (round <= WARM_UP_ROUNDS)
         warm =
            (struct usage){fmax(warm.own, now.own), fmax(warm.largest_server, now.largest_server)};
   }
   soak_close(&soak);
   printf("%ld commands and %ld builds from %ld threads were right\n", sizes[0], sizes[1],
          sizes[2]);
   if (sizes[0] < MIN_JUDGED_COMMANDS)
      return EXIT_SUCCESS;
   bool own_is_flat = is_flat("the process", warm.own, now.own);
   return is_flat("a compile server", warm.largest_server, now.largest_server) && own_is_flat
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
