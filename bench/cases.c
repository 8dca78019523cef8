#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_CASES 512

static const struct kernel_family *const families[] = {
   &streaming_family, &stencil_family,  &dense_family,    &sparse_family,       &in_memory_family,
   &lookups_family,   &idioms_family,   &flushing_family, &reduction_family,    &sort_family,
   &fft_family,       &physics_family,  &hash_family,     &math_family,         &doubles_family,
   &divergent_family, &atomics_family,  &image_family,    &applications_family, &science_family,
   &halves_family,    &integers_family, &groups_family,   &pointers_family,     &ordered_family,
   &classes_family,
};

static const struct bench_case *const runtime_tables[] = {
   launch_cases,  transfer_cases, allocation_cases, image_cases,      build_cases,
   startup_cases, replay_cases,   pointer_cases,    sub_device_cases, long_kernel_cases,
};

static const char *const size_names[KERNEL_SIZE_COUNT] = {"small", "large", "huge"};

static struct bench_case cases[MAX_CASES + 1];
static size_t case_count;

/* What a kernel case runs, at the index of that case. */
static struct kernel_case {
   char name[64];
   const struct kernel_family *family;
   const struct kernel *kernel;
   enum kernel_size size;
} kernel_cases[MAX_CASES];

static double
run_kernel_case(const struct bench_case *bench)
{
   const struct kernel_case *entry = bench->data;
   return job_time(entry->family, entry->kernel, entry->size);
}

static size_t
reserve_case(void)
{
   if (case_count == MAX_CASES)
      abort();
   return case_count++;
}

static void
add_kernel_cases(const struct kernel_family *family, enum kernel_size size)
{
   for (const struct kernel *kernel = family->kernels; kernel->name; kernel++) {
      size_t index = reserve_case();
      struct kernel_case *entry = &kernel_cases[index];
      *entry = (struct kernel_case){.family = family, .kernel = kernel, .size = size};
      snprintf(entry->name, sizeof(entry->name), "%s/%s", size_names[size], kernel->name);
      cases[index] = (struct bench_case){entry->name, run_kernel_case, .data = entry};
   }
}

const struct bench_case *
bench_all_cases(void)
{
   if (case_count)
      return cases;
   for (enum kernel_size size = 0; size < KERNEL_SIZE_COUNT; size++) {
      for (size_t i = 0; i < COUNT(families); i++)
         add_kernel_cases(families[i], size);
   }
   for (size_t i = 0; i < COUNT(runtime_tables); i++) {
      for (const struct bench_case *entry = runtime_tables[i]; entry->name; entry++)
         cases[reserve_case()] = *entry;
   }
   return cases;
}
