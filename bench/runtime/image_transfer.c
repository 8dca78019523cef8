/* Moving the pixels of square RGBA images. A case's size is the length of a side. */
#include <string.h>

#include "cases.h"
#include "timing.h"

#define PIXEL_SIZE 4

static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
static const size_t origin[3];

static size_t extent[3], size;
static cl_mem full, empty, buffer; /* A case may write the pixels of the others to `empty`. */
static char *pixels, *received;

static void
write_pixels(cl_mem image, const void *data)
{
   CL(clEnqueueWriteImage, bench_queue(), image, CL_TRUE, origin, extent, 0, 0, data, 0, NULL,
      NULL);
}

static void
read_pixels(cl_mem image)
{
   CL(clEnqueueReadImage, bench_queue(), image, CL_TRUE, origin, extent, 0, 0, received, 0, NULL,
      NULL);
}

static void
write_image(void)
{
   write_pixels(empty, pixels);
}

static void
read_image(void)
{
   read_pixels(full);
}

static void
copy_image(void)
{
   CL(clEnqueueCopyImage, bench_queue(), full, empty, origin, origin, extent, 0, NULL, NULL);
}

static void
copy_from_buffer(void)
{
   CL(clEnqueueCopyBufferToImage, bench_queue(), buffer, empty, 0, origin, extent, 0, NULL, NULL);
}

static void
fill_white(void)
{
   static const float white[4] = {1, 1, 1, 1};
   CL(clEnqueueFillImage, bench_queue(), empty, white, origin, extent, 0, NULL, NULL);
}

static void
map_and_read(void)
{
   size_t pitch, row_size = extent[0] * PIXEL_SIZE;
   char *mapped = CL_NEW(clEnqueueMapImage, bench_queue(), full, CL_TRUE, CL_MAP_READ, origin,
                         extent, &pitch, NULL, 0, NULL, NULL);
   for (size_t y = 0; y < extent[1]; y++)
      memcpy(&received[y * row_size], &mapped[y * pitch], row_size);
   CL(clEnqueueUnmapMemObject, bench_queue(), full, mapped, 0, NULL, NULL);
}

static void
create_and_read(void)
{
   const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, extent[0], extent[1]};
   cl_mem image =
      CL_NEW(clCreateImage, bench_context(), CL_MEM_COPY_HOST_PTR, &format, &desc, pixels);
   read_pixels(image);
   CL(clReleaseMemObject, image);
}

static void
prepare(const struct bench_case *bench)
{
   memcpy(extent, GLOBAL(bench->size, bench->size, 1), sizeof(extent));
   size = bench->size * bench->size * PIXEL_SIZE;
   pixels =
      bench->call == fill_white ? memset(bench_alloc(size), 0xff, size) : bench_random_bytes(size);
   received = bench_alloc(size);
   full = bench_image(CL_MEM_READ_WRITE, format, extent);
   write_pixels(full, pixels);
}

static double
to_host(const struct bench_case *bench)
{
   prepare(bench);
   double seconds = bench_time(bench->call);
   bench_check_bytes(received, pixels, size);
   return seconds;
}

static double
to_device(const struct bench_case *bench)
{
   prepare(bench);
   buffer = bench_buffer(size, pixels);
   empty = bench_image(CL_MEM_READ_WRITE, format, extent);
   write_pixels(empty, received);
   double seconds = bench_time(bench->call);
   read_pixels(empty);
   bench_check_bytes(received, pixels, size);
   return seconds;
}

const struct bench_case image_cases[] = {
   {"image/write-32", to_device, write_image, 32},
   {"image/write-2048", to_device, write_image, 2048},
   {"image/read-32", to_host, read_image, 32},
   {"image/read-2048", to_host, read_image, 2048},
   {"image/copy-2048", to_device, copy_image, 2048},
   {"image/from-buffer-2048", to_device, copy_from_buffer, 2048},
   {"image/fill-2048", to_device, fill_white, 2048},
   {"image/map-1024", to_host, map_and_read, 1024},
   {"image/create-256", to_host, create_and_read, 256},
   {0},
};
