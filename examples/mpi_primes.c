/* Counts the primes below a number, with the work dealt out to MPI's ranks. Each rank builds the
 * kernel for itself, and runs it on the cores that it is bound to, or on one of its machine's GPUs.
 *
 *    mpirun -n 8 --bind-to core mpi-primes 100000000 */
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_LIMIT 1000000
#define MAX_LIMIT 4000000000
#define MAX_DEVICES 16

/* Ranks take odd numbers in turn, so that all get as many large ones. */
static const char source[] =
   "kernel void count(global uint *primes, uint rank, uint ranks, uint limit) {\n"
   "   ulong candidate = 3 + 2 * (get_global_id(0) * ranks + rank);\n"
   "   if (candidate >= limit) return;\n"
   "   uint n = candidate, divisor = 3;\n"
   "   while (divisor * divisor <= n && n % divisor) divisor += 2;\n"
   "   if (divisor * divisor > n) atomic_inc(primes);\n"
   "}\n";

static void
check(cl_int error, const char *action)
{
   if (error != CL_SUCCESS) {
      fprintf(stderr, "OpenCL error %d while %s\n", error, action);
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
   }
}

/* The ranks of a machine share out its GPUs; without one, they all take the first device. */
static cl_device_id
choose_device(void)
{
   MPI_Comm machine;
   int neighbour;
   MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
   MPI_Comm_rank(machine, &neighbour);
   MPI_Comm_free(&machine);

   cl_platform_id platform;
   cl_device_id devices[MAX_DEVICES];
   cl_uint gpus;
   check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
   if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, MAX_DEVICES, devices, &gpus) == CL_SUCCESS)
      return devices[neighbour % gpus % MAX_DEVICES];
   check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, devices, NULL), "finding a device");
   return devices[0];
}

static cl_uint
count_share(cl_device_id device, cl_uint rank, cl_uint ranks, cl_uint limit)
{
   cl_int error;
   cl_uint primes = 0;
   cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
   check(error, "creating a context");
   cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
   check(error, "creating a queue");
   cl_program program =
      clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, &error);
   check(error, "creating the program");
   check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "building the program");
   cl_kernel kernel = clCreateKernel(program, "count", &error);
   check(error, "creating the kernel");
   cl_mem count = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(primes), &primes, &error);
   check(error, "allocating the count");

   const cl_uint values[] = {rank, ranks, limit};
   check(clSetKernelArg(kernel, 0, sizeof(count), &count), "passing the count");
   for (cl_uint i = 0; i < 3; i++)
      check(clSetKernelArg(kernel, 1 + i, sizeof(*values), &values[i]), "passing a value");
   size_t share = limit / 2 / ranks + 1;
   check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &share, NULL, 0, NULL, NULL), "launching");
   check(clEnqueueReadBuffer(queue, count, CL_TRUE, 0, sizeof(primes), &primes, 0, NULL, NULL),
         "reading the count");

   clReleaseMemObject(count);
   clReleaseKernel(kernel);
   clReleaseProgram(program);
   clReleaseCommandQueue(queue);
   clReleaseContext(context);
   return primes;
}

int
main(int argc, char **argv)
{
   int rank, ranks;
   MPI_Init(&argc, &argv);
   MPI_Comm_rank(MPI_COMM_WORLD, &rank);
   MPI_Comm_size(MPI_COMM_WORLD, &ranks);
   char *end = "";
   unsigned long limit = argc > 1 ? strtoul(argv[1], &end, 10) : DEFAULT_LIMIT;
   if (argc > 2 || *end || limit < 3 || limit > MAX_LIMIT) {
      if (rank == 0)
         fprintf(stderr, "usage: mpi-primes [LIMIT], from 3 to %lu\n", MAX_LIMIT);
      MPI_Finalize();
      return 2;
   }

   cl_device_id device = choose_device();
   cl_uint units, most_units, total;
   check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL),
         "asking about the device");
   MPI_Barrier(MPI_COMM_WORLD);
   cl_uint primes = count_share(device, rank, ranks, limit);
   MPI_Reduce(&primes, &total, 1, MPI_UINT32_T, MPI_SUM, 0, MPI_COMM_WORLD);
   MPI_Reduce(&units, &most_units, 1, MPI_UINT32_T, MPI_MAX, 0, MPI_COMM_WORLD);
   /* One prime is even. */
   if (rank == 0)
      printf("Ranks: %d\nCompute units of each: %u\nPrimes below %lu: %u\n", ranks, most_units,
             limit, total + 1);
   MPI_Finalize();
   return 0;
}
