/* What the fuzzers share. They hold the driver's parsers themselves, with no loader and no LLVM. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/module.h"
#include "compiler/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define TF_REQUIRE(condition)                                                                      \
   ((condition) ? (void)0                                                                          \
                : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* In a block of exactly that size, so that the sanitizer sees where it ends. */
void *tf_fuzz_copy(const void *data, size_t size);

/* Reads every byte. */
void tf_fuzz_touch(const void *data, size_t size);

/* A device with every feature. */
const struct tf_target *tf_fuzz_target(void);

/* Follows all the module's pointers, and checks that its binary opens as the same module. */
void tf_fuzz_check_module(const struct tf_module *module);

/* The first call makes it, and moves the disk cache there. It is removed at exit. */
const char *tf_fuzz_scratch_folder(void);
