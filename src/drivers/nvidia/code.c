/* PTX becomes a loaded module. NVIDIA's assembler is part of its driver, so that step runs in this
 * process; the disk cache keeps its result. */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/cache.h"
#include "drivers/nvidia/nvidia.h"
#include "util/os_time.h"
#include "util/tf_thread.h"
#include "util/tf_trace.h"

#define LOG_SIZE 4096
#define ASSEMBLER_STACK_SIZE (3 << 20)

atomic_uint tf_nv_background_calls;

cu_result
tf_nv_assemble(cu_linker *linker, const char *ptx, void **binary, size_t *size)
{
   TF_CUDA_TRY(tf_cuda.LinkAddData(linker, CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, TF_NV_ENTRY_NAME,
                                   0, NULL, NULL));
   return tf_cuda.LinkComplete(linker, binary, size);
}

static cu_result
assemble_and_load(struct tf_nv_code *code, const blake3_hash key, const char *ptx, char *messages)
{
   static const int options[] = {CU_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_SIZE};
   void *values[] = {messages, (void *)LOG_SIZE};
   cu_linker *linker;
   tf_trace_compiling();
   TF_CUDA_TRY(tf_cuda.LinkCreate(ARRAY_SIZE(options), options, values, &linker));
   void *binary;
   size_t size;
   int64_t start = tf_trace_now();
   cu_result result = tf_nv_assemble(linker, ptx, &binary, &size);
   tf_trace_build(start, "assemble PTX", NULL);
   if (result == CU_SUCCESS) {
      tf_cache_store(key, binary, size);
      result = tf_cuda.ModuleLoadData(&code->module, binary);
   }
   tf_cuda.LinkDestroy(linker);
   return result;
}

static cu_result
load_function(struct tf_nv_screen *screen, struct tf_nv_code *code, const char *ptx, char *messages)
{
   struct mesa_blake3 hash;
   blake3_hash key;
   _mesa_blake3_init(&hash);
   _mesa_blake3_update(&hash, (int[]){tf_cuda.version, (int)screen->capability}, 2 * sizeof(int));
   _mesa_blake3_update(&hash, ptx, strlen(ptx));
   _mesa_blake3_final(&hash, key);

   size_t size;
   void *binary = tf_cache_load(key, &size);
   bool is_loaded = binary && tf_cuda.ModuleLoadData(&code->module, binary) == CU_SUCCESS;
   free(binary);
   if (!is_loaded)
      TF_CUDA_TRY(assemble_and_load(code, key, ptx, messages));
   cu_result result = tf_cuda.ModuleGetFunction(&code->function, code->module, TF_NV_ENTRY_NAME);
   if (result == CU_SUCCESS)
      result = tf_cuda.FuncSetAttribute(code->function, CU_FUNCTION_MAX_DYNAMIC_SHARED_MEMORY,
                                        (int)screen->base.compute_caps.max_local_size);
   if (result != CU_SUCCESS)
      tf_cuda.ModuleUnload(code->module);
   return result;
}

static bool
is_sound(const struct tf_nv_code_header *header, size_t size)
{
   const struct tf_nv_slot *slots = (const struct tf_nv_slot *)(header + 1);
   if (size <= sizeof(*header) || size <= sizeof(*header) + header->slot_count * sizeof(*slots))
      return false;
   for (const struct tf_nv_slot *slot = slots; slot < slots + header->slot_count; slot++) {
      if (slot->index >= TF_MAX_TEXTURES || slot->kind >= TF_VIEW_KINDS ||
          (slot->sampler >= PIPE_MAX_SAMPLERS && slot->sampler != TF_NV_NO_SAMPLER))
         return false;
   }
   return ((const char *)header)[size - 1] == '\0';
}

static struct tf_nv_code *
load_here(struct pipe_screen *screen, const struct tf_nv_code_header *header, char **log)
{
   size_t slots_size = header->slot_count * sizeof(struct tf_nv_slot);
   struct tf_nv_code *code = malloc(sizeof(*code) + slots_size);
   if (!code || !tf_nv_enter(tf_nv_screen(screen))) {
      free(code);
      return NULL;
   }
   *code = (struct tf_nv_code){.header = *header};
   memcpy(code->slots, header + 1, slots_size);
   char messages[LOG_SIZE] = "";
   tf_nv_background_calls++;
   cu_result result =
      load_function(tf_nv_screen(screen), code, (const char *)(header + 1) + slots_size, messages);
   tf_nv_leave(result);
   tf_nv_background_calls--;
   if (result == CU_SUCCESS)
      return code;
   if (asprintf(log, "error: CUDA: %s\n%s\n", tf_cuda_describe(result), messages) < 0)
      *log = NULL;
   free(code);
   return NULL;
}

struct loading {
   struct pipe_screen *screen;
   const struct tf_nv_code_header *header;
   char **log;
   struct tf_nv_code *code;
};

static void *
run_loading(void *data)
{
   struct loading *loading = data;
   return loading->code = load_here(loading->screen, loading->header, loading->log);
}

static void *
load(struct pipe_screen *screen, const char *kernel, const void *data, size_t size, char **log)
{
   if (tf_cuda.is_model)
      return calloc(1, sizeof(struct tf_nv_code));
   struct loading loading = {screen, data, log};
   if (is_sound(data, size))
      tf_thread_call(ASSEMBLER_STACK_SIZE, run_loading, &loading);
   return loading.code;
}

static void
unload(struct pipe_screen *screen, void *loaded)
{
   struct tf_nv_code *code = loaded;
   if (code->module && tf_nv_enter(tf_nv_screen(screen))) {
      /* A variant that makes way for another may still be running. */
      tf_cuda.CtxSynchronize();
      tf_nv_race_finish(&code->race);
      tf_nv_leave(tf_cuda.ModuleUnload(code->module));
   }
   free(code);
}

const struct tf_code_loader tf_nv_loader = {TF_REQUEST_COMPILE_NVIDIA, load, unload};

void
tf_nv_finish_background_calls(void)
{
   while (tf_nv_background_calls)
      os_time_sleep(1000);
}
