/* The list of all cases, gathered from the tables in kernels/ and runtime/. */
#pragma once

#include "job.h"
#include "session.h"

extern const struct kernel_family atomics_family, classes_family, ordered_family, pointers_family,
   dense_family, divergent_family, in_memory_family, lookups_family, idioms_family, flushing_family,
   doubles_family, fft_family, groups_family, hash_family, halves_family, integers_family,
   image_family, applications_family, science_family, math_family, physics_family, reduction_family,
   sort_family, sparse_family, stencil_family, streaming_family;

/* Each ends with an entry that has no name. */
extern const struct bench_case allocation_cases[], build_cases[], image_cases[], launch_cases[],
   long_kernel_cases[], pointer_cases[], replay_cases[], startup_cases[], sub_device_cases[],
   transfer_cases[];

/* Likewise. */
const struct bench_case *bench_all_cases(void);
