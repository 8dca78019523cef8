/* Writes the seeds that take a driver to make, below the current folder.
 *   write-fuzz-seeds FILE.cl...
 * It runs what can be run on each device, which leaves every kind of entry in the disk cache. */
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>

#include "compiler/printf_record.h"

#define MAX_DEVICES 4
/* Where docs/binary-format.md puts the module's word count. */
#define WORD_COUNT_OFFSET 44

static cl_int err;

static void
require(int condition, const char *what)
{
   if (!condition || err != CL_SUCCESS) {
      fprintf(stderr, "%s failed (%d)\n", what, err);
      exit(EXIT_FAILURE);
   }
}

static void
save(const char *prefix, const char *name, const void *data, size_t size)
{
   char path[256];
   snprintf(path, sizeof(path), "%s%s", prefix, name);
   FILE *file = fopen(path, "w");
   require(file && fwrite(data, 1, size, file) == size && !fclose(file), path);
}

static void
save_program(cl_program program, const char *name, int is_object)
{
   size_t size;
   clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);
   uint8_t *binary = malloc(size);
   err = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL);
   save(is_object ? "binary/object-" : "binary/executable-", name, binary, size);
   const uint32_t *count = (const uint32_t *)(binary + WORD_COUNT_OFFSET);
   if (is_object)
      save("spirv/", name, count + 1, *count * sizeof(*count));
   free(binary);
}

static void
launch(cl_context context, cl_device_id device, cl_program program)
{
   cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &err);
   cl_kernel kernel = clCreateKernel(program, "k", &err);
   const cl_image_format format = {CL_RGBA, CL_FLOAT};
   const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
   static cl_float4 zeros[4];
   cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(zeros), zeros, &err);
   cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, &err);
   cl_sampler sampler =
      clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &err);
   const void *values[] = {&buffer, zeros, &buffer, NULL, &image, &image, &sampler, zeros};
   static const size_t sizes[] = {8, 4, 8, 8, 8, 8, 8, 16}, one = 1;
   for (unsigned i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
      clSetKernelArg(kernel, i, sizes[i], values[i]);
   err = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
   require(clFinish(queue) == CL_SUCCESS, "the launch");
   clReleaseSampler(sampler);
   clReleaseMemObject(image);
   clReleaseMemObject(buffer);
   clReleaseKernel(kernel);
   clReleaseCommandQueue(queue);
}

static void
compile(cl_device_id device, char *path)
{
   static const char options[] = "-cl-std=CL3.0 -cl-kernel-arg-info";
   char source[4096] = "";
   FILE *file = fopen(path, "r");
   require(file && fread(source, 1, sizeof(source) - 1, file) && !fclose(file), path);
   const char *name = basename(path);
   cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
   cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, &err);
   err = clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL);
   require(program != NULL, name);
   save_program(program, name, 1);
   if (clBuildProgram(program, 0, NULL, "-cl-std=CL3.0 -g", NULL, NULL) == CL_SUCCESS)
      save_program(program, name, 0);
   if (strcmp(name, "arguments.cl") == 0)
      launch(context, device, program);
   clReleaseProgram(program);
   clReleaseContext(context);
}

/* In the layout that printf.c describes. */
static void
save_printf(void)
{
   enum {
      ONE = 1 << TF_PRINTF_TAG_COUNT_SHIFT,
      STRING = TF_PRINTF_TAG_STRING | ONE | 8,
   };
   static const struct __attribute__((packed)) {
      uint8_t strings_size;
      char strings[48];
      uint32_t words[27];
   } seed = {
      sizeof(seed.strings),
      "%-5.2s %#v2hlx%% %+08.3f %hhd %c %p %v3ha\n\0word",
      {sizeof(seed.words),
       0,
       sizeof(seed.words) - 8,
       STRING,
       0,
       0,
       0,
       STRING,
       0,
       0,
       43,
       2 * ONE | 4,
       1,
       2,
       ONE | 8,
       0,
       0x40000000,
       ONE | 4,
       300,
       ONE | 1,
       'c',
       ONE | 8,
       1,
       2,
       3 * ONE | 2,
       0x3c003c00,
       0},
   };
   save("printf/", "record", &seed, sizeof(seed));
}

int
main(int argc, char **argv)
{
   cl_platform_id platform;
   cl_device_id devices[MAX_DEVICES];
   cl_uint count = 0;
   clGetPlatformIDs(1, &platform, NULL);
   err = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
   require(count <= MAX_DEVICES, "listing the devices");
   for (unsigned i = 0; i < count; i++) {
      for (int arg = 1; arg < argc; arg++)
         compile(devices[i], argv[arg]);
   }
   save_printf();
   return EXIT_SUCCESS;
}
