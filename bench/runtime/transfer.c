/* Moving bytes to, from and between buffers, with ordinary host memory. */
#include <string.h>

#include "cases.h"
#include "timing.h"

#define FILL_BYTE 0x5a
#define RECT_WIDTH 1024

static size_t size;
static cl_mem full, empty; /* The first holds the data; a case may write it to the second. */
static char *data, *received;

static void
write_blocking(void)
{
   CL(clEnqueueWriteBuffer, bench_queue(), empty, CL_TRUE, 0, size, data, 0, NULL, NULL);
}

static void
write_queued(void)
{
   CL(clEnqueueWriteBuffer, bench_queue(), empty, CL_FALSE, 0, size, data, 0, NULL, NULL);
}

static void
read_blocking(void)
{
   CL(clEnqueueReadBuffer, bench_queue(), full, CL_TRUE, 0, size, received, 0, NULL, NULL);
}

/* The left halves of all rows, then the right ones. */
static void
read_rectangles(void)
{
   const size_t pitch = 2 * RECT_WIDTH;
   for (size_t x = 0; x < pitch; x += RECT_WIDTH)
      CL(clEnqueueReadBufferRect, bench_queue(), full, CL_TRUE, GLOBAL(x), GLOBAL(0),
         GLOBAL(RECT_WIDTH, size / pitch, 1), pitch, 0, pitch, 0, received + x, 0, NULL, NULL);
}

static void
copy(void)
{
   CL(clEnqueueCopyBuffer, bench_queue(), full, empty, 0, 0, size, 0, NULL, NULL);
}

static void
fill(void)
{
   CL(clEnqueueFillBuffer, bench_queue(), empty, data, sizeof(cl_uint), 0, size, 0, NULL, NULL);
}

static void *
map(cl_mem buffer, cl_map_flags flags)
{
   return CL_NEW(clEnqueueMapBuffer, bench_queue(), buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL);
}

/* Maps touch every byte, since a quick map of memory that is slow to use is no gain. */
static void
map_and_read(void)
{
   void *mapped = map(full, CL_MAP_READ);
   memcpy(received, mapped, size);
   CL(clEnqueueUnmapMemObject, bench_queue(), full, mapped, 0, NULL, NULL);
}

static void
map_and_write(void)
{
   void *mapped = memcpy(map(empty, CL_MAP_WRITE_INVALIDATE_REGION), data, size);
   CL(clEnqueueUnmapMemObject, bench_queue(), empty, mapped, 0, NULL, NULL);
}

static void
prepare(const struct bench_case *bench)
{
   size = bench->size;
   data =
      bench->call == fill ? memset(bench_alloc(size), FILL_BYTE, size) : bench_random_bytes(size);
   received = bench_alloc(size);
   full = bench_buffer(size, data);
}

static double
to_host(const struct bench_case *bench)
{
   prepare(bench);
   double seconds = bench_time(bench->call);
   bench_check_bytes(received, data, size);
   return seconds;
}

static double
to_device(const struct bench_case *bench)
{
   prepare(bench);
   empty = bench_buffer(size, received);
   double seconds = bench_time(bench->call);
   CL(clEnqueueReadBuffer, bench_queue(), empty, CL_TRUE, 0, size, received, 0, NULL, NULL);
   bench_check_bytes(received, data, size);
   return seconds;
}

const struct bench_case transfer_cases[] = {
   {"transfer-small/write-4B", to_device, write_blocking, 4},
   {"transfer-small/write-4KiB", to_device, write_blocking, 4 * KIB},
   {"transfer-small/write-queued-4KiB", to_device, write_queued, 4 * KIB},
   {"transfer-small/read-4B", to_host, read_blocking, 4},
   {"transfer-small/read-4KiB", to_host, read_blocking, 4 * KIB},
   {"transfer-small/copy-4KiB", to_device, copy, 4 * KIB},
   {"transfer-small/fill-4KiB", to_device, fill, 4 * KIB},
   {"transfer-large/write-1MiB", to_device, write_blocking, MIB},
   {"transfer-large/write-64MiB", to_device, write_blocking, 64 * MIB},
   {"transfer-large/read-1MiB", to_host, read_blocking, MIB},
   {"transfer-large/read-64MiB", to_host, read_blocking, 64 * MIB},
   {"transfer-large/rectangles-4MiB", to_host, read_rectangles, 4 * MIB},
   {"transfer-large/copy-64MiB", to_device, copy, 64 * MIB},
   {"transfer-large/fill-64MiB", to_device, fill, 64 * MIB},
   {"huge-transfer/write-256MiB", to_device, write_blocking, 256 * MIB},
   {"huge-transfer/read-256MiB", to_host, read_blocking, 256 * MIB},
   {"map/read-4KiB", to_host, map_and_read, 4 * KIB},
   {"map/write-4KiB", to_device, map_and_write, 4 * KIB},
   {"map/read-16MiB", to_host, map_and_read, 16 * MIB},
   {"map/write-16MiB", to_device, map_and_write, 16 * MIB},
   {0},
};
