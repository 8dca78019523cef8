/* Each scenario runs once for every allocation or thread that the library asks for, with that
 * request refused: alone, and together with all that follow. A call that fails must say that memory
 * ran out, and must work when it is repeated. Results must be right, and nothing may leak. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../programs/programs.h"
#include "shortage.h"

#define COUNT 64
#define SIZE (COUNT * sizeof(cl_int))
#define LARGE ((size_t)8 << 20)
#define PATIENCE_MS 10000

static cl_context context;
static cl_command_queue queue;
static bool has_failed;

/* Returns whether to repeat the call. A driver cannot tell whose memory it lacks, so what it does
 * for a command may also fail for lack of resources. */
static bool
ran_short(cl_int err, bool is_drivers_work, int line)
{
   if (err == CL_SUCCESS)
      return false;
   bool is_right =
      err == CL_OUT_OF_HOST_MEMORY ||
      (is_drivers_work && (err == CL_OUT_OF_RESOURCES || err == CL_MEM_OBJECT_ALLOCATION_FAILURE));
   tf_shortage_end();
   TF_CHECK_MSG(is_right && tf_shortage_place() && !has_failed,
                "line %d gives %d, with the request at %#lx refused", line, err,
                tf_shortage_place());
   return has_failed = true;
}

#define REPEAT(call, is_drivers_work)                                                              \
   while (ran_short(call, is_drivers_work, __LINE__))                                              \
   continue
#define CALL(call) REPEAT(call, false)

#define MAKE_BY(is_drivers_work, function, ...)                                                    \
   ({                                                                                              \
      cl_int err;                                                                                  \
      __typeof__(function(__VA_ARGS__, &err)) made;                                                \
      REPEAT((made = function(__VA_ARGS__, &err), TF_CHECK(!made == !!err), err),                  \
             is_drivers_work);                                                                     \
      made;                                                                                        \
   })
#define MAKE(...) MAKE_BY(false, __VA_ARGS__)
#define MAKE_ON_DEVICE(...) MAKE_BY(true, __VA_ARGS__)

static cl_int
await(cl_int err, cl_event *event)
{
   if (err != CL_SUCCESS)
      return err;
   clWaitForEvents(1, event);
   err = TF_QUERY(cl_int, clGetEventInfo, *event, CL_EVENT_COMMAND_EXECUTION_STATUS);
   TF_OK(clReleaseEvent(*event));
   return err;
}

/* Runs a command to its end. Running it twice must do no harm. */
#define RUN(function, ...)                                                                         \
   do {                                                                                            \
      cl_event done;                                                                               \
      REPEAT(await(function(__VA_ARGS__, 0, NULL, &done), &done), true);                           \
   } while (0)

static unsigned
count_files(void)
{
   unsigned count = 0;
   struct stat status;
   for (int fd = 0; fd < 64; fd++)
      count += fstat(fd, &status) == 0 && !S_ISSOCK(status.st_mode);
   return count;
}

static void
run_once(void (*scenario)(void))
{
   cl_device_id device = tf_device();
   has_failed = false;
   context = MAKE(clCreateContext, (cl_context_properties[]){0}, 1, &device, NULL, NULL);
   queue = MAKE_ON_DEVICE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
   scenario();
   TF_OK(clReleaseCommandQueue(queue));
   TF_OK(clReleaseContext(context));
}

/* The library's threads free some things in their own time. */
static bool
settles_at(long blocks, unsigned files, unsigned patience_ms)
{
   for (unsigned i = 0; tf_shortage_blocks_held() > blocks || count_files() > files; i++) {
      if (i == 5 * patience_ms)
         return false;
      usleep(200);
   }
   return true;
}

static void
exhaust(void (*scenario)(void))
{
   tf_shortage_install();
   tf_shortage_end();
   run_once(scenario);
   run_once(scenario);
   while (settles_at(tf_shortage_blocks_held() - 1, count_files(), 50))
      continue;
   long blocks = tf_shortage_blocks_held(), trials = 0;
   unsigned files = count_files();
   for (bool has_refused = true; has_refused; trials++) {
      tf_shortage_begin(trials / 2, trials % 2);
      run_once(scenario);
      tf_shortage_end();
      has_refused = tf_shortage_place();
      TF_CHECK_MSG(settles_at(blocks, files, PATIENCE_MS),
                   "%ld blocks and %d files leak, with the request at %#lx refused",
                   tf_shortage_blocks_held() - blocks, count_files() - files, tf_shortage_place());
   }
   TF_CHECK(trials > 4);
   fprintf(stderr, "%ld requests\n", trials / 2);
}

#define SCENARIO(name)                                                                             \
   static void name##_scenario(void);                                                              \
   TF_TEST(name)                                                                                   \
   {                                                                                               \
      exhaust(name##_scenario);                                                                    \
   }                                                                                               \
   static void name##_scenario(void)

static cl_program
make_program(const char *source)
{
   return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

/* Releases the program. */
static cl_kernel
kernel_of(cl_program program)
{
   cl_kernel kernel;
   REPEAT(clCreateKernelsInProgram(program, 1, &kernel, NULL), true);
   TF_OK(clReleaseProgram(program));
   return kernel;
}

static cl_kernel
make_kernel(const char *source, const char *options)
{
   cl_program program = make_program(source);
   CALL(build(program, options));
   return kernel_of(program);
}

static cl_mem
make_buffer(size_t size)
{
   return MAKE_ON_DEVICE(clCreateBuffer, context, 0, size, NULL);
}

static cl_int
read_int(cl_mem buffer, size_t offset)
{
   cl_int value = -1;
   RUN(clEnqueueReadBuffer, queue, buffer, CL_FALSE, offset, sizeof(value), &value);
   return value;
}

static void
launch(cl_kernel kernel, size_t size)
{
   RUN(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &size, NULL);
}

/* The stand-in for CUDA runs no kernels. */
static void
check_kernels_result(cl_int actual, cl_int expected)
{
   if (!getenv("FAKE_CUDA_GPUS"))
      TF_CHECK_EQ(actual, expected);
}

/* Releases the kernel. */
static void
check_stores(cl_kernel kernel, cl_int expected)
{
   cl_mem out = make_buffer(SIZE);
   CALL(clSetKernelArg(kernel, 0, sizeof(out), &out));
   launch(kernel, 1);
   check_kernels_result(read_int(out, 0), expected);
   TF_OK(clReleaseMemObject(out) | clReleaseKernel(kernel));
}

static void
use_for_the_first_time(void)
{
   cl_mem buffer = make_buffer(LARGE);
   RUN(clEnqueueFillBuffer, queue, buffer, &(cl_int){3}, sizeof(cl_int), 0, LARGE);
   TF_CHECK_EQ(read_int(buffer, LARGE / 2), 3);
   TF_OK(clReleaseMemObject(buffer));
   check_stores(make_kernel(STORE("5"), NULL), 5);
}

static struct {
   long trial;
   bool has_refused;
} *start;

/* A device that cannot be opened is not listed. */
static void
start_up(void)
{
   cl_platform_id platform;
   tf_shortage_begin(start->trial / 2, start->trial % 2);
   if (clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
       clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &(cl_uint){0}) == CL_SUCCESS)
      run_once(use_for_the_first_time);
   else
      TF_CHECK(tf_shortage_place());
   start->has_refused = tf_shortage_place();
}

/* It comes first, so that each child finds the driver unused. Other devices are slow to open. */
TF_TEST(starting)
{
   const char *devices = getenv("TREFOIL_DEVICES");
   if (!getenv("FAKE_CUDA_GPUS") && (!devices || strcmp(devices, "cpu") != 0))
      tf_test_skip("not the cpu driver");
   tf_shortage_install();
   start = mmap(NULL, sizeof(*start), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   TF_CHECK(start != MAP_FAILED);
   for (start->has_refused = true; start->has_refused; start->trial++)
      tf_test_in_child(start_up);
   fprintf(stderr, "%ld requests\n", start->trial / 2);
}

static void CL_CALLBACK
ignore_end(cl_mem buffer, void *unused)
{
}

/* An unmap that fails leaves the mapping, with what was written to it. */
static void
change_through_map(cl_mem buffer)
{
   cl_int *mapped = MAKE_ON_DEVICE(clEnqueueMapBuffer, queue, buffer, CL_TRUE,
                                   CL_MAP_READ | CL_MAP_WRITE, 0, 2 * SIZE, 0, NULL, NULL);
   TF_CHECK(mapped[0] == 1 && mapped[1] == 2 && mapped[3] == 1 && mapped[COUNT] == 4);
   mapped[5] = 6;
   RUN(clEnqueueUnmapMemObject, queue, buffer, mapped);
   TF_CHECK_EQ(TF_QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
}

SCENARIO(a_part_of_a_buffer_is_mapped)
{
   cl_mem buffer = make_buffer(2 * SIZE);
   RUN(clEnqueueFillBuffer, queue, buffer, &(cl_int){1}, sizeof(cl_int), 0, 2 * SIZE);
   cl_int *mapped = MAKE_ON_DEVICE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, SIZE,
                                   sizeof(cl_int), 0, NULL, NULL);
   *mapped = 2;
   RUN(clEnqueueUnmapMemObject, queue, buffer, mapped);
   TF_CHECK(read_int(buffer, 0) == 1 && read_int(buffer, SIZE) == 2);
   TF_OK(clReleaseMemObject(buffer));
}

SCENARIO(buffers)
{
   static cl_int own[16 * COUNT] = {[COUNT] = 4};
   cl_mem whole = MAKE_ON_DEVICE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof(own), own);
   cl_mem part = MAKE_ON_DEVICE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                &(cl_buffer_region){8 * SIZE, SIZE});
   cl_mem copy = MAKE_ON_DEVICE(clCreateBufferWithProperties, context, (cl_mem_properties[]){0},
                                CL_MEM_COPY_HOST_PTR, sizeof(own), own);
   CALL(clSetMemObjectDestructorCallback(copy, ignore_end, NULL));
   RUN(clEnqueueFillBuffer, queue, part, &(cl_int){1}, sizeof(cl_int), 0, SIZE);
   RUN(clEnqueueWriteBuffer, queue, part, CL_FALSE, 4, 4, &(cl_int){2});
   RUN(clEnqueueMigrateMemObjects, queue, 1, &copy, 0);
   RUN(clEnqueueCopyBufferRect, queue, whole, copy, (size_t[]){8 * SIZE, 0, 0}, (size_t[3]){0},
       (size_t[]){8, 2, 1}, 16, 0, 8, 0);
   change_through_map(copy);
   RUN(clEnqueueCopyBuffer, queue, copy, part, 0, 0, SIZE);
   TF_CHECK_EQ(read_int(whole, 8 * SIZE + 5 * sizeof(cl_int)), 6);
   TF_OK(clReleaseMemObject(whole) | clReleaseMemObject(part) | clReleaseMemObject(copy));
}

static cl_mem
make_image(cl_mem buffer)
{
   return MAKE_ON_DEVICE(
      clCreateImage, context, 0, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32},
      &(cl_image_desc){buffer ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE2D, 4, !buffer,
                       .buffer = buffer},
      NULL);
}

SCENARIO(images)
{
   const size_t origin[3] = {0}, region[] = {4, 1, 1};
   cl_mem buffer = make_buffer(SIZE), from = make_image(NULL), to = make_image(NULL);
   cl_mem view = make_image(buffer);
   cl_sampler sampler =
      MAKE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
   RUN(clEnqueueFillImage, queue, to, (cl_int[4]){0}, origin, region);
   RUN(clEnqueueWriteImage, queue, view, CL_FALSE, origin, region, 0, 0, (cl_int[16]){7});
   RUN(clEnqueueCopyBufferToImage, queue, buffer, from, 0, origin, region);
   cl_kernel kernel =
      make_kernel("kernel void k(global int *out, image2d_t a, write_only image2d_t b, sampler_t s)"
                  "{ write_imagei(b, (int2)0, *out = read_imagei(a, s, (int2)-1).x); }",
                  NULL);
   CALL(clSetKernelArg(kernel, 1, sizeof(from), &from));
   CALL(clSetKernelArg(kernel, 2, sizeof(to), &to));
   CALL(clSetKernelArg(kernel, 3, sizeof(sampler), &sampler));
   check_stores(kernel, 7);
   RUN(clEnqueueCopyImage, queue, to, from, origin, origin, region);
   cl_int *mapped = MAKE_ON_DEVICE(clEnqueueMapImage, queue, from, CL_TRUE, CL_MAP_READ, origin,
                                   region, &(size_t){0}, NULL, 0, NULL, NULL);
   check_kernels_result(*mapped, 7);
   RUN(clEnqueueUnmapMemObject, queue, from, mapped);
   TF_OK(clReleaseMemObject(buffer) | clReleaseMemObject(from) | clReleaseMemObject(to) |
         clReleaseMemObject(view) | clReleaseSampler(sampler));
}

static void CL_CALLBACK
note_end(cl_event event, cl_int status, void *has_ended)
{
   *(_Atomic bool *)has_ended = true;
}

/* Nobody waits for the last command, so the queue needs its thread. */
SCENARIO(events)
{
   static _Atomic bool has_ended;
   has_ended = false;
   cl_command_queue other = MAKE_ON_DEVICE(clCreateCommandQueue, context, tf_device(),
                                           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
   cl_event gate = MAKE(clCreateUserEvent, context), first, second;
   CALL(clEnqueueMarkerWithWaitList(queue, 1, &gate, &first));
   CALL(clEnqueueBarrierWithWaitList(other, 1, &first, &second));
   CALL(clSetEventCallback(second, CL_COMPLETE, note_end, &has_ended));
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE) | clFlush(queue) | clFlush(other));
   while (!has_ended)
      usleep(100);
   TF_OK(clReleaseEvent(gate) | clReleaseEvent(first) | clReleaseEvent(second) |
         clReleaseCommandQueue(other));
}

/* The cache cannot answer for such a source, so it goes to the compile server. */
SCENARIO(compiling)
{
   cl_program program = make_program("#warning __TIME__\n" STORE("sizeof(__TIME__) + X"));
   CALL(build(program, "-DX=1 -I folder"));
   TF_CHECK_CONTAINS(log_of(program), "warning");
   TF_OK(clReleaseProgram(program));
}

static cl_int
build_wrongly(cl_program program, const char *options, cl_int expected)
{
   cl_int err = build(program, options);
   TF_CHECK(err != CL_SUCCESS);
   return err == expected ? CL_SUCCESS : err;
}

SCENARIO(failing_to_build)
{
   cl_program program = make_program("#error wrong");
   CALL(build_wrongly(program, "-unknown", CL_INVALID_BUILD_OPTIONS));
   TF_CHECK_CONTAINS(log_of(program), "-unknown");
   CALL(build_wrongly(program, NULL, CL_BUILD_PROGRAM_FAILURE));
   TF_CHECK_CONTAINS(log_of(program), "wrong");
   TF_OK(clReleaseProgram(program));
}

SCENARIO(linking_and_binaries)
{
   cl_program header = make_program("#define N 8"),
              caller = make_program("int f(void);" STORE("f()"));
   cl_program callee = make_program("#include <n.h>\nint f(void) { return N; }");
   CALL(clCompileProgram(callee, 0, NULL, NULL, 1, &header, &(const char *){"n.h"}, NULL, NULL));
   CALL(clCompileProgram(caller, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));

   static uint32_t binary[1024];
   unsigned char *bytes = (unsigned char *)binary;
   cl_device_id device = tf_device();
   size_t size;
   CALL(clGetProgramInfo(caller, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
   TF_CHECK(size <= sizeof(binary));
   CALL(clGetProgramInfo(caller, CL_PROGRAM_BINARIES, sizeof(bytes), (void *)&bytes, NULL));
   TF_OK(clReleaseProgram(MAKE(clCreateProgramWithBinary, context, 1, &device, &size,
                               (const unsigned char **)&bytes, NULL)));
   const uint32_t *word_count = binary + WORD_COUNT_OFFSET / sizeof(uint32_t);
   cl_program module =
      MAKE(clCreateProgramWithIL, context, word_count + 1, *word_count * sizeof(uint32_t));
   CALL(clCompileProgram(module, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));

   cl_program program =
      MAKE(clLinkProgram, context, 0, NULL, NULL, 2, (cl_program[]){module, callee}, NULL, NULL);
   CALL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
   check_stores(kernel_of(program), 8);
   TF_OK(clReleaseProgram(header) | clReleaseProgram(caller) | clReleaseProgram(callee) |
         clReleaseProgram(module));
}

/* Constant data, program-scope variables, local memory, a ragged range, and printf. */
SCENARIO(launching)
{
   cl_kernel original =
      make_kernel("constant int table[] = {3, 1, 4, 1, 5};\n"
                  "global int one = 1, *pointer = &one;\n"
                  "kernel void k(global int *out, local int *shared) {\n"
                  "   shared[get_local_id(0)] = table[get_global_id(0)] * *pointer;\n"
                  "   barrier(CLK_LOCAL_MEM_FENCE);\n"
                  "   out[get_global_id(0)] = shared[0];\n"
                  "   printf(\"%s\", \"\");\n"
                  "}",
                  "-cl-std=CL3.0");
   cl_mem out = make_buffer(SIZE);
   CALL(clSetKernelArg(original, 0, sizeof(out), &out));
   CALL(clSetKernelArg(original, 1, SIZE, NULL));
   cl_kernel kernel = MAKE(clCloneKernel, original);
   REPEAT(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong),
                                   &(cl_ulong){0}, NULL),
          true);
   RUN(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){5}, &(size_t){2});
   check_kernels_result(read_int(out, 3 * sizeof(cl_int)), 4);
   TF_OK(clReleaseKernel(original) | clReleaseKernel(kernel) | clReleaseMemObject(out));
}

static cl_int
allocate_shared(cl_int **pointer)
{
   *pointer = clSVMAlloc(context, 0, SIZE, 0);
   return *pointer ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

SCENARIO(shared_memory)
{
   tf_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
   cl_int *data, *links, value = 0;
   CALL(allocate_shared(&data));
   CALL(allocate_shared(&links));
   cl_int *out = MAKE_ON_DEVICE(TF_EXT(clDeviceMemAllocINTEL), context, tf_device(), NULL, SIZE, 0);
   RUN(clEnqueueSVMMemFill, queue, data, &(cl_int){9}, sizeof(cl_int), SIZE);
   RUN(clEnqueueSVMMap, queue, CL_FALSE, CL_MAP_WRITE, links, SIZE);
   *(cl_int **)links = data;
   RUN(clEnqueueSVMUnmap, queue, links);
   RUN(clEnqueueSVMMigrateMem, queue, 1, (const void **)&data, NULL, 0);
   cl_kernel kernel = make_kernel(
      "kernel void k(global int *out, global ulong *p) { *out = *(global int *)*p; }", NULL);
   CALL(TF_EXT(clSetKernelArgMemPointerINTEL)(kernel, 0, out));
   CALL(clSetKernelArgSVMPointer(kernel, 1, links));
   CALL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(data), (void *)&data));
   cl_kernel clone = MAKE(clCloneKernel, kernel);
   launch(clone, 1);
   RUN(TF_EXT(clEnqueueMemcpyINTEL), queue, CL_FALSE, &value, out, sizeof(value));
   check_kernels_result(value, 9);
   TF_OK(clReleaseKernel(kernel) | clReleaseKernel(clone));
   RUN(clEnqueueSVMFree, queue, 1, (void **)&links, NULL, NULL);
   clSVMFree(context, data);
   CALL(TF_EXT(clMemBlockingFreeINTEL)(context, out));
}

SCENARIO(command_buffers)
{
   cl_mem out = make_buffer(SIZE);
   cl_kernel kernel = make_kernel("kernel void k(global int *out, int x) { *out += x; }", NULL);
   CALL(clSetKernelArg(kernel, 0, sizeof(out), &out));
   CALL(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1}));
   cl_command_buffer_khr commands =
      MAKE(TF_EXT(clCreateCommandBufferKHR), 1, &queue,
           (cl_properties[]){CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0});
   CALL(TF_EXT(clCommandFillBufferKHR)(commands, NULL, NULL, out, &(cl_int){10}, sizeof(cl_int), 0,
                                       SIZE, 0, NULL, NULL, NULL));
   cl_mutable_dispatch_config_khr change = {
      .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, sizeof(cl_int), &(cl_int){3}}};
   for (unsigned i = 0; i < 9; i++)
      REPEAT(TF_EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1},
                                               NULL, 0, NULL, NULL, &change.command),
             true);
   CALL(TF_EXT(clFinalizeCommandBufferKHR)(commands));
   for (cl_int round = 0; round < 2; round++) {
      RUN(TF_EXT(clEnqueueCommandBufferKHR), 0, NULL, commands);
      RUN(TF_EXT(clEnqueueCommandBufferKHR), 0, NULL, commands);
      check_kernels_result(read_int(out, 0), 19 + 2 * round);
      CALL(TF_EXT(clUpdateMutableCommandsKHR)(commands, 1, &(cl_command_buffer_update_type_khr){0},
                                              (const void *[]){&change}));
   }
   TF_OK(TF_EXT(clReleaseCommandBufferKHR)(commands) | clReleaseKernel(kernel) |
         clReleaseMemObject(out));
}

SCENARIO(sub_devices)
{
   if (TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
      tf_test_skip("no sub-devices");
   const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
   cl_device_id parts[2];
   CALL(clCreateSubDevices(tf_device(), counts, 2, parts, NULL));
   TF_OK(clReleaseCommandQueue(queue) | clReleaseContext(context));
   context = MAKE(clCreateContext, NULL, 2, parts, NULL, NULL);
   queue = MAKE_ON_DEVICE(clCreateCommandQueue, context, parts[1], 0);
   check_stores(make_kernel(STORE("5"), NULL), 5);
   TF_OK(clReleaseDevice(parts[0]) | clReleaseDevice(parts[1]));
}
