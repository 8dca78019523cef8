/* A trace's file, which is whole JSON after every write, and which processes can share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* "%p" in the pattern stands for the id of the process. Empties the file unless another process is
 * tracing to it. Warns, and returns false, if it cannot be used. */
bool tf_trace_file_open(const char *pattern);

/* Each event is a comma, a line's end and an object. A failure warns once, and ends the trace. */
void tf_trace_file_append(const char *events, size_t size);
