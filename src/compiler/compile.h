/* The front end, as the library sees it: source, SPIR-V or modules in, a module out. The work is
 * done by the compile server, unless the disk cache has the result. */
#pragma once

#include "compiler/module.h"
#include "compiler/options.h"
#include "compiler/target.h"

struct tf_header {
   const char *name, *text;
};

/* Told that the cache lacks a program, before the wait for the compile server. */
struct tf_miss_notice {
   void (*notify)(void *data);
   void *data;
};

/* Each function returns a new module, or NULL. Either way *log is a string that the caller frees
 * with free(), or NULL if memory ran out. The type is that of an object or of an executable. */

struct tf_module *tf_compile_source(const struct tf_target *target,
                                    const struct tf_options *options, cl_program_binary_type type,
                                    const char *source, const struct tf_header *headers,
                                    unsigned header_count, const struct tf_miss_notice *notice,
                                    char **log);

struct tf_module *tf_compile_il(const struct tf_target *target, const struct tf_options *options,
                                cl_program_binary_type type, const uint32_t *words,
                                size_t word_count, char **log);

struct tf_module *tf_link(const struct tf_target *target, const struct tf_options *options,
                          const struct tf_module *const *inputs, unsigned input_count, char **log);
