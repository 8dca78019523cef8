/* Ray-traces a picture on the first OpenCL device, and prints how long that took. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "png.h"

#define BEAD_COUNT 72
#define DEFAULT_HEIGHT 720
#define MAX_HEIGHT 8192

__asm__(".pushsection .rodata\n"
        "knot_source: .incbin \"render_knot.cl\"\n"
        ".byte 0\n"
        ".popsection");
extern const char knot_source[] __attribute__((visibility("hidden")));

static void
check(cl_int error, const char *action)
{
   if (error != CL_SUCCESS) {
      fprintf(stderr, "OpenCL error %d while %s\n", error, action);
      exit(EXIT_FAILURE);
   }
}

static double
milliseconds(void)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static cl_device_id
first_device(void)
{
   cl_platform_id platform;
   cl_device_id device;
   char name[256];
   check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
   check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
   check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL), "naming the device");
   printf("Device: %s\n", name);
   return device;
}

static cl_program
build(cl_context context, cl_device_id device)
{
   cl_int error;
   cl_program program =
      clCreateProgramWithSource(context, 1, &(const char *){knot_source}, NULL, &error);
   check(error, "creating the program");
   error = clBuildProgram(program, 1, &device, "", NULL, NULL);
   if (error == CL_BUILD_PROGRAM_FAILURE) {
      static char log[1 << 16];
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
      fprintf(stderr, "%s\n", log);
   }
   check(error, "building the program");
   return program;
}

static void
draw(cl_context context, cl_command_queue queue, cl_program program, const size_t size[2],
     unsigned char *pixels)
{
   const size_t bytes = 3 * size[0] * size[1];
   cl_int error;
   cl_mem beads = clCreateBuffer(context, 0, BEAD_COUNT * sizeof(cl_float4), NULL, &error);
   check(error, "allocating the beads");
   cl_mem picture = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, &error);
   check(error, "allocating the picture");

   cl_kernel thread_beads = clCreateKernel(program, "thread_beads", &error);
   check(error, "creating a kernel");
   check(clSetKernelArg(thread_beads, 0, sizeof(beads), &beads), "passing the beads");
   check(clEnqueueNDRangeKernel(queue, thread_beads, 1, NULL, &(size_t){BEAD_COUNT}, NULL, 0, NULL,
                                NULL),
         "placing the beads");

   cl_kernel render = clCreateKernel(program, "render", &error);
   check(error, "creating a kernel");
   check(clSetKernelArg(render, 0, sizeof(beads), &beads), "passing the beads");
   check(clSetKernelArg(render, 1, sizeof(cl_int), &(cl_int){BEAD_COUNT}), "passing their count");
   check(clSetKernelArg(render, 2, sizeof(picture), &picture), "passing the picture");
   check(clEnqueueNDRangeKernel(queue, render, 2, NULL, size, NULL, 0, NULL, NULL), "rendering");
   check(clEnqueueReadBuffer(queue, picture, CL_TRUE, 0, bytes, pixels, 0, NULL, NULL),
         "reading the picture");

   clReleaseKernel(render);
   clReleaseKernel(thread_beads);
   clReleaseMemObject(picture);
   clReleaseMemObject(beads);
}

int
main(int argc, char **argv)
{
   const size_t height = argc == 3 ? strtoul(argv[2], NULL, 10) : DEFAULT_HEIGHT;
   if (argc < 2 || argc > 3 || argv[1][0] == '-' || height < 1 || height > MAX_HEIGHT) {
      fprintf(stderr, "Usage: render-knot FILE.png [HEIGHT, at most %d]\n", MAX_HEIGHT);
      return 2;
   }
   const size_t size[2] = {height * 4 / 3, height};
   unsigned char *pixels = malloc(3 * size[0] * size[1]);
   check(pixels ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocating the pixels");

   double start = milliseconds();
   cl_int error;
   cl_device_id device = first_device();
   cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
   check(error, "creating a context");
   cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
   check(error, "creating a queue");
   cl_program program = build(context, device);

   /* Drivers finish compiling a kernel when it first runs, so a second frame is quicker. */
   draw(context, queue, program, size, pixels);
   double first_frame = milliseconds();
   draw(context, queue, program, size, pixels);
   printf("Start-up, build and first frame: %.1f ms\n", first_frame - start);
   printf("Second frame, %zu x %zu: %.1f ms\n", size[0], size[1], milliseconds() - first_frame);

   bool written = png_write(argv[1], pixels, size[0], size[1]);
   if (written)
      printf("Wrote %s\n", argv[1]);
   else
      perror(argv[1]);

   free(pixels);
   clReleaseProgram(program);
   clReleaseCommandQueue(queue);
   clReleaseContext(context);
   return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
