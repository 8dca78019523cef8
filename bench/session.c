#include "session.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned bench_device_index;

static cl_command_queue queue;
static jmp_buf end_of_case;
static struct bench_result result;
static uint64_t random_state;

/* One member of each entry is set. */
static struct owned {
   void *memory;
   cl_mem mem;
   cl_kernel kernel;
   cl_command_queue queue;
} owned[256];
static unsigned owned_count;

static struct owned *
own(void)
{
   if (owned_count == COUNT(owned))
      bench_stop(BENCH_FAILED, "the case has too many objects");
   owned[owned_count] = (struct owned){0};
   return &owned[owned_count++];
}

static void
release_owned(void)
{
   /* A case that stopped early may have left commands that use its memory. */
   if (queue)
      clFinish(queue);
   while (owned_count) {
      const struct owned *entry = &owned[--owned_count];
      free(entry->memory);
      if (entry->mem)
         clReleaseMemObject(entry->mem);
      if (entry->kernel)
         clReleaseKernel(entry->kernel);
      if (entry->queue)
         clReleaseCommandQueue(entry->queue);
   }
}

struct bench_result
bench_run(const struct bench_case *bench)
{
   result = (struct bench_result){BENCH_OK};
   random_state = 1;
   if (!setjmp(end_of_case))
      result.seconds = bench->run(bench);
   release_owned();
   return result;
}

void
bench_stop(enum bench_status status, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   vsnprintf(result.reason, sizeof(result.reason), format, args);
   va_end(args);
   result.status = status;
   longjmp(end_of_case, 1);
}

void
bench_check_call(const char *call, cl_int error)
{
   if (error != CL_SUCCESS)
      bench_stop(BENCH_FAILED, "%s returned %d", call, error);
}

cl_device_id
bench_device(void)
{
   static cl_device_id device;
   if (device)
      return device;

   cl_platform_id platforms[16];
   cl_device_id devices[64];
   cl_uint platform_count, count = 0;
   CL(clGetPlatformIDs, COUNT(platforms), platforms, &platform_count);
   for (unsigned i = 0; i < platform_count && i < COUNT(platforms) && !count; i++)
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &count);
   if (bench_device_index >= count || bench_device_index >= COUNT(devices))
      bench_stop(BENCH_FAILED, "there is no device %u", bench_device_index);
   return device = devices[bench_device_index];
}

cl_context
bench_context(void)
{
   static cl_context context;
   if (!context)
      context = CL_NEW(clCreateContext, NULL, 1, &(cl_device_id){bench_device()}, NULL, NULL);
   return context;
}

cl_command_queue
bench_queue(void)
{
   if (!queue)
      queue = CL_NEW(clCreateCommandQueue, bench_context(), bench_device(), 0);
   return queue;
}

cl_program
bench_program_with(const char *source, const char *options)
{
   static struct {
      const char *source;
      cl_program program;
   } built[32];
   unsigned i = 0;
   while (built[i].source && built[i].source != source) {
      if (++i == COUNT(built))
         bench_stop(BENCH_FAILED, "there are too many programs");
   }
   if (!built[i].source) {
      built[i].program = CL_NEW(clCreateProgramWithSource, bench_context(), 1, &source, NULL);
      bench_build(built[i].program, options);
      built[i].source = source;
   }
   return built[i].program;
}

const char *
bench_describe_device(void)
{
   static char description[1024];
   char platform_name[256], name[256], version[256];
   cl_platform_id platform;
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
   CL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof(platform_name), platform_name, NULL);
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_NAME, sizeof(name), name, NULL);
   CL(clGetDeviceInfo, bench_device(), CL_DRIVER_VERSION, sizeof(version), version, NULL);
   snprintf(description, sizeof(description), "%s: %s, driver %s", platform_name, name, version);
   return description;
}

void
bench_require_doubles(void)
{
   cl_device_fp_config config;
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(config), &config, NULL);
   if (!config)
      bench_stop(BENCH_SKIPPED, "no doubles");
}

bool
bench_has_c_feature(const char *name)
{
   /* A device before OpenCL 3.0 has no such list. */
   cl_name_version features[256];
   size_t size = 0;
   clGetDeviceInfo(bench_device(), CL_DEVICE_OPENCL_C_FEATURES, sizeof(features), features, &size);
   for (size_t i = 0; i < size / sizeof(*features); i++) {
      if (strcmp(features[i].name, name) == 0)
         return true;
   }
   return false;
}

void
bench_require_c_feature(const char *name)
{
   if (!bench_has_c_feature(name))
      bench_stop(BENCH_SKIPPED, "no %s", name);
}

void
bench_require_extension(const char *name)
{
   size_t size;
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_EXTENSIONS, 0, NULL, &size);
   char *list = bench_alloc(size);
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_EXTENSIONS, size, list, NULL);
   if (!strstr(list, name))
      bench_stop(BENCH_SKIPPED, "no %s", name);
}

void *
bench_find_function(const char *name)
{
   cl_platform_id platform;
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_PLATFORM, sizeof(platform), (void *)&platform,
      NULL);
   void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
   if (!function)
      bench_stop(BENCH_SKIPPED, "no %s", name);
   return function;
}

void
bench_require_images(void)
{
   cl_bool images;
   CL(clGetDeviceInfo, bench_device(), CL_DEVICE_IMAGE_SUPPORT, sizeof(images), &images, NULL);
   if (!images)
      bench_stop(BENCH_SKIPPED, "no images");
}

void
bench_build(cl_program program, const char *options)
{
   cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
   if (error == CL_BUILD_PROGRAM_FAILURE) {
      size_t size;
      CL(clGetProgramBuildInfo, program, bench_device(), CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
      char *log = bench_alloc(size + 1);
      CL(clGetProgramBuildInfo, program, bench_device(), CL_PROGRAM_BUILD_LOG, size, log, NULL);
      fprintf(stderr, "%s\n", log);
   }
   bench_check_call("clBuildProgram", error);
}

void *
bench_alloc(size_t size)
{
   struct owned *entry = own();
   entry->memory = calloc(1, size);
   if (!entry->memory)
      bench_stop(BENCH_FAILED, "no host memory for %zu bytes", size);
   return entry->memory;
}

cl_mem
bench_buffer(size_t size, const void *contents_or_null)
{
   struct owned *entry = own();
   entry->mem = CL_NEW(clCreateBuffer, bench_context(), CL_MEM_READ_WRITE, size, NULL);
   if (contents_or_null)
      CL(clEnqueueWriteBuffer, bench_queue(), entry->mem, CL_TRUE, 0, size, contents_or_null, 0,
         NULL, NULL);
   return entry->mem;
}

cl_mem
bench_image(cl_mem_flags access, cl_image_format format, const size_t extent[3])
{
   bench_require_images();
   const cl_image_desc desc = {extent[2] > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                               extent[0], extent[1], extent[2]};
   struct owned *entry = own();
   return entry->mem = CL_NEW(clCreateImage, bench_context(), access, &format, &desc, NULL);
}

cl_kernel
bench_kernel(cl_program program, const char *name)
{
   struct owned *entry = own();
   return entry->kernel = CL_NEW(clCreateKernel, program, name);
}

cl_command_queue
bench_extra_queue(cl_command_queue_properties properties)
{
   struct owned *entry = own();
   return entry->queue = CL_NEW(clCreateCommandQueue, bench_context(), bench_device(), properties);
}

cl_uint
bench_random(void)
{
   random_state = random_state * 6364136223846793005u + 1442695040888963407u;
   return random_state >> 32;
}

void *
bench_random_bytes(size_t size)
{
   size_t count = size / sizeof(cl_uint) + 1;
   cl_uint *words = bench_alloc(count * sizeof(cl_uint));
   for (size_t i = 0; i < count; i++)
      words[i] = bench_random();
   return words;
}

void
bench_check_bytes(const void *actual, const void *expected, size_t size)
{
   if (memcmp(actual, expected, size) != 0)
      bench_stop(BENCH_WRONG, "the bytes differ from the host's");
}
