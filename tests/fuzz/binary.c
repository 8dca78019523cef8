/* Program binaries: as they are, and then with a checksum that fits. */
#include "compiler/binary.h"
#include "fuzz.h"
#include "util/ralloc.h"

static void
open_binary(const uint8_t *binary, size_t size)
{
   struct tf_module *module;
   cl_int err = tf_binary_read(tf_fuzz_target(), binary, size, &module);
   TF_REQUIRE(module ? err == CL_SUCCESS : err == CL_INVALID_BINARY);
   if (module)
      tf_fuzz_check_module(module);
   ralloc_free(module);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   open_binary(data, size);
   if (size < BLAKE3_OUT_LEN)
      return 0;
   /* An application's bytes may lie at any address. */
   size_t shift = data[size - 1] % 8;
   uint8_t *block = malloc(shift + size), *binary = memcpy(block + shift, data, size);
   _mesa_blake3_compute(binary, size - BLAKE3_OUT_LEN, binary + size - BLAKE3_OUT_LEN);
   open_binary(binary, size);
   free(block);
   return 0;
}
