/* A kernel benchmark is a function that describes a job: its arrays, the values that the outputs
 * must have, and the launches that compute them. The job is then run, timed and checked.
 * Running it twice must give the same outputs. */
#pragma once

#include <math.h>

#include "session.h"

enum kernel_size {
   KERNEL_SMALL, /* Fits a CPU's caches; the cost of a launch shows. */
   KERNEL_LARGE, /* Milliseconds on a CPU. */
   KERNEL_HUGE,  /* Fills a GPU. */
   KERNEL_SIZE_COUNT,
};

struct kernel {
   const char *name;
   void (*describe)(unsigned n);
   unsigned n[KERNEL_SIZE_COUNT];
   /* The error allowed in each output: absolute for integers and for values below 1, else relative.
    */
   double tolerance;
   /* The share of outputs that may differ, where a rounding error can flip a branch. */
   double outliers;
};

/* Kernels that share a program. The list ends with an entry that has no name. */
struct kernel_family {
   const char *source;
   const struct kernel *kernels;
   const char *options; /* Or NULL. */
};

/* Defines NAME_family from kernels/NAME.cl and the given list, which options may follow. */
#define KERNEL_FAMILY(name, ...)                                                                   \
   __asm__(".pushsection .rodata\n" #name "_source: .incbin \"kernels/" #name ".cl\"\n"            \
           ".byte 0\n.popsection");                                                                \
   extern const char name##_source[] __attribute__((visibility("hidden")));                        \
   const struct kernel_family name##_family = {name##_source, __VA_ARGS__}

/* Each returns a host array that stands for a buffer. Inputs are uploaded after describe(). */
void *job_input(size_t size); /* Zeroed. */
float *job_random_floats(size_t count, float low, float high);
double *job_random_doubles(size_t count, double low, double high);
cl_uint *job_random_uints(size_t count, cl_uint bound); /* A bound of 0 allows all values. */
cl_uchar *job_random_bytes(size_t count);
void *job_temporary(size_t size);

/* Zeroed arrays, to be filled with the expected values. */
float *job_output_floats(size_t count);
double *job_output_doubles(size_t count);
cl_half *job_output_halves(size_t count);
cl_uint *job_output_uints(size_t count);
cl_uchar *job_output_bytes(size_t count);

/* Makes the array stand for an image instead; a depth of 1 gives a 2D one. */
void job_as_image(const void *array, cl_channel_order order, cl_channel_type type, size_t width,
                  size_t height, size_t depth);

#define GLOBAL(...) ((const size_t[3]){__VA_ARGS__})
#define LOCAL(...) ((const size_t[3]){__VA_ARGS__})
#define ANY_LOCAL NULL

/* Adds a launch. Each letter of the signature gives the kind of one argument: a for an array of
 * the job, i for a 32-bit integer, f for a float, d for a double, l for a local size in bytes,
 * s for a struct's size and its address, which must outlive the job. */
void job_launch(const char *kernel, const size_t global[3], const size_t local[3],
                const char *signature, ...);

/* Adds a command that zeroes an array. */
void job_clear(const void *array);

/* For references that read past the edge of a picture. */
static inline size_t
clamp_index(long i, long n)
{
   return i < 0 ? 0 : i >= n ? n - 1 : i;
}

/* Seconds for one run of the job. */
double job_time(const struct kernel_family *family, const struct kernel *kernel,
                enum kernel_size size);

/* Seconds to build the family's program and get a first result from each small job. */
double job_time_first_results(const struct kernel_family *family);
