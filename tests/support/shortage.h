/* Makes the driver's library run out of memory and of threads, and counts what it holds. Nothing
 * else in the process is affected. */
#pragma once

#include <stdbool.h>

/* Call it before any OpenCL function. */
void tf_shortage_install(void);

/* Refuses the request with this ordinal, from 0; and, if the shortage lasts, all that follow. */
void tf_shortage_begin(long ordinal, bool lasts);
void tf_shortage_end(void);

/* Where in the library the first request was refused since the beginning, for addr2line; or 0. */
unsigned long tf_shortage_place(void);

/* The blocks of the C library's heap that the library has not freed. */
long tf_shortage_blocks_held(void);
