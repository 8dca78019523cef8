/* A benchmark for any OpenCL implementation. docs/benchmarks.md describes its method. */
#include <getopt.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "child.h"
#include "timing.h"

#define EXIT_USAGE 2

static const char usage[] =
   "Usage: trefoil-bench [OPTION]... [PATTERN]...\n"
   "Times and checks the cases whose names match any of the regular expressions, or all.\n"
   "  --list       print the names and run nothing\n"
   "  --huge       include the kernel sizes that are meant for GPUs\n"
   "  --seconds S  sample each case for about this long; 0 runs it just enough to check it\n"
   "  --device N   use this device of the first platform that has any, counting from 0\n"
   "  --serve      run the cases named on standard input, for trefoil-compare\n";

static char **patterns;
static bool include_huge;

static bool
matches(const char *pattern, const char *name)
{
   regex_t regex;
   if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
      fprintf(stderr, "Not a regular expression: %s\n", pattern);
      exit(EXIT_USAGE);
   }
   bool found = regexec(&regex, name, 0, NULL, 0) == 0;
   regfree(&regex);
   return found;
}

static bool
is_selected(const struct bench_case *bench)
{
   bool selected = !patterns[0];
   for (char **pattern = patterns; *pattern; pattern++)
      selected |= matches(*pattern, bench->name);
   return selected && (include_huge || !matches("^huge", bench->name));
}

static struct bench_result
run_case(const struct bench_case *bench)
{
   bench_current_case = bench;
   struct bench_result result = bench_run(bench);
   bench_clear_child_caches();
   return result;
}

static void
answer_request(const char *name)
{
   struct bench_result result = {BENCH_FAILED, 0, "there is no such case"};
   for (const struct bench_case *bench = bench_all_cases(); bench->name; bench++) {
      if (strcmp(bench->name, name) == 0)
         result = run_case(bench);
   }
   bench_write_record(&result);
}

static double
print_device(const struct bench_case *unused)
{
   printf("Device: %s\n", bench_describe_device());
   fflush(stdout);
   return 0;
}

static void
open_device(void)
{
   struct bench_result result = bench_run(&(struct bench_case){.run = print_device});
   if (result.status != BENCH_OK) {
      fprintf(stderr, "Cannot open a device: %s\n", result.reason);
      exit(EXIT_FAILURE);
   }
}

static int
serve(void)
{
   open_device();
   char name[128];
   while (scanf("%127s", name) == 1)
      answer_request(name);
   return EXIT_SUCCESS;
}

static int
list_selected(void)
{
   for (const struct bench_case *bench = bench_all_cases(); bench->name; bench++) {
      if (is_selected(bench))
         puts(bench->name);
   }
   return EXIT_SUCCESS;
}

static int
run_selected(void)
{
   unsigned counts[COUNT(bench_status_names)] = {0};
   open_device();
   for (const struct bench_case *bench = bench_all_cases(); bench->name; bench++) {
      if (!is_selected(bench))
         continue;
      struct bench_result result = run_case(bench);
      counts[result.status]++;
      if (result.status == BENCH_OK)
         printf("%-32s %12.2f us\n", bench->name, result.seconds * 1e6);
      else
         printf("%-32s %s: %s\n", bench->name, bench_status_names[result.status], result.reason);
      fflush(stdout);
   }
   unsigned bad = counts[BENCH_WRONG] + counts[BENCH_FAILED];
   printf("%u right, %u wrong or failed, %u skipped\n", counts[BENCH_OK], bad,
          counts[BENCH_SKIPPED]);
   return bad || !(counts[BENCH_OK] + counts[BENCH_SKIPPED]) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static double
parse_number(const char *text)
{
   char *end;
   double number = strtod(text, &end);
   if (end == text || *end || !(number >= 0 && number < 1e6)) {
      fprintf(stderr, "Not a valid number: %s\n", text);
      exit(EXIT_USAGE);
   }
   return number;
}

int
main(int argc, char **argv)
{
   static const struct option options[] = {
      {"child", required_argument, NULL, 'c'}, {"device", required_argument, NULL, 'd'},
      {"help", no_argument, NULL, 'h'},        {"huge", no_argument, NULL, 'H'},
      {"list", no_argument, NULL, 'l'},        {"seconds", required_argument, NULL, 's'},
      {"serve", no_argument, NULL, 'S'},       {0},
   };
   int (*action)(void) = run_selected;
   for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
      switch (option) {
      case 'c': /* A parent passes it last. */
         bench_is_child = true;
         answer_request(optarg);
         return EXIT_SUCCESS;
      case 'd':
         bench_device_index = (unsigned)parse_number(optarg);
         break;
      case 'H':
         include_huge = true;
         break;
      case 'l':
         action = list_selected;
         break;
      case 's':
         bench_seconds_per_case = parse_number(optarg);
         break;
      case 'S':
         action = serve;
         break;
      default:
         fputs(usage, option == 'h' ? stdout : stderr);
         return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
      }
   }
   patterns = &argv[optind];
   return action();
}
