/* Stands in for CUDA as far as a screen asks it, so that kernels compile without a GPU. */
#include <stdio.h>

#include "drivers/nvidia/cuda.h"
#include "drivers/nvidia/public.h"

static int model_capability;

static cu_result
get_attribute(int *value, enum cu_attribute name, int device)
{
   static const int common[CU_HAS_64_BIT_STREAM_VALUES + 1] = {
      [CU_MAX_THREADS] = 1024,     [CU_MAX_BLOCK_X] = 1024,
      [CU_MAX_BLOCK_X + 1] = 1024, [CU_MAX_BLOCK_X + 2] = 64,
      [CU_MAX_GRID_X] = INT32_MAX, [CU_MAX_GRID_X + 1] = 65535,
      [CU_MAX_GRID_X + 2] = 65535, [CU_WARP_SIZE] = 32,
      [CU_MULTIPROCESSORS] = 1,    [CU_MAX_SHARED_MEMORY] = 64 << 10,
      [CU_HAS_POOLS] = 1,          [CU_HAS_64_BIT_STREAM_VALUES] = 1,
   };
   *value = name == CU_CAPABILITY_MAJOR   ? model_capability / 10
            : name == CU_CAPABILITY_MINOR ? model_capability % 10
                                          : common[name];
   return CU_SUCCESS;
}

static cu_result
get_name(char *name, int size, int device)
{
   snprintf(name, size, "sm_%d", model_capability);
   return CU_SUCCESS;
}

static cu_result
get_memory(size_t *size, int device)
{
   *size = (size_t)8 << 30;
   return CU_SUCCESS;
}

void
tf_nvidia_use_model(unsigned capability)
{
   model_capability = (int)capability;
   tf_cuda = (struct tf_cuda){.is_model = true,
                              .DeviceGetAttribute = get_attribute,
                              .DeviceGetName = get_name,
                              .DeviceTotalMem = get_memory};
}
