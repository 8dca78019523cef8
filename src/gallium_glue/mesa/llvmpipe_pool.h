#pragma once

#include "util/tf_pool.h"

/* The library's tf_pool_run, so that the process has one pool. */
extern void (*tf_llvmpipe_run)(const struct tf_job *job);
