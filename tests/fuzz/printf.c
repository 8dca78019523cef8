/* printf's formats and buffers. An input is a byte that counts the bytes of the kernel's strings,
 * those strings, and the buffer. */
#include "compiler/printf_output.h"
#include "compiler/printf_record.h"
#include "fuzz.h"

/* Where the strings also seem to be, as the program's variables. */
#define DATA_ADDRESS 0x100

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   static FILE *out;
   if (!out)
      out = fopencookie(NULL, "w", (cookie_io_functions_t){0});
   if (size < 1 || size < 1u + data[0] + TF_PRINTF_HEADER_SIZE)
      return -1;
   size_t strings_size = data[0], buffer_size = size - 1 - strings_size;
   char *strings = tf_fuzz_copy(data + 1, strings_size);
   const uint8_t *buffer = data + 1 + strings_size;
   size_t used = tf_printf_buffer_used(buffer, buffer_size);
   TF_REQUIRE(used <= buffer_size);
   void *contents = tf_fuzz_copy(buffer, used);
   const struct tf_printf_formats formats = {strings, strings_size, strings, strings_size,
                                             DATA_ADDRESS};
   tf_printf_write(out, &formats, contents, used);
   free(contents);
   free(strings);
   return 0;
}
