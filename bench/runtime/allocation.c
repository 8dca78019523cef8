/* Short-lived objects. Each is used once, since drivers put off the work until then. */
#include "cases.h"
#include "timing.h"

static const char source[] =
   "kernel void number(global uint *out) { out[get_global_id(0)] = get_global_id(0); }\n";

static size_t size;
static cl_uint *numbers;
static cl_mem parent;
static cl_kernel kernel;

static void
check_last_number(cl_command_queue queue, cl_mem buffer)
{
   cl_uint last;
   CL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, size - sizeof(last), sizeof(last), &last, 0,
      NULL, NULL);
   bench_check_bytes(&last, &numbers[size / sizeof(last) - 1], sizeof(last));
}

static void
check_and_release(cl_mem buffer)
{
   check_last_number(bench_queue(), buffer);
   CL(clReleaseMemObject, buffer);
}

static void
number(cl_kernel numbering, cl_mem buffer)
{
   CL(clSetKernelArg, numbering, 0, sizeof(buffer), &buffer);
   CL(clEnqueueNDRangeKernel, bench_queue(), numbering, 1, NULL, GLOBAL(size / sizeof(cl_uint)),
      LOCAL(256), 0, NULL, NULL);
}

static void
written_buffer(void)
{
   cl_mem buffer = CL_NEW(clCreateBuffer, bench_context(), CL_MEM_READ_WRITE, size, NULL);
   CL(clEnqueueWriteBuffer, bench_queue(), buffer, CL_FALSE, 0, size, numbers, 0, NULL, NULL);
   check_and_release(buffer);
}

static void
initialised_buffer(void)
{
   check_and_release(CL_NEW(clCreateBuffer, bench_context(), CL_MEM_COPY_HOST_PTR, size, numbers));
}

static void
computed_buffer(void)
{
   cl_mem buffer = CL_NEW(clCreateBuffer, bench_context(), CL_MEM_READ_WRITE, size, NULL);
   number(kernel, buffer);
   check_and_release(buffer);
}

static void
sub_buffer(void)
{
   const cl_buffer_region region = {0, size};
   check_and_release(CL_NEW(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

static void
new_kernel(void)
{
   cl_kernel numbering = CL_NEW(clCreateKernel, bench_program(source), "number");
   number(numbering, parent);
   CL(clReleaseKernel, numbering);
   check_last_number(bench_queue(), parent);
}

static void
new_queue(void)
{
   cl_command_queue queue = CL_NEW(clCreateCommandQueue, bench_context(), bench_device(), 0);
   check_last_number(queue, parent);
   CL(clReleaseCommandQueue, queue);
}

static double
time_objects(const struct bench_case *bench)
{
   size = bench->size;
   numbers = bench_alloc(size);
   for (cl_uint i = 0; i < size / sizeof(cl_uint); i++)
      numbers[i] = i;
   parent = bench_buffer(size, bench->call == new_kernel ? bench_alloc(size) : numbers);
   kernel = bench_kernel(bench_program(source), "number");
   return bench_time(bench->call);
}

const struct bench_case allocation_cases[] = {
   {"allocate/written-64KiB", time_objects, written_buffer, 64 * KIB},
   {"allocate/written-16MiB", time_objects, written_buffer, 16 * MIB},
   {"allocate/initialised-64KiB", time_objects, initialised_buffer, 64 * KIB},
   {"allocate/computed-64KiB", time_objects, computed_buffer, 64 * KIB},
   {"allocate/computed-16MiB", time_objects, computed_buffer, 16 * MIB},
   {"allocate/sub-buffer", time_objects, sub_buffer, 4 * KIB},
   {"allocate/kernel", time_objects, new_kernel, KIB},
   {"allocate/queue", time_objects, new_queue, KIB},
   {0},
};
