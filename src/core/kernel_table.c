#include "core/kernel_table.h"

#include "util/ralloc.h"
#include "util/tf_debug.h"

#define SHELF_TABLES 8
#define SHELF_WORDS (1 << 18)

void
tf_kernel_table_destroy(struct tf_kernel_table *table)
{
   for (unsigned i = 0; table && i < table->count; i++) {
      if (table->entries[i].function)
         tf_function_destroy(table->entries[i].function);
   }
   ralloc_free(table);
}

static size_t
count_words(const struct tf_context *context, const struct tf_kernel_table *table)
{
   size_t words = 0;
   for (unsigned i = 0; i < context->device_count; i++)
      words += table->modules[i] ? table->modules[i]->word_count : 0;
   return words;
}

/* Functions point to their program's variables, which end with it. */
static bool
may_be_shelved(const struct tf_context *context, const struct tf_kernel_table *table)
{
   for (unsigned i = 0; i < context->device_count; i++) {
      if (table->modules[i] && tf_module_has_data(table->modules[i]))
         return false;
   }
   return count_words(context, table) <= SHELF_WORDS && !tf_debug(TF_DEBUG_NO_CACHE);
}

static void
destroy_all(struct list_head *tables)
{
   list_for_each_entry_safe(struct tf_kernel_table, table, tables, link)
      tf_kernel_table_destroy(table);
}

void
tf_kernel_table_shelve(struct tf_context *context, struct tf_kernel_table *table)
{
   if (!may_be_shelved(context, table)) {
      tf_kernel_table_destroy(table);
      return;
   }
   struct list_head displaced;
   list_inithead(&displaced);
   size_t count = 0, words = 0;
   simple_mtx_lock(&context->lock);
   list_addtail(&table->link, &context->shelf);
   list_for_each_entry_safe_rev(struct tf_kernel_table, kept, &context->shelf, link)
   {
      words += count_words(context, kept);
      if (++count > SHELF_TABLES || words > SHELF_WORDS)
         list_move_to(&kept->link, &displaced);
   }
   simple_mtx_unlock(&context->lock);
   /* Unloading may wait for the device. */
   destroy_all(&displaced);
}

static bool
have_equal_modules(const struct tf_context *context, const struct tf_kernel_table *a,
                   const struct tf_kernel_table *b)
{
   for (unsigned i = 0; i < context->device_count; i++) {
      const struct tf_module *first = a->modules[i], *second = b->modules[i];
      if (first && second ? !tf_module_equal(first, second) : first != second)
         return false;
   }
   return true;
}

struct tf_kernel_table *
tf_kernel_table_reuse(struct tf_context *context, struct tf_kernel_table *table)
{
   simple_mtx_lock(&context->lock);
   list_for_each_entry(struct tf_kernel_table, kept, &context->shelf, link) {
      if (have_equal_modules(context, kept, table)) {
         list_del(&kept->link);
         ralloc_free(table);
         table = kept;
         break;
      }
   }
   simple_mtx_unlock(&context->lock);
   return table;
}

void
tf_kernel_table_clear_shelf(struct tf_context *context)
{
   destroy_all(&context->shelf);
}
