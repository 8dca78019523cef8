#include "util/tf_text.h"

#include <stdbool.h>
#include <stdint.h>

unsigned
tf_text_character_length(const char *text)
{
   static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
   const uint8_t *bytes = (const uint8_t *)text;
   if (bytes[0] < 0x80)
      return 1;
   if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
      return 0;
   unsigned length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
   uint32_t code = bytes[0] & 0x7f >> length;
   for (unsigned i = 1; i < length; i++) {
      if ((bytes[i] & 0xc0) != 0x80)
         return 0;
      code = code << 6 | (bytes[i] & 0x3f);
   }
   bool is_surrogate = code >= 0xd800 && code < 0xe000;
   return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void
tf_text_make_printable(char *text)
{
   while (*text) {
      const uint8_t *bytes = (const uint8_t *)text;
      unsigned length = tf_text_character_length(text);
      if (!length || bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0))
         *text++ = '?';
      else
         text += length;
   }
}
