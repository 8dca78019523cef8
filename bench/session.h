/* The device under test, and the objects of the running case. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum bench_status {
   BENCH_OK,
   BENCH_SKIPPED, /* The device lacks a feature. */
   BENCH_WRONG,   /* A result differs from the host's. */
   BENCH_FAILED,  /* A call returned an error. */
};

struct bench_result {
   enum bench_status status;
   double seconds;
   char reason[256];
};

struct bench_case {
   const char *name;                              /* group/case */
   double (*run)(const struct bench_case *bench); /* Returns seconds. */
   /* The rest is for run() to read. */
   void (*call)(void);
   size_t size;
   const void *data;
};

/* Runs a case and releases what it made. */
struct bench_result bench_run(const struct bench_case *bench);

/* Ends the running case. */
__attribute__((noreturn, format(printf, 2, 3))) void bench_stop(enum bench_status status,
                                                                const char *format, ...);

void bench_check_call(const char *call, cl_int error);
#define CL(function, ...) bench_check_call(#function, function(__VA_ARGS__))

/* Calls a function whose last argument receives the error, and evaluates to what it returns. */
#define CL_NEW(function, ...)                                                                      \
   ({                                                                                              \
      cl_int new_error;                                                                            \
      __auto_type new_object = function(__VA_ARGS__, &new_error);                                  \
      bench_check_call(#function, new_error);                                                      \
      new_object;                                                                                  \
   })

/* Which device of the first platform that has any to use. */
extern unsigned bench_device_index;

/* Each is made on first use and lasts until the process ends. The queue is in order. */
cl_device_id bench_device(void);
cl_context bench_context(void);
cl_command_queue bench_queue(void);
/* Sources are told apart by address. */
cl_program bench_program_with(const char *source, const char *options);
#define bench_program(source) bench_program_with(source, "")

/* Platform, device and driver version. */
const char *bench_describe_device(void);

/* These skip the case on a device without the feature. */
bool bench_has_c_feature(const char *name);
void bench_require_c_feature(const char *name);
void bench_require_doubles(void);
void bench_require_extension(const char *name);
void bench_require_images(void);

/* The function of an extension that the device has. */
#define CL_FIND(name) ((name##_fn)bench_find_function(#name))
void *bench_find_function(const char *name);

/* A failure prints the log. */
void bench_build(cl_program program, const char *options);

/* These last until the case ends. */
void *bench_alloc(size_t size); /* Zeroed. */
cl_mem bench_buffer(size_t size, const void *contents_or_null);
cl_mem bench_image(cl_mem_flags access, cl_image_format format, const size_t extent[3]);
cl_kernel bench_kernel(cl_program program, const char *name);
cl_command_queue bench_extra_queue(cl_command_queue_properties properties);

/* The same sequence in every run of a case. */
cl_uint bench_random(void);
void *bench_random_bytes(size_t size);

/* Stops the case as wrong unless the bytes are equal. */
void bench_check_bytes(const void *actual, const void *expected, size_t size);
