/* The part of the CUDA driver API that we use. Its library is opened at run time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t cu_address;
typedef struct cu_context cu_context;
typedef struct cu_stream cu_stream;
typedef struct cu_event cu_event;
typedef struct cu_pool cu_pool;
typedef struct cu_array cu_array;
typedef struct cu_linker cu_linker;
typedef struct cu_module cu_module;
typedef struct cu_function cu_function;
typedef struct cu_graph cu_graph;
typedef struct cu_graph_node cu_graph_node;
typedef struct cu_graph_exec cu_graph_exec;

typedef enum {
   CU_SUCCESS = 0,
   CU_OUT_OF_MEMORY = 2,
   CU_NOT_READY = 600,
} cu_result;

enum cu_attribute {
   CU_MAX_THREADS = 1,
   CU_MAX_BLOCK_X = 2,
   CU_MAX_GRID_X = 5,
   CU_WARP_SIZE = 10,
   CU_MAX_PITCH = 11,
   CU_REGISTERS_PER_BLOCK = 12,
   CU_CLOCK_KHZ = 13,
   CU_OVERLAPS_COPIES = 15,
   CU_MULTIPROCESSORS = 16,
   CU_HAS_WATCHDOG = 17,
   CU_IS_INTEGRATED = 18,
   CU_COMPUTE_MODE = 20,
   CU_PCI_BUS = 33,
   CU_PCI_DEVICE = 34,
   CU_COPY_ENGINES = 40,
   CU_PCI_DOMAIN = 50,
   CU_CAPABILITY_MAJOR = 75,
   CU_CAPABILITY_MINOR = 76,
   CU_MAX_SHARED_MEMORY = 97,
   CU_HAS_POOLS = 115,
   CU_HAS_64_BIT_STREAM_VALUES = 122,
};

enum {
   CU_COMPUTE_PROHIBITED = 2,
   CU_STREAM_NON_BLOCKING = 1,
   CU_HOST_MEMORY_PORTABLE = 1,
   CU_HOST_MEMORY_MAPPED = 2,
   CU_ACCESS_READ_WRITE = 3,
   CU_POOL_RELEASE_THRESHOLD = 4,
   CU_FUNCTION_MAX_DYNAMIC_SHARED_MEMORY = 8,
   CU_JIT_INPUT_PTX = 1,
   CU_JIT_ERROR_LOG = 5,
   CU_JIT_ERROR_LOG_SIZE = 6,
   CU_ARRAY_LAYERED = 1,
   CU_ARRAY_SURFACE = 2,
   CU_TEXTURE_AS_INTEGERS = 1,
   CU_TEXTURE_NORMALIZED_COORDINATES = 2,
};

#define CU_LAUNCH_PARAMETERS ((void *)1)
#define CU_LAUNCH_PARAMETERS_SIZE ((void *)2)

struct cu_pool_properties {
   enum {
      CU_POOL_PINNED = 1
   } type;
   int handle_types;
   enum {
      CU_POOL_ON_DEVICE = 1
   } location;
   int device;
   uint64_t reserved[9];
};

struct cu_memory_properties {
   int type, handle_types, location, device; /* As for a pool. */
   uint64_t reserved[2];
};

struct cu_access {
   int location, device, flags;
};

struct cu_launch_shape {
   unsigned grid[3], block[3], shared_size;
};

struct cu_kernel_node {
   cu_function *function;
   struct cu_launch_shape shape;
   void **parameters, **extra;
   void *reserved[2];
};

struct cu_copy_side {
   size_t x_bytes, y, z, level;
   enum {
      CU_COPY_ARRAY = 3,
      CU_COPY_ADDRESS = 4
   } type;
   void *host;
   cu_address address;
   cu_array *array;
   void *reserved;
   size_t pitch, height;
};

struct cu_copy {
   struct cu_copy_side from, to;
   size_t extent[3];
};

enum cu_format {
   CU_FORMAT_UNSIGNED = 0x01, /* Of 8 bits; the next two have 16 and 32. */
   CU_FORMAT_SIGNED = 0x08,   /* Likewise. */
   CU_FORMAT_HALF = 0x10,
   CU_FORMAT_FLOAT = 0x20,
};

struct cu_array_description {
   size_t size[3];
   enum cu_format format;
   unsigned channels, flags;
};

struct cu_resource_description {
   int type; /* Zero for an array. */
   cu_array *array;
   uint64_t reserved[16];
};

enum cu_wrap {
   CU_WRAP_REPEAT,
   CU_WRAP_EDGE,
   CU_WRAP_MIRROR,
   CU_WRAP_BORDER,
};

struct cu_texture_description {
   enum cu_wrap wraps[3];
   int is_linear;
   unsigned flags;
   uint32_t reserved[21];
};

/* Each function's name, the suffix of its symbol, and its parameters. */
#define TF_CUDA_FUNCTIONS(F)                                                                       \
   F(Init, "", unsigned)                                                                           \
   F(DriverGetVersion, "", int *)                                                                  \
   F(GetErrorString, "", cu_result, const char **)                                                 \
   F(DeviceGetCount, "", int *)                                                                    \
   F(DeviceGetName, "", char *, int, int)                                                          \
   F(DeviceGetUuid, "_v2", char *, int)                                                            \
   F(DeviceGetAttribute, "", int *, enum cu_attribute, int)                                        \
   F(DeviceTotalMem, "_v2", size_t *, int)                                                         \
   F(CtxCreate, "_v2", cu_context **, unsigned, int)                                               \
   F(CtxDestroy, "_v2", cu_context *)                                                              \
   F(CtxPushCurrent, "_v2", cu_context *)                                                          \
   F(CtxPopCurrent, "_v2", cu_context **)                                                          \
   F(CtxSynchronize, "", void)                                                                     \
   F(StreamCreate, "", cu_stream **, unsigned)                                                     \
   F(StreamQuery, "", cu_stream *)                                                                 \
   F(StreamSynchronize, "", cu_stream *)                                                           \
   F(StreamWriteValue64, "_v2", cu_stream *, cu_address, uint64_t, unsigned)                       \
   F(StreamWaitValue64, "_v2", cu_stream *, cu_address, uint64_t, unsigned)                        \
   F(EventCreate, "", cu_event **, unsigned)                                                       \
   F(EventDestroy, "_v2", cu_event *)                                                              \
   F(EventRecord, "", cu_event *, cu_stream *)                                                     \
   F(EventSynchronize, "", cu_event *)                                                             \
   F(EventElapsedTime, "", float *, cu_event *, cu_event *)                                        \
   F(MemPoolCreate, "", cu_pool **, const struct cu_pool_properties *)                             \
   F(MemPoolSetAttribute, "", cu_pool *, int, void *)                                              \
   F(MemPoolTrimTo, "", cu_pool *, size_t)                                                         \
   F(MemAllocFromPoolAsync, "", cu_address *, size_t, cu_pool *, cu_stream *)                      \
   F(MemFreeAsync, "", cu_address, cu_stream *)                                                    \
   F(MemHostAlloc, "", void **, size_t, unsigned)                                                  \
   F(MemFreeHost, "", void *)                                                                      \
   F(MemHostRegister, "_v2", void *, size_t, unsigned)                                             \
   F(MemHostUnregister, "", void *)                                                                \
   F(MemGetAllocationGranularity, "", size_t *, const struct cu_memory_properties *, int)          \
   F(MemAddressReserve, "", cu_address *, size_t, size_t, cu_address, uint64_t)                    \
   F(MemAddressFree, "", cu_address, size_t)                                                       \
   F(MemCreate, "", uint64_t *, size_t, const struct cu_memory_properties *, uint64_t)             \
   F(MemRelease, "", uint64_t)                                                                     \
   F(MemMap, "", cu_address, size_t, size_t, uint64_t, uint64_t)                                   \
   F(MemUnmap, "", cu_address, size_t)                                                             \
   F(MemSetAccess, "", cu_address, size_t, const struct cu_access *, size_t)                       \
   F(MemcpyAsync, "", cu_address, cu_address, size_t, cu_stream *)                                 \
   F(MemcpyHtoDAsync, "_v2", cu_address, const void *, size_t, cu_stream *)                        \
   F(Memcpy3DAsync, "_v2", const struct cu_copy *, cu_stream *)                                    \
   F(MemsetD8Async, "", cu_address, uint8_t, size_t, cu_stream *)                                  \
   F(MemsetD16Async, "", cu_address, uint16_t, size_t, cu_stream *)                                \
   F(MemsetD32Async, "", cu_address, uint32_t, size_t, cu_stream *)                                \
   F(Array3DCreate, "_v2", cu_array **, const struct cu_array_description *)                       \
   F(ArrayDestroy, "", cu_array *)                                                                 \
   F(TexObjectCreate, "", uint64_t *, const struct cu_resource_description *,                      \
     const struct cu_texture_description *, const void *)                                          \
   F(TexObjectDestroy, "", uint64_t)                                                               \
   F(SurfObjectCreate, "", uint64_t *, const struct cu_resource_description *)                     \
   F(SurfObjectDestroy, "", uint64_t)                                                              \
   F(LinkCreate, "_v2", unsigned, const int *, void **, cu_linker **)                              \
   F(LinkAddData, "_v2", cu_linker *, int, const void *, size_t, const char *, unsigned,           \
     const int *, void **)                                                                         \
   F(LinkComplete, "", cu_linker *, void **, size_t *)                                             \
   F(LinkDestroy, "", cu_linker *)                                                                 \
   F(ModuleLoadData, "", cu_module **, const void *)                                               \
   F(ModuleUnload, "", cu_module *)                                                                \
   F(ModuleGetFunction, "", cu_function **, cu_module *, const char *)                             \
   F(FuncSetAttribute, "", cu_function *, int, int)                                                \
   F(GraphCreate, "", cu_graph **, unsigned)                                                       \
   F(GraphDestroy, "", cu_graph *)                                                                 \
   F(GraphAddKernelNode, "_v2", cu_graph_node **, cu_graph *, cu_graph_node *const *, size_t,      \
     const struct cu_kernel_node *)                                                                \
   F(GraphInstantiateWithFlags, "", cu_graph_exec **, cu_graph *, uint64_t)                        \
   F(GraphExecKernelNodeSetParams, "_v2", cu_graph_exec *, cu_graph_node *,                        \
     const struct cu_kernel_node *)                                                                \
   F(GraphExecDestroy, "", cu_graph_exec *)                                                        \
   F(GraphLaunch, "", cu_graph_exec *, cu_stream *)                                                \
   F(LaunchKernel, "", cu_function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
     unsigned, cu_stream *, void **, void **)

struct tf_cuda {
   int version;   /* 1000 for each major release, and 10 for each minor one. */
   bool is_model; /* There is no library, and only the queries of a device work. */
#define TF_CUDA_POINTER(name, suffix, ...) cu_result (*name)(__VA_ARGS__);
   TF_CUDA_FUNCTIONS(TF_CUDA_POINTER)
#undef TF_CUDA_POINTER
};

extern struct tf_cuda tf_cuda;

/* Opens and starts the library. Returns the number of GPUs. */
unsigned tf_cuda_open(void);

const char *tf_cuda_describe(cu_result result);

/* Returns from the calling function unless the call succeeds. */
#define TF_CUDA_TRY(call)                                                                          \
   do {                                                                                            \
      cu_result cuda_result = (call);                                                              \
      if (cuda_result != CU_SUCCESS)                                                               \
         return cuda_result;                                                                       \
   } while (0)
