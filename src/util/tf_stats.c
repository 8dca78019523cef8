/* Sums events by kind, name and device, and prints the sums as tables. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/hash_table.h"
#include "util/macros.h"
#include "util/tf_text.h"
#include "util/tf_trace_private.h"

/* A program that keeps making kernels must not fill the memory; later names share one row. */
#define MAX_KERNEL_ROWS 4096
#define BUCKETS 1024
#define MAX_CALLS_SHOWN 10

struct row {
   struct row *next;   /* In its bucket. */
   const char *device; /* Lasts as long as the process. */
   uint64_t count, ns, longest_ns, bytes, cached;
   char name[];
};

static struct table {
   struct row *buckets[BUCKETS];
   unsigned row_count;
} tables[TF_TRACE_KIND_COUNT];

static struct row *
find_row(struct table *table, const char *name, const char *device, bool may_add)
{
   size_t length = strnlen(name, TF_TRACE_MAX_NAME);
   struct row **bucket = &table->buckets[_mesa_hash_data(name, length) % BUCKETS];
   for (struct row *row = *bucket; row; row = row->next) {
      if (row->device == device && strncmp(row->name, name, TF_TRACE_MAX_NAME) == 0)
         return row;
   }
   struct row *row = may_add ? calloc(1, sizeof(*row) + length + 1) : NULL;
   if (!row)
      return NULL;
   *row = (struct row){*bucket, device};
   memcpy(row->name, name, length);
   table->row_count++;
   return *bucket = row;
}

void
tf_stats_add(const struct tf_trace_event *event)
{
   struct table *table = &tables[event->kind];
   struct row *row =
      find_row(table, event->name, event->device, table->row_count < MAX_KERNEL_ROWS);
   if (!row && !(row = find_row(table, "(others)", event->device, true)))
      return;
   uint64_t ns = event->end - event->start;
   row->count++;
   row->ns += ns;
   row->longest_ns = MAX2(row->longest_ns, ns);
   row->bytes += event->bytes;
   row->cached += event->is_cached;
}

void
tf_stats_clear(void)
{
   for (struct table *table = tables; table < tables + TF_TRACE_KIND_COUNT; table++) {
      for (unsigned i = 0; table->row_count && i < BUCKETS; i++) {
         for (struct row *row; (row = table->buckets[i]); free(row))
            table->buckets[i] = row->next;
      }
      table->row_count = 0;
   }
}

static int
longest_first(const void *a, const void *b)
{
   const struct row *left = *(struct row *const *)a, *right = *(struct row *const *)b;
   if (left->ns != right->ns)
      return left->ns < right->ns ? 1 : -1;
   return strcmp(left->name, right->name);
}

static void
print_name(FILE *out, const char *name)
{
   char copy[TF_TRACE_MAX_NAME + 1];
   snprintf(copy, sizeof(copy), "%s", name);
   tf_text_make_printable(copy);
   fputs(copy, out);
}

static void
print_thousandths(FILE *out, uint64_t value)
{
   fprintf(out, " %8" PRIu64 ".%03u", value / 1000, (unsigned)(value % 1000));
}

static void
print_row(FILE *out, enum tf_trace_kind kind, const struct row *row)
{
   fprintf(out, "%10" PRIu64, row->count);
   if (kind != TF_TRACE_ERROR) {
      print_thousandths(out, row->ns / 1000);
      print_thousandths(out, row->ns / row->count);
      print_thousandths(out, row->longest_ns);
   }
   if (kind == TF_TRACE_TRANSFER || kind == TF_TRACE_BUILD)
      fprintf(out, " %14" PRIu64, kind == TF_TRACE_BUILD ? row->cached : row->bytes);
   fputs("  ", out);
   print_name(out, row->name);
   if (row->device)
      fprintf(out, " [%s]", row->device);
   fputc('\n', out);
}

static void
print_table(FILE *out, enum tf_trace_kind kind)
{
#define TIMES "     count     total ms      mean us   longest us"
   static const char *const headings[TF_TRACE_KIND_COUNT] = {
      [TF_TRACE_KERNEL] = TIMES "  kernel",
      [TF_TRACE_TRANSFER] = TIMES "          bytes  transfer",
      [TF_TRACE_COMMAND] = TIMES "  other command",
      [TF_TRACE_BUILD] = TIMES "     cache hits  build step",
      [TF_TRACE_CALL] = TIMES "  call",
      [TF_TRACE_ERROR] = "     count  error",
   };
#undef TIMES
   const struct table *table = &tables[kind];
   struct row **rows = (struct row **)calloc(table->row_count + 1, sizeof(*rows));
   unsigned count = 0;
   for (unsigned i = 0; rows && i < BUCKETS; i++) {
      for (struct row *row = table->buckets[i]; row; row = row->next)
         rows[count++] = row;
   }
   if (count) {
      qsort((void *)rows, count, sizeof(*rows), longest_first);
      fprintf(out, "\n%s\n", headings[kind]);
   }
   for (unsigned i = 0; i < count && (kind != TF_TRACE_CALL || i < MAX_CALLS_SHOWN); i++)
      print_row(out, kind, rows[i]);
   free((void *)rows);
}

/* In one write, so that the tables of several processes do not mix. */
void
tf_stats_print(void)
{
   unsigned row_count = 0;
   for (unsigned kind = 0; kind < TF_TRACE_KIND_COUNT; kind++)
      row_count += tables[kind].row_count;
   char *text = NULL;
   size_t size = 0;
   FILE *out = row_count ? open_memstream(&text, &size) : NULL;
   if (!out)
      return;
   fputs("trefoil: statistics of ", out);
   print_name(out, program_invocation_short_name);
   fprintf(out, " (process %d)\n", getpid());
   for (unsigned kind = 0; kind < TF_TRACE_KIND_COUNT; kind++)
      print_table(out, kind);
   if (fclose(out) == 0)
      fwrite(text, 1, size, stderr);
   free(text);
}
