/* Runs a program through OpenCL. Each buffer is no longer than the kernel needs, and lies against a
 * page that faults, so that a device that works in place cannot get away with a stray access. */
#include <CL/cl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "program.h"

#define PAGE 4096
#define BUFFER_ALIGNMENT 128
#define GUARD_BYTE 0xa5

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void
check(cl_int error, const char *action)
{
   if (error == CL_SUCCESS)
      return;
   fprintf(stderr, "%s failed with %d\n", action, error);
   exit(EXIT_FAILURE);
}

static void CL_CALLBACK
report(const char *message, const void *details, size_t size, void *data)
{
   fprintf(stderr, "%s\n", message);
}

static void
open_device(void)
{
   if (device)
      return;
   cl_platform_id platform;
   cl_int error;
   check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
   check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
   context = clCreateContext(NULL, 1, &device, report, NULL, &error);
   check(error, "creating a context");
   queue = clCreateCommandQueue(context, device, 0, &error);
   check(error, "creating a queue");
}

bool
device_has_doubles(void)
{
   cl_device_fp_config config = 0;
   open_device();
   clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(config), &config, NULL);
   return config != 0;
}

const char *
device_name(void)
{
   static char name[256];
   open_device();
   check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL), "naming the device");
   return name;
}

static cl_kernel
build(const struct program *program)
{
   char *source;
   size_t size;
   FILE *file = open_memstream(&source, &size);
   print_program(file, program);
   fclose(file);
   cl_int error;
   cl_program built = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &error);
   check(error, "creating a program");
   free(source);
   error = clBuildProgram(built, 0, NULL, "-w", NULL, NULL);
   if (error != CL_SUCCESS) {
      static char log[1 << 20];
      clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
      fprintf(stderr, "%.2000s\n", log);
   }
   check(error, "building");
   cl_kernel kernel = clCreateKernel(built, "f0", &error);
   check(error, "creating the kernel");
   clReleaseProgram(built);
   return kernel;
}

struct buffer {
   cl_mem handle;
   uint8_t *mapping;
   size_t mapping_size;
   size_t used, size; /* The bytes between must stay as they are. */
};

static void CL_CALLBACK
unmap(cl_mem handle, void *data)
{
   struct buffer *buffer = data;
   munmap(buffer->mapping, buffer->mapping_size);
   free(buffer);
}

/* It is freed with its handle. */
static struct buffer *
create_buffer(const void *contents, size_t used, bool guards_start)
{
   struct buffer *buffer = malloc(sizeof(*buffer));
   size_t size = (used + BUFFER_ALIGNMENT - 1) & -BUFFER_ALIGNMENT,
          pages = (size + PAGE - 1) & -PAGE;
   uint8_t *mapping = mmap(NULL, pages + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (!buffer || mapping == MAP_FAILED || mprotect(mapping + PAGE, pages, PROT_READ | PROT_WRITE))
      check(CL_OUT_OF_HOST_MEMORY, "mapping memory");
   uint8_t *start = mapping + PAGE + (guards_start ? 0 : pages - size);
   memcpy(memset(start, GUARD_BYTE, size), contents, used);
   cl_int error;
   *buffer = (struct buffer){clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, start, &error),
                             mapping, pages + 2 * PAGE, used, size};
   check(error, "creating a buffer");
   check(clSetMemObjectDestructorCallback(buffer->handle, unmap, buffer), "setting a destructor");
   return buffer;
}

static void
set_arguments(cl_kernel kernel, const struct program *program, const struct outcome *outcomes,
              struct buffer **buffers)
{
   unsigned next = 0;
   for (unsigned i = 0; i < program->array_count; i++) {
      const struct array *array = &program->arrays[i];
      size_t size = element_size(program, array);
      if (array->space <= CONSTANT) {
         buffers[i] = create_buffer(outcomes[i].before, outcomes[i].length * size,
                                    (program->seed + i) % 3 == 0);
         check(clSetKernelArg(kernel, next++, sizeof(cl_mem), &buffers[i]->handle),
               "setting a buffer");
      } else if (array->is_argument) {
         check(clSetKernelArg(kernel, next++, outcomes[i].length * size, NULL),
               "setting local memory");
      }
   }
   for (unsigned i = 0; i < program->variable_count; i++) {
      const struct variable *variable = &program->variables[i];
      if (variable->function == 0 && variable->is_parameter)
         check(clSetKernelArg(kernel, next++, bits_of(variable->type) / 8, &variable->argument),
               "setting a value");
   }
}

/* Padding may hold anything. */
static bool
fields_agree(const struct program *program, unsigned index, const struct outcome *outcome,
             const uint8_t *actual, FILE *log)
{
   const struct array *array = &program->arrays[index];
   for (size_t element = 0; element < outcome->length; element++) {
      for (unsigned field = 0; field < field_count(program, array); field++) {
         struct type type = field_type(program, array, field);
         size_t at = element * element_size(program, array) + field_offset(program, array, field),
                size = bits_of(type) / 8;
         for (unsigned i = 0; i < type.width; i++, at += size) {
            uint64_t values[2] = {0};
            memcpy(&values[0], actual + at, size);
            memcpy(&values[1], outcome->after + at, size);
            if (values[0] == values[1])
               continue;
            fprintf(log,
                    "seed %" PRIu64 ": a%u[%zu], field %u, component %u is %#" PRIx64
                    ", not %#" PRIx64 "\n",
                    program->seed, index, element, field, i, values[0], values[1]);
            return false;
         }
      }
   }
   return true;
}

static bool
buffer_agrees(const struct program *program, unsigned index, const struct outcome *outcome,
              const struct buffer *buffer, FILE *log)
{
   cl_int error;
   uint8_t *actual = clEnqueueMapBuffer(queue, buffer->handle, CL_TRUE, CL_MAP_READ, 0,
                                        buffer->size, 0, NULL, NULL, &error);
   check(error, "mapping a buffer");
   bool agrees = fields_agree(program, index, outcome, actual, log);
   for (size_t i = buffer->used; agrees && i < buffer->size; i++) {
      agrees = actual[i] == GUARD_BYTE;
      if (!agrees)
         fprintf(log, "seed %" PRIu64 ": byte %zu of a%u was written\n", program->seed, i, index);
   }
   check(clEnqueueUnmapMemObject(queue, buffer->handle, actual, 0, NULL, NULL), "unmapping");
   return agrees;
}

bool
device_agrees(const struct program *program, const struct outcome *outcomes, FILE *log)
{
   open_device();
   cl_kernel kernel = build(program);
   struct buffer *buffers[MAX_ARRAYS] = {0};
   set_arguments(kernel, program, outcomes, buffers);
   const struct range *range = &program->range;
   size_t size[3];
   for (unsigned i = 0; i < 3; i++)
      size[i] = range->groups[i] * range->group_size[i];
   cl_event launch;
   check(clEnqueueNDRangeKernel(queue, kernel, range->dimensions, range->offset, size,
                                range->leaves_group_size_open ? NULL : range->group_size, 0, NULL,
                                &launch),
         "launching");
   check(clWaitForEvents(1, &launch), "running the kernel");
   clReleaseEvent(launch);
   bool agrees = true;
   for (unsigned i = 0; i < program->array_count; i++) {
      if (buffers[i]) {
         agrees = agrees && buffer_agrees(program, i, &outcomes[i], buffers[i], log);
         clReleaseMemObject(buffers[i]->handle);
      }
   }
   check(clFinish(queue), "finishing");
   clReleaseKernel(kernel);
   return agrees;
}
