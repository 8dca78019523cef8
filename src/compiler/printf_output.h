/* The host's half of printf: it prepares the buffer that a kernel fills, and prints it. */
#pragma once

#include <stddef.h>
#include <stdio.h>

struct tf_printf_formats;

/* Only the header needs resetting between launches. */
#define TF_PRINTF_HEADER_SIZE 8

void tf_printf_buffer_init(void *header);

/* How many bytes of a buffer of that size, header included, the kernel filled. */
size_t tf_printf_buffer_used(const void *header, size_t size);

/* The buffer's contents are not trusted: a kernel can write anywhere. */
void tf_printf_write(FILE *out, const struct tf_printf_formats *formats, const void *buffer,
                     size_t used);
