/* The commands and the builds, each with its result checked. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "soak.h"

#define WORDS 256
#define BYTES (WORDS * sizeof(cl_uint))
#define LAUNCHES_PER_BATCH 40
#define COMMANDS_PER_BATCH (LAUNCHES_PER_BATCH + 7)
#define BATCHES_PER_QUEUE 64

static void
require(int condition, const char *what, int detail)
{
   if (!condition) {
      fprintf(stderr, "wrong (%d): %s\n", detail, what);
      _exit(EXIT_FAILURE);
   }
}

#define OK(call)                                                                                   \
   ({                                                                                              \
      cl_int result = (call);                                                                      \
      require(result == CL_SUCCESS, #call, result);                                                \
   })

#define CREATE(function, ...)                                                                      \
   ({                                                                                              \
      cl_int create_error;                                                                         \
      __auto_type created = function(__VA_ARGS__, &create_error);                                  \
      require(create_error == CL_SUCCESS, #function, create_error);                                \
      created;                                                                                     \
   })

static cl_program
create_program(const struct soak *soak, const char *change)
{
   const char *parts[] = {"kernel void k(global uint *p, uint x) { uint v = p[get_global_id(0)]; ",
                          change, "; p[get_global_id(0)] = v; }"};
   return CREATE(clCreateProgramWithSource, soak->context, 3, parts, NULL);
}

void
soak_open(struct soak *soak)
{
   cl_platform_id platform;
   char name[256];
   OK(clGetPlatformIDs(1, &platform, NULL));
   OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &soak->device, NULL));
   OK(clGetDeviceInfo(soak->device, CL_DEVICE_NAME, sizeof(name), name, NULL));
   printf("device: %s\n", name);
   soak->context = CREATE(clCreateContext, NULL, 1, &soak->device, NULL, NULL);
   soak->shared_queue = CREATE(clCreateCommandQueue, soak->context, soak->device, 0);
   soak->program = create_program(soak, "v = v * 3 + x");
   OK(clBuildProgram(soak->program, 0, NULL, "", NULL, NULL));
   soak->serial = time(NULL) << 16;
}

void
soak_close(struct soak *soak)
{
   OK(clReleaseProgram(soak->program));
   OK(clReleaseCommandQueue(soak->shared_queue));
   OK(clReleaseContext(soak->context));
}

static void
launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, cl_uint x, cl_event *event)
{
   OK(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
   OK(clSetKernelArg(kernel, 1, sizeof(x), &x));
   OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){WORDS}, NULL, 0, NULL, event));
}

static void
release_event(cl_event event, cl_int status, void *unused)
{
   OK(status);
   OK(clReleaseEvent(event));
}

static void
run_batch(const struct soak *soak, cl_command_queue queue, cl_kernel kernel, cl_uint x)
{
   cl_uint words[WORDS], offset = 0, scale = 1;
   for (cl_uint i = 0; i < WORDS; i++)
      words[i] = i + x;
   cl_mem work = CREATE(clCreateBuffer, soak->context, 0, BYTES, NULL);
   cl_mem copy = CREATE(clCreateBuffer, soak->context, 0, 2 * BYTES, NULL);
   OK(clEnqueueWriteBuffer(queue, work, CL_FALSE, 0, BYTES, words, 0, NULL, NULL));
   for (cl_uint i = 0; i < LAUNCHES_PER_BATCH; i++, scale *= 3) {
      cl_event event;
      launch(queue, kernel, work, x + i, i % 4 ? NULL : &event);
      if (i % 4 == 0)
         OK(clSetEventCallback(event, CL_COMPLETE, release_event, NULL));
      offset = offset * 3 + x + i;
   }
   cl_event done;
   OK(clEnqueueFillBuffer(queue, copy, &x, sizeof(x), 0, 2 * BYTES, 0, NULL, NULL));
   OK(clEnqueueCopyBuffer(queue, work, copy, 0, BYTES, BYTES, 0, NULL, NULL));
   OK(clReleaseMemObject(work));
   OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
   OK(clEnqueueReadBuffer(soak->shared_queue, copy, CL_TRUE, 0, BYTES, words, 1, &done, NULL));
   cl_uint *mapped =
      CREATE(clEnqueueMapBuffer, queue, copy, CL_TRUE, CL_MAP_READ, BYTES, BYTES, 0, NULL, NULL);
   for (cl_uint i = 0; i < WORDS; i++)
      require(words[i] == x && mapped[i] == (i + x) * scale + offset, "a batch's word", (int)i);
   OK(clEnqueueUnmapMemObject(queue, copy, mapped, 0, NULL, NULL));
   OK(clReleaseEvent(done));
   OK(clReleaseMemObject(copy));
}

/* Releases the program. */
static cl_program
through_binary(const struct soak *soak, cl_program program)
{
   size_t size;
   OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
   const unsigned char *binary = malloc(size);
   OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL));
   OK(clReleaseProgram(program));
   program =
      CREATE(clCreateProgramWithBinary, soak->context, 1, &soak->device, &size, &binary, NULL);
   free((void *)binary);
   OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
   return program;
}

/* One in eight has an error, and another is loaded again from its binary. */
static void
run_build(struct soak *soak, cl_command_queue queue)
{
   cl_uint serial = soak->serial++, words[WORDS];
   bool is_faulty = serial % 8 == 0;
   char change[64];
   snprintf(change, sizeof(change), "v = rotate(v, 1u) + (%s ^ %uu)", is_faulty ? "y" : "x",
            serial);
   cl_program program = create_program(soak, change);
   cl_int err = clBuildProgram(program, 0, NULL, "", NULL, NULL);
   require(err == (is_faulty ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS), change, err);
   if (serial % 8 == 1)
      program = through_binary(soak, program);
   if (!is_faulty) {
      for (cl_uint i = 0; i < WORDS; i++)
         words[i] = i;
      cl_kernel kernel = CREATE(clCreateKernel, program, "k");
      cl_mem buffer = CREATE(clCreateBuffer, soak->context, CL_MEM_COPY_HOST_PTR, BYTES, words);
      launch(queue, kernel, buffer, 5, NULL);
      OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, words, 0, NULL, NULL));
      for (cl_uint i = 0; i < WORDS; i++)
         require(words[i] == 2 * i + (5 ^ serial), change, (int)i);
      OK(clReleaseMemObject(buffer));
      OK(clReleaseKernel(kernel));
   }
   OK(clReleaseProgram(program));
}

void *
soak_work(void *data)
{
   struct soak *soak = data;
   cl_kernel kernel = CREATE(clCreateKernel, soak->program, "k");
   for (cl_uint turn = 0; soak->commands > 0 || soak->builds > 0; turn++) {
      cl_command_queue queue = CREATE(clCreateCommandQueue, soak->context, soak->device,
                                      turn % 4 ? 0 : CL_QUEUE_PROFILING_ENABLE);
      if (soak->builds-- > 0)
         run_build(soak, queue);
      for (long i = 0, left; i < BATCHES_PER_QUEUE &&
                             (left = atomic_fetch_sub(&soak->commands, COMMANDS_PER_BATCH)) > 0;
           i++)
         run_batch(soak, queue, kernel, left);
      OK(clFinish(queue));
      OK(clReleaseCommandQueue(queue));
   }
   OK(clReleaseKernel(kernel));
   return NULL;
}
