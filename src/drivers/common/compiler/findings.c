#include "drivers/common/compiler/findings.h"

#include <stdlib.h>

#include "drivers/common/compiler/translator.h"
#include "util/tf_text.h"
#include "util/u_dynarray.h"

struct entry {
   struct tf_line line;
   enum tf_finding finding;
   const nir_instr *instr; /* NULL for machine code. */
   unsigned component;
};

struct tf_findings {
   struct util_dynarray entries;
   unsigned least_spill;
};

static const struct {
   const char *label, *noun, *explanation;
} texts[TF_FINDING_COUNT] = {
   [TF_FOUND_GATHER] = {"gather", "load", "from a separate address for each lane"},
   [TF_FOUND_TESTED_GATHER] = {"possible gather", "load",
                               "tested at run time for consecutive addresses"},
   [TF_FOUND_SCATTER] = {"scatter", "store", "to a separate address for each lane"},
   [TF_FOUND_TESTED_SCATTER] = {"possible scatter", "store",
                                "tested at run time for consecutive addresses"},
   [TF_FOUND_SERIAL_ATOMIC] = {"atomic", "operation", "done for one lane at a time"},
   [TF_FOUND_KEPT_VALUE] = {"barrier", "value", "kept in memory across a barrier"},
   [TF_FOUND_SPILL] = {"spill", "register", "stored on the stack"},
   [TF_FOUND_RELOAD] = {"reload", "register", "loaded back from the stack"},
};

struct tf_findings *
tf_findings_create(void *mem_ctx, unsigned least_spill)
{
   struct tf_findings *findings = ralloc(mem_ctx, struct tf_findings);
   util_dynarray_init(&findings->entries, findings);
   findings->least_spill = least_spill;
   return findings;
}

void
tf_findings_add(struct tf_findings *findings, enum tf_finding finding, nir_instr *instr,
                unsigned component)
{
   if (findings && !tf_is_rarely_run(&instr->block->cf_node))
      util_dynarray_append_typed(
         &findings->entries, struct entry,
         ((struct entry){tf_nir_line_of(instr), finding, instr, component}));
}

/* As in ".loc 1 12 0  # file.cl:12:0". Line 0 is code that LLVM has merged or moved. */
static void
read_location(void *mem_ctx, const char *directive, struct tf_line *line, bool *is_rare)
{
   const char *comment = strpbrk(directive, "#/");
   const char *start = comment ? strchr(comment, ' ') : NULL;
   const char *column = start ? strrchr(start, ':') : NULL;
   const char *row = column ? memrchr(start, ':', column - start) : NULL;
   unsigned number = row ? strtoul(row + 1, NULL, 10) : 0;
   if (!number)
      return;
   *line = (struct tf_line){ralloc_strndup(mem_ctx, start + 1, row - start - 1), number};
   *is_rare = strtoul(column + 1, NULL, 10) == TF_RARE_COLUMN;
}

/* Of a comment such as "64-byte Folded Reload", or zero. */
static unsigned
bytes_moved(const char *text, enum tf_finding *finding)
{
   const char *end = strstr(text, "-byte "), *start = end;
   if (!end || (!strstr(end, " Spill") && !strstr(end, " Reload")))
      return 0;
   *finding = strstr(end, " Spill") ? TF_FOUND_SPILL : TF_FOUND_RELOAD;
   while (start > text && start[-1] != ' ')
      start--;
   return strtoul(start, NULL, 10);
}

/* The entry is a loop over groups, and what lies outside it runs too rarely to matter. */
void
tf_findings_add_spills(struct tf_findings *findings, const char *assembly, size_t size)
{
   struct tf_line line = {0};
   bool is_in_loop = false, is_entry = true, is_rare = false;
   char *rest = ralloc_strndup(findings, assembly, size);
   for (char *text; (text = strsep(&rest, "\n"));) {
      if (strncmp(text, "\t.loc\t", strlen("\t.loc\t")) == 0) {
         read_location(findings, text, &line, &is_rare);
         continue;
      }
      is_entry &= strncmp(text, ".Lfunc_end", strlen(".Lfunc_end")) != 0;
      is_in_loop &= strncmp(text, ".LBB", strlen(".LBB")) != 0 && !strstr(text, " %bb.");
      is_in_loop |= strstr(text, "Depth=") != NULL;
      enum tf_finding finding = TF_FOUND_SPILL;
      if (bytes_moved(text, &finding) >= findings->least_spill && (is_in_loop || !is_entry) &&
          !is_rare)
         util_dynarray_append_typed(&findings->entries, struct entry,
                                    ((struct entry){line, finding}));
   }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
compare_places(const struct entry *a, const struct entry *b)
{
   int order = strcmp(a->line.file ? a->line.file : "", b->line.file ? b->line.file : "");
   order = order ? order : COMPARE(a->line.number, b->line.number);
   return order ? order : COMPARE(a->finding, b->finding);
}

static int
compare_entries(const void *left, const void *right)
{
   const struct entry *a = left, *b = right;
   int order = compare_places(a, b);
   order = order ? order : COMPARE((uintptr_t)a->instr, (uintptr_t)b->instr);
   return order ? order : COMPARE(a->component, b->component);
}

static void
print_finding(void *mem_ctx, const struct entry *entry, unsigned count, FILE *out)
{
   if (entry->line.file) {
      char *file = ralloc_strdup(mem_ctx, entry->line.file);
      tf_text_make_printable(file);
      fprintf(out, "%s:%u: ", file, entry->line.number);
   } else {
      fputs("(no line): ", out);
   }
   fprintf(out, "%s: %u %s%s %s\n", texts[entry->finding].label, count, texts[entry->finding].noun,
           count == 1 ? "" : "s", texts[entry->finding].explanation);
}

void
tf_findings_print(struct tf_findings *findings, FILE *out)
{
   struct entry *entries = findings->entries.data;
   size_t total = util_dynarray_num_elements(&findings->entries, struct entry);
   if (!total) {
      fputs("  no gathers, scatters, spills or values kept across barriers\n", out);
      return;
   }
   qsort(entries, total, sizeof(*entries), compare_entries);
   for (size_t first = 0, next; first < total; first = next) {
      unsigned count = 1;
      for (next = first + 1; next < total && !compare_places(entries + first, entries + next);
           next++)
         count += !entries[next].instr || compare_entries(entries + next - 1, entries + next);
      print_finding(findings, &entries[first], count, out);
   }
}
