#include "fuzz.h"

#include <ftw.h>
#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include "compiler/binary.h"
#include "util/ralloc.h"

void *
tf_fuzz_copy(const void *data, size_t size)
{
   return memcpy(malloc(size), data, size);
}

void
tf_fuzz_touch(const void *data, size_t size)
{
   TF_REQUIRE(!size || (data && !__asan_region_is_poisoned((void *)data, size)));
}

const struct tf_target *
tf_fuzz_target(void)
{
   static struct tf_target target = {
      .single_fp_config = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
      .max_parameter_size = 4096,
      .subgroup_sizes = 8 | 16,
   };
   memset(target.features, true, sizeof(target.features));
   return &target;
}

static uint8_t *
binary_of(const struct tf_module *module)
{
   uint8_t *binary = malloc(tf_binary_size(module));
   tf_binary_write(module, binary);
   return binary;
}

void
tf_fuzz_check_module(const struct tf_module *module)
{
   for (unsigned i = 0; i < module->kernel_count; i++) {
      const struct tf_signature *kernel = &module->kernels[i];
      tf_fuzz_touch(kernel->attributes, strlen(kernel->attributes) + 1);
      TF_REQUIRE(tf_signature_equal(kernel, kernel));
   }
   const struct tf_program_data *data = &module->data;
   TF_REQUIRE(data->initial_size <= data->size);
   for (unsigned i = 0; i < data->pointer_count; i++)
      TF_REQUIRE(data->pointers[i] + sizeof(uint64_t) <= data->initial_size);

   size_t size = tf_binary_size(module);
   uint8_t *binary = binary_of(module);
   struct tf_module *again;
   if (tf_binary_read(tf_fuzz_target(), binary, size, &again) == CL_SUCCESS) {
      uint8_t *second = binary_of(again);
      TF_REQUIRE(tf_binary_size(again) == size && memcmp(binary, second, size) == 0);
      free(second);
   }
   ralloc_free(again);
   free(binary);
}

static char *folder;

static int
remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
   return remove(path);
}

static void
remove_folder(void)
{
   nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

const char *
tf_fuzz_scratch_folder(void)
{
   if (!folder) {
      const char *root = getenv("TMPDIR");
      TF_REQUIRE(asprintf(&folder, "%s/trefoil-fuzz-XXXXXX", root ? root : P_tmpdir) > 0);
      TF_REQUIRE(mkdtemp(folder) && !setenv("XDG_CACHE_HOME", folder, true));
      atexit(remove_folder);
   }
   return folder;
}
