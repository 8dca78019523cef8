#pragma once

#include <stdbool.h>

/* Pixels are red, green and blue bytes, row by row from the top. */
bool png_write(const char *path, const unsigned char *pixels, unsigned width, unsigned height);
