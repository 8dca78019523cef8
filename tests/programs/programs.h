/* Shorthand for the tests of programs. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "fixture.h"

/* The source of a kernel that stores an expression, for result_of. */
#define STORE(expression) "kernel void k(global int *out) { *out = " expression "; }\n"

/* Where docs/binary-format.md puts the module's word count. */
#define WORD_COUNT_OFFSET 44

struct bytes {
   unsigned char *data;
   size_t size;
};

static inline cl_program
from_source(const char *source)
{
   return TF_CREATE(clCreateProgramWithSource, tf_context(), 1, &source, NULL);
}

static inline cl_int
build(cl_program program, const char *options)
{
   return clBuildProgram(program, 0, NULL, options, NULL, NULL);
}

static inline const char *
log_of(cl_program program)
{
   return TF_QUERY_STRING(clGetProgramBuildInfo, program, tf_device(), CL_PROGRAM_BUILD_LOG);
}

static inline cl_build_status
status_of(cl_program program)
{
   return TF_QUERY(cl_build_status, clGetProgramBuildInfo, program, tf_device(),
                   CL_PROGRAM_BUILD_STATUS);
}

static inline cl_program_binary_type
type_of(cl_program program)
{
   return TF_QUERY(cl_program_binary_type, clGetProgramBuildInfo, program, tf_device(),
                   CL_PROGRAM_BINARY_TYPE);
}

static inline cl_program
built(cl_program program, const char *options)
{
   TF_CHECK_MSG(build(program, options) == CL_SUCCESS, "the build failed:\n%s", log_of(program));
   return program;
}

static inline cl_program
compiled(cl_program program, const char *options)
{
   cl_int err = clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL);
   TF_CHECK_MSG(err == CL_SUCCESS, "the compilation failed:\n%s", log_of(program));
   return program;
}

/* Releases the inputs. */
static inline cl_program
try_link(const char *options, unsigned count, const cl_program *inputs, cl_int *err)
{
   cl_program program =
      clLinkProgram(tf_context(), 0, NULL, options, count, inputs, NULL, NULL, err);
   for (unsigned i = 0; i < count; i++)
      TF_OK(clReleaseProgram(inputs[i]));
   return program;
}

static inline cl_program
linked(const char *options, unsigned count, const cl_program *inputs)
{
   cl_int err;
   cl_program program = try_link(options, count, inputs, &err);
   TF_CHECK_MSG(err == CL_SUCCESS, "the link failed with %d:\n%s", err,
                program ? log_of(program) : "");
   return program;
}

/* Checks that the build fails with the code, and returns its log. Releases the program. */
static inline const char *
failure_of(cl_program program, const char *options, cl_int code)
{
   TF_CHECK_EQ(build(program, options), code);
   TF_CHECK_EQ(status_of(program), CL_BUILD_ERROR);
   const char *log = log_of(program);
   TF_OK(clReleaseProgram(program));
   return log;
}

/* Runs the kernel k on a zeroed buffer of 16 ints, and returns the first. */
static inline cl_int
run(cl_program program)
{
   cl_kernel kernel = TF_CREATE(clCreateKernel, program, "k");
   cl_mem out = tf_buffer(16 * sizeof(cl_int), NULL);
   TF_SET_ARG(kernel, 0, out);
   tf_launch(kernel, 1, 0);
   cl_int result = *(cl_int *)tf_read(out);
   TF_OK(clFinish(tf_queue()));
   TF_OK(clReleaseMemObject(out));
   TF_OK(clReleaseKernel(kernel));
   return result;
}

/* Likewise, and releases the program. */
static inline cl_int
result_of(cl_program program)
{
   cl_int result = run(program);
   TF_OK(clReleaseProgram(program));
   return result;
}

/* In scratch memory. Releases the program. */
static inline struct bytes
binary_of(cl_program program)
{
   size_t size = TF_QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
   struct bytes binary = {tf_scratch(size), size};
   TF_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary.data), (void *)&binary.data,
                          NULL));
   TF_OK(clReleaseProgram(program));
   return binary;
}

static inline cl_program
from_binary(struct bytes binary)
{
   cl_device_id device = tf_device();
   return TF_CREATE(clCreateProgramWithBinary, tf_context(), 1, &device, &binary.size,
                    (const unsigned char **)&binary.data, NULL);
}

/* The library holds a socket for each compile server. */
static inline unsigned
count_sockets(void)
{
   unsigned count = 0;
   struct stat status;
   for (int fd = 0; fd < 1024; fd++)
      count += fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
   return count;
}
