/* Names from an application may hold any bytes. These functions keep them text. */
#pragma once

#include <stddef.h>

/* The length of the UTF-8 character at the start of the text; zero if it is not a valid one. */
unsigned tf_text_character_length(const char *text);

/* Puts '?' for each byte that could forge a line or drive a terminal, or that is not UTF-8. */
void tf_text_make_printable(char *text);

#define TF_BYTE_ORDER_MARK "\xef\xbb\xbf"
