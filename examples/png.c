#include "png.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void
write_chunk(FILE *file, const char type[4], const void *data, uint32_t size)
{
   uint32_t checksum = crc32(crc32(0, (const Bytef *)type, 4), data, size);
   fwrite(&(uint32_t){htonl(size)}, 4, 1, file);
   fwrite(type, 4, 1, file);
   fwrite(data, 1, size, file);
   fwrite(&(uint32_t){htonl(checksum)}, 4, 1, file);
}

static bool
write_file(const char *path, unsigned width, unsigned height, const void *packed, size_t size)
{
   const struct __attribute__((packed)) {
      uint32_t width, height;
      uint8_t bits, colour_type, compression, filter, interlace;
   } header = {htonl(width), htonl(height), .bits = 8, .colour_type = 2 /* RGB */};

   FILE *file = fopen(path, "wb");
   if (!file)
      return false;
   fputs("\x89PNG\r\n\x1a\n", file);
   write_chunk(file, "IHDR", &header, sizeof(header));
   write_chunk(file, "IDAT", packed, size);
   write_chunk(file, "IEND", "", 0);
   bool written = !ferror(file);
   return fclose(file) == 0 && written;
}

bool
png_write(const char *path, const unsigned char *pixels, unsigned width, unsigned height)
{
   /* Each row starts with a byte that names its filter; 0 is none. */
   size_t row_size = 3 * (size_t)width, size = (1 + row_size) * height;
   uLongf packed_size = compressBound(size);
   unsigned char *rows = calloc(1, size + packed_size);
   if (!rows)
      return false;
   for (size_t y = 0; y < height; y++)
      memcpy(&rows[y * (1 + row_size) + 1], &pixels[y * row_size], row_size);

   bool written = compress(&rows[size], &packed_size, rows, size) == Z_OK &&
                  write_file(path, width, height, &rows[size], packed_size);
   free(rows);
   return written;
}
