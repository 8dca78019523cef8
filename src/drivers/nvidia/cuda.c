#include "drivers/nvidia/cuda.h"

#include <dlfcn.h>

#include "util/tf_debug.h"

/* The first release that takes more than 4 KiB of parameters. */
#define MIN_VERSION 12010

struct tf_cuda tf_cuda;

static bool
find_functions(void *library)
{
   static const struct {
      const char *symbol;
      void *pointer;
   } functions[] = {
#define ROW(name, suffix, ...) {"cu" #name suffix, &tf_cuda.name},
      TF_CUDA_FUNCTIONS(ROW)
#undef ROW
   };
   for (unsigned i = 0; i < ARRAY_SIZE(functions); i++) {
      if (!(*(void **)functions[i].pointer = dlsym(library, functions[i].symbol)))
         return false;
   }
   return true;
}

unsigned
tf_cuda_open(void)
{
   if (tf_cuda.is_model)
      return 1;
   void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
   if (!library || !find_functions(library)) {
      tf_debug_log(TF_DEBUG_DEVICES, "%s", dlerror());
      return 0;
   }
   if (tf_cuda.DriverGetVersion(&tf_cuda.version) != CU_SUCCESS || tf_cuda.version < MIN_VERSION) {
      tf_debug_log(TF_DEBUG_DEVICES, "NVIDIA's driver is too old");
      return 0;
   }
   int count = 0;
   cu_result result = tf_cuda.Init(0);
   if (result == CU_SUCCESS)
      tf_cuda.DeviceGetCount(&count);
   else
      tf_debug_log(TF_DEBUG_DEVICES, "CUDA: %s", tf_cuda_describe(result));
   return count;
}

const char *
tf_cuda_describe(cu_result result)
{
   const char *text = NULL;
   tf_cuda.GetErrorString(result, &text);
   return text ? text : "unknown error";
}
