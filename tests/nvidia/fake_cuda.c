/* A libcuda.so.1 for machines without a GPU. Its devices move bytes in the host's memory, and hand
 * PTX to ptxas. It runs no kernel, but one that has a trap instruction faults, and one that sleeps
 * keeps its stream busy for two seconds. FAKE_CUDA_GPUS sets the number of devices. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drivers/nvidia/cuda.h"

#define CU_NO_DEVICE 100
#define CU_INVALID_CONTEXT 201
#define CU_INVALID_PTX 218
#define CU_ILLEGAL_INSTRUCTION 715
#define MAX_GPUS 8
#define CONTEXT_SIZE ((size_t)128 << 20)
#define MEMORY_SIZE ((size_t)3 << 29)

/* Callers may pass more arguments than a function names. */
#define EXPORT __attribute__((visibility("default"))) int
#define SUCCEEDS(name)                                                                             \
   EXPORT cu##name(void)                                                                           \
   {                                                                                               \
      return CU_SUCCESS;                                                                           \
   }
#define GIVES(name, type, value)                                                                   \
   EXPORT cu##name(__typeof__(type) *result)                                                       \
   {                                                                                               \
      *result = (value);                                                                           \
      return CU_SUCCESS;                                                                           \
   }

static char object;

static struct gpu {
   atomic_size_t used;
   /* Used, but only by the pool, which keeps so much at most when a stream is waited for. */
   atomic_size_t spare, spare_limit;
} gpus[MAX_GPUS];

/* A stream is known by its context. */
struct cu_context {
   struct gpu *gpu;
   _Atomic int fault;
   atomic_bool is_busy;
};

static _Thread_local cu_context *stack[8];
static _Thread_local unsigned depth;

static cu_context *
current(void)
{
   return depth ? stack[depth - 1] : NULL;
}

SUCCEEDS(CtxDestroy_v2)
SUCCEEDS(DevicePrimaryCtxReset_v2)
SUCCEEDS(DevicePrimaryCtxRelease_v2)
SUCCEEDS(CtxSynchronize)
SUCCEEDS(StreamWaitValue64_v2)
SUCCEEDS(EventDestroy_v2)
SUCCEEDS(EventRecord)
SUCCEEDS(EventSynchronize)
SUCCEEDS(TexObjectDestroy)
SUCCEEDS(SurfObjectDestroy)
SUCCEEDS(LinkCreate_v2)
SUCCEEDS(LinkDestroy)
SUCCEEDS(ModuleUnload)
SUCCEEDS(FuncSetAttribute)
SUCCEEDS(MemHostRegister_v2)
SUCCEEDS(MemHostUnregister)
SUCCEEDS(MemRelease)
SUCCEEDS(MemMap)
SUCCEEDS(MemUnmap)
SUCCEEDS(MemSetAccess)
SUCCEEDS(GraphDestroy)
SUCCEEDS(GraphExecKernelNodeSetParams_v2)
SUCCEEDS(GraphExecDestroy)
SUCCEEDS(GraphLaunch)
GIVES(MemGetAllocationGranularity, size_t, 2 << 20)
GIVES(MemCreate, uint64_t, 1)
GIVES(GraphCreate, void *, &object)
GIVES(GraphAddKernelNode_v2, void *, &object)
GIVES(GraphInstantiateWithFlags, void *, &object)
GIVES(DriverGetVersion, int, 12010)
GIVES(DeviceGetName, char, 0)
GIVES(DeviceTotalMem_v2, size_t, MEMORY_SIZE)
GIVES(EventElapsedTime, float, 0)
GIVES(TexObjectCreate, uint64_t, 1)
GIVES(SurfObjectCreate, uint64_t, 1)
GIVES(StreamCreate, void *, current())
GIVES(EventCreate, void *, &object)
GIVES(MemPoolCreate, void *, &object)

EXPORT
cuDeviceGetCount(int *count)
{
   const char *wanted = getenv("FAKE_CUDA_GPUS");
   *count = wanted ? (int)strtol(wanted, NULL, 10) : 1;
   return CU_SUCCESS;
}

EXPORT
cuInit(void)
{
   int count;
   cuDeviceGetCount(&count);
   return count ? CU_SUCCESS : CU_NO_DEVICE;
}

EXPORT
cuGetErrorString(int result, const char **text)
{
   *text = result == CU_ILLEGAL_INSTRUCTION ? "an illegal instruction was encountered" : NULL;
   return CU_SUCCESS;
}

EXPORT
cuDeviceGetUuid_v2(char *uuid, int device)
{
   memset(uuid, device + 1, 16);
   return CU_SUCCESS;
}

static int
use_memory(struct gpu *gpu, size_t size)
{
   if ((gpu->used += size) <= MEMORY_SIZE)
      return CU_SUCCESS;
   gpu->used -= size;
   return CU_OUT_OF_MEMORY;
}

EXPORT
cuCtxGetCurrent(cu_context **context)
{
   *context = current();
   return CU_SUCCESS;
}

EXPORT
cuCtxPushCurrent_v2(cu_context *context)
{
   stack[depth++] = context;
   return CU_SUCCESS;
}

EXPORT
cuCtxPopCurrent_v2(cu_context **context)
{
   *context = stack[--depth];
   return CU_SUCCESS;
}

EXPORT
cuDevicePrimaryCtxRetain(cu_context **context, int device)
{
   static cu_context primaries[MAX_GPUS];
   primaries[device].gpu = &gpus[device];
   *context = &primaries[device];
   return CU_SUCCESS;
}

EXPORT
cuCtxCreate_v2(cu_context **context, unsigned flags, int device)
{
   static cu_context contexts[4 * MAX_GPUS];
   static atomic_uint count;
   TF_CUDA_TRY(use_memory(&gpus[device], CONTEXT_SIZE));
   *context = &contexts[count++];
   (*context)->gpu = &gpus[device];
   return cuCtxPushCurrent_v2(*context);
}

EXPORT
cuMemGetInfo_v2(size_t *available, size_t *total)
{
   *total = MEMORY_SIZE;
   *available = MEMORY_SIZE - current()->gpu->used;
   return CU_SUCCESS;
}

static void
await_kernel(cu_context *stream)
{
   if (stream->is_busy)
      sleep(2);
   stream->is_busy = false;
}

EXPORT
cuStreamQuery(cu_context *stream)
{
   if (stream != current())
      return CU_INVALID_CONTEXT;
   await_kernel(stream);
   return stream->fault;
}

EXPORT
cuMemPoolSetAttribute(void *pool, int name, const uint64_t *value)
{
   current()->gpu->spare_limit = *value;
   return CU_SUCCESS;
}

/* Returns how much it took. */
static size_t
take_spare(struct gpu *gpu, size_t most, size_t kept)
{
   size_t spare = gpu->spare, taken;
   do {
      taken = spare > kept ? spare - kept : 0;
      taken = taken < most ? taken : most;
   } while (!atomic_compare_exchange_weak(&gpu->spare, &spare, spare - taken));
   return taken;
}

EXPORT
cuMemPoolTrimTo(void *pool, size_t kept)
{
   current()->gpu->used -= take_spare(current()->gpu, SIZE_MAX, kept);
   return CU_SUCCESS;
}

EXPORT
cuStreamSynchronize(cu_context *stream)
{
   TF_CUDA_TRY(cuStreamQuery(stream));
   return cuMemPoolTrimTo(NULL, stream->gpu->spare_limit);
}

EXPORT
cuDeviceGetAttribute(int *value, enum cu_attribute name)
{
   static const int values[CU_HAS_64_BIT_STREAM_VALUES + 1] = {
      [CU_MAX_THREADS] = 1024,
      [CU_MAX_BLOCK_X] = 1024,
      1024,
      64,
      [CU_MAX_GRID_X] = INT32_MAX,
      65535,
      65535,
      [CU_WARP_SIZE] = 32,
      [CU_MAX_PITCH] = INT32_MAX,
      [CU_MULTIPROCESSORS] = 1,
      [CU_PCI_BUS] = 1,
      [CU_CAPABILITY_MAJOR] = 9,
      [CU_MAX_SHARED_MEMORY] = 227 << 10,
      [CU_HAS_POOLS] = 1,
      [CU_HAS_64_BIT_STREAM_VALUES] = 1,
   };
   bool is_barred = name == CU_COMPUTE_MODE && getenv("FAKE_CUDA_PROHIBITED");
   *value = is_barred ? CU_COMPUTE_PROHIBITED : values[name];
   return CU_SUCCESS;
}

EXPORT
cuStreamWriteValue64_v2(cu_context *stream, _Atomic uint64_t *counter, uint64_t value)
{
   /* The fault is not known at once, but the stream stops. */
   if (stream != current())
      return CU_INVALID_CONTEXT;
   await_kernel(stream);
   if (!stream->fault)
      *counter = value;
   return CU_SUCCESS;
}

EXPORT
cuMemHostAlloc(void **memory, size_t size)
{
   return posix_memalign(memory, 256, size) ? CU_OUT_OF_MEMORY : CU_SUCCESS;
}

EXPORT
cuMemFreeHost(void *memory)
{
   free(memory);
   return CU_SUCCESS;
}

/* The device's side of a reserved range lies just after the host's. */
static struct range {
   char *_Atomic start;
   _Atomic size_t size;
} ranges[256];

static struct range *
range_of(const void *address)
{
   for (size_t i = 0; i < sizeof(ranges) / sizeof(*ranges); i++) {
      if (address ? (uintptr_t)address - (uintptr_t)ranges[i].start < ranges[i].size
                  : !ranges[i].size)
         return &ranges[i];
   }
   return NULL;
}

static void *
on_device(const void *address)
{
   const struct range *range = range_of(address);
   return (char *)address + (range ? range->size : 0);
}

EXPORT
cuMemAddressReserve(char **start, size_t size)
{
   struct range *range = range_of(NULL);
   *start = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (!range || *start == MAP_FAILED || mprotect(*start + size, size, PROT_READ | PROT_WRITE))
      return CU_OUT_OF_MEMORY;
   range->start = *start;
   range->size = size;
   return CU_SUCCESS;
}

EXPORT
cuMemAddressFree(char *start, size_t size)
{
   range_of(start)->size = 0;
   return munmap(start, 2 * size);
}

EXPORT
cuMemcpyAsync(void *to, const void *from, size_t size)
{
   TF_CUDA_TRY(current()->fault);
   memmove(on_device(to), on_device(from), size);
   return CU_SUCCESS;
}

static int
allocate(void **memory, size_t size, bool from_pool)
{
   struct gpu *gpu = current()->gpu;
   TF_CUDA_TRY(current()->fault);
   TF_CUDA_TRY(cuMemHostAlloc(memory, size));
   size = malloc_usable_size(*memory);
   size_t reused = from_pool ? take_spare(gpu, size, 0) : 0;
   if (use_memory(gpu, size - reused) == CU_SUCCESS)
      return CU_SUCCESS;
   gpu->spare += reused;
   free(*memory);
   return CU_OUT_OF_MEMORY;
}

EXPORT
cuMemAllocFromPoolAsync(void **memory, size_t size)
{
   return allocate(memory, size, true);
}

EXPORT
cuMemFreeAsync(void *memory)
{
   current()->gpu->spare += malloc_usable_size(memory);
   return cuMemFreeHost(memory);
}

EXPORT
cuMemAlloc_v2(void **memory, size_t size)
{
   return allocate(memory, size, false);
}

EXPORT
cuMemFree_v2(void *memory)
{
   current()->gpu->used -= malloc_usable_size(memory);
   return cuMemFreeHost(memory);
}

EXPORT cuArrayDestroy(void *) __attribute__((alias("cuMemFree_v2")));
EXPORT cuMemcpy(void *, const void *, size_t) __attribute__((alias("cuMemcpyAsync")));
EXPORT cuMemcpyHtoDAsync_v2(void *, const void *, size_t) __attribute__((alias("cuMemcpyAsync")));

#define MEMSET(bits)                                                                               \
   EXPORT cuMemsetD##bits##Async(uint##bits##_t *to, uint##bits##_t value, size_t count)           \
   {                                                                                               \
      to = on_device(to);                                                                          \
      for (size_t i = 0; i < count; i++)                                                           \
         to[i] = value;                                                                            \
      return CU_SUCCESS;                                                                           \
   }
MEMSET(8)
MEMSET(16)
MEMSET(32)

struct cu_array {
   size_t pitch, height;
   char texels[];
};

EXPORT
cuArray3DCreate_v2(cu_array **array, const struct cu_array_description *description)
{
   static const uint8_t channel_sizes[] = {
      [CU_FORMAT_UNSIGNED] = 1, 2, 4, [CU_FORMAT_SIGNED] = 1, 2, 4, [CU_FORMAT_HALF] = 2,
      [CU_FORMAT_FLOAT] = 4};
   const size_t *size = description->size;
   cu_array shape = {size[0] * description->channels * channel_sizes[description->format], size[1]};
   TF_CUDA_TRY(cuMemAlloc_v2((void **)array,
                             sizeof(shape) + shape.pitch * size[1] * (size[2] ? size[2] : 1)));
   **array = shape;
   return CU_SUCCESS;
}

static char *
row_of(struct cu_copy_side side, size_t y, size_t z)
{
   if (side.type == CU_COPY_ARRAY) {
      side.address = (uintptr_t)side.array->texels;
      side.pitch = side.array->pitch;
      side.height = side.array->height;
   }
   return (char *)on_device((void *)side.address) + side.x_bytes +
          (side.y + y + (side.z + z) * side.height) * side.pitch;
}

EXPORT
cuMemcpy3DAsync_v2(const struct cu_copy *copy)
{
   for (size_t z = 0; z < copy->extent[2]; z++) {
      for (size_t y = 0; y < copy->extent[1]; y++)
         memcpy(row_of(copy->to, y, z), row_of(copy->from, y, z), copy->extent[0]);
   }
   return CU_SUCCESS;
}

/* A binary is one byte, which tells what the kernel does. Modules and functions point to it. */
enum behaviour {
   RETURNS,
   TRAPS,
   SLEEPS,
};
static const char binaries[] = {RETURNS, TRAPS, SLEEPS};
static _Thread_local enum behaviour linked;

EXPORT
cuLinkAddData_v2(void *linker, int kind, const char *ptx)
{
   linked = strstr(ptx, "trap;") ? TRAPS : strstr(ptx, "nanosleep") ? SLEEPS : RETURNS;
   /* NOLINTNEXTLINE(cert-env33-c): the command is a constant. */
   FILE *assembler = popen("f=$(mktemp) && cat >$f && " PTXAS
                           " -arch=sm_90 -O0 -o $f.out $f; ok=$?; rm -f $f $f.out; exit $ok",
                           "w");
   bool is_valid = assembler && (fputs(ptx, assembler) >= 0) + (pclose(assembler) == 0) == 2;
   fprintf(stderr, "ptxas %s a kernel\n", is_valid ? "takes" : "refuses");
   return is_valid ? CU_SUCCESS : CU_INVALID_PTX;
}

EXPORT
cuLinkComplete(void *linker, const char **binary, size_t *size)
{
   *binary = &binaries[linked];
   *size = 1;
   return CU_SUCCESS;
}

EXPORT
cuModuleLoadData(const char **module, const char *binary)
{
   *module = &binaries[(unsigned char)*binary % sizeof(binaries)];
   return current()->fault;
}

EXPORT
cuModuleGetFunction(const char **function, const char *module)
{
   *function = module;
   return CU_SUCCESS;
}

EXPORT
cuLaunchKernel(const char *function)
{
   TF_CUDA_TRY(current()->fault);
   if (*function == TRAPS)
      current()->fault = CU_ILLEGAL_INSTRUCTION;
   if (*function == SLEEPS)
      current()->is_busy = true;
   return CU_SUCCESS;
}
