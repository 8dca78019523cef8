/* The kernels of a program's executables. Applications often build one program again and again, so
 * a context keeps the tables of the last few that were released on a shelf, with their code loaded.
 */
#pragma once

#include "core/function.h"

struct tf_kernel_entry {
   const struct tf_signature *signature;
   unsigned agreeing_devices;
   struct tf_function *function; /* Made on first need. */
};

/* A ralloc context. The modules belong to a program's builds until the table is first shelved. */
struct tf_kernel_table {
   struct list_head link;            /* On the shelf. */
   const struct tf_module **modules; /* For each device of the context. */
   unsigned module_count;            /* Those that are not NULL. */
   struct hash_table *by_name;
   unsigned count;
   struct tf_kernel_entry entries[];
};

/* The table may be NULL. */
void tf_kernel_table_destroy(struct tf_kernel_table *table);

/* Takes a table that owns its modules, and keeps or destroys it. */
void tf_kernel_table_shelve(struct tf_context *context, struct tf_kernel_table *table);

/* Takes a new table, and returns either that or one of equal modules from the shelf. */
struct tf_kernel_table *tf_kernel_table_reuse(struct tf_context *context,
                                              struct tf_kernel_table *table);

void tf_kernel_table_clear_shelf(struct tf_context *context);
