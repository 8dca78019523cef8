/* The requests that the compile server answers. Each is a blob, and so is its reply. */
#pragma once

#include <stdbool.h>

#include "util/blob.h"

enum tf_request {
   TF_REQUEST_COMPILE_SOURCE,
   TF_REQUEST_COMPILE_IL,
   TF_REQUEST_LINK,
   TF_REQUEST_LOWER_KERNEL,
   TF_REQUEST_SPECIALIZE_KERNEL,
   TF_REQUEST_COMPILE_CPU,
   TF_REQUEST_COMPILE_NVIDIA,
   TF_REQUEST_COUNT,
};

/* Runs in the server. mem_ctx is a ralloc context that is freed after the reply. Diagnostics are
 * appended to *log, a ralloc string. */
typedef bool tf_request_handler(void *mem_ctx, struct blob_reader *request, struct blob *reply,
                                char **log);

tf_request_handler tf_serve_compile_source;
tf_request_handler tf_serve_compile_il;
tf_request_handler tf_serve_link;
tf_request_handler tf_serve_lower_kernel;
tf_request_handler tf_serve_specialize_kernel;
tf_request_handler tf_serve_compile_cpu;
tf_request_handler tf_serve_compile_nvidia;
