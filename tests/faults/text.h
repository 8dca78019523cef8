/* Long source text, in scratch memory. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

__attribute__((format(printf, 1, 2))) static inline const char *
tf_text(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
   va_end(arguments);
   char *text = tf_scratch(size);
   va_start(arguments, format);
   vsnprintf(text, size, format, arguments);
   va_end(arguments);
   return text;
}

/* In each copy, @ stands for its number from 0, and $ for the next. */
static inline const char *
tf_repeat(const char *piece, unsigned count)
{
   size_t room = strlen(piece);
   for (const char *c = piece; *c; c++)
      room += *c == '@' || *c == '$' ? 10 : 0;
   char *text = tf_scratch(room * count + 1), *end = text;
   for (unsigned i = 0; i < count; i++) {
      for (const char *c = piece; *c; c++) {
         if (*c == '@' || *c == '$')
            end += sprintf(end, "%u", i + (*c == '$'));
         else
            *end++ = *c;
      }
   }
   return text;
}
