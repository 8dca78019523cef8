#include "compiler/frontend/slice.h"

#include <string.h>

#include "compiler/frontend/spirv_index.h"
#include "compiler/frontend/spirv_tools.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

#define KEPT_MODULES 4

/* An instruction outside the functions, or a whole function. Positions count words. */
struct piece {
   uint32_t begin, end;
   uint32_t next; /* The index of another piece that the same id needs, or 0. */
};

/* A ralloc context. */
struct parted {
   blake3_hash hash;
   struct tf_spirv_joiner module;
   struct util_dynarray pieces;
   uint32_t *needs;   /* For each id, its first piece. Id 0 has those that every kernel needs. */
   uint32_t *numbers; /* For each id, its number in the slice that is being cut; else 0. */
   struct hash_table *entry_points; /* Their instructions, by name. */
};

/* The id that the instruction defines or describes. */
static uint32_t
subject_of(const struct parted *parted, const uint32_t *instruction)
{
   if (tf_spirv_result(instruction))
      return tf_spirv_result(instruction);
   return parted->module.is_id[instruction + 1 - parted->module.words] ? instruction[1] : 0;
}

static void
find_pieces(struct parted *parted)
{
   const uint32_t *words = parted->module.words;
   util_dynarray_append_typed(&parted->pieces, struct piece, (struct piece){0});
   tf_spirv_foreach(at, words, parted->module.count) {
      if (tf_spirv_opcode(at) == SpvOpEntryPoint) {
         _mesa_hash_table_insert(parted->entry_points, tf_spirv_entry_point_name(at), (void *)at);
         continue;
      }
      const uint32_t *begin = at;
      uint32_t *first = &parted->needs[subject_of(parted, at)];
      while (tf_spirv_opcode(begin) == SpvOpFunction && tf_spirv_opcode(at) != SpvOpFunctionEnd)
         at += tf_spirv_length(at);
      struct piece piece = {begin - words, at + tf_spirv_length(at) - words, *first};
      *first = util_dynarray_num_elements(&parted->pieces, struct piece);
      util_dynarray_append_typed(&parted->pieces, struct piece, piece);
   }
}

/* A group of decorations describes many ids at once. */
static bool
can_be_parted(struct tf_words whole)
{
   tf_spirv_foreach(at, whole.data, whole.count) {
      if (tf_spirv_opcode(at) == SpvOpDecorationGroup)
         return false;
      if (tf_spirv_opcode(at) == SpvOpFunction)
         break;
   }
   return true;
}

static struct parted *
take_apart(const blake3_hash hash, struct tf_words whole)
{
   struct parted *parted = rzalloc(NULL, struct parted);
   memcpy(parted->hash, hash, sizeof(parted->hash));
   parted->module =
      (struct tf_spirv_joiner){ralloc_memdup(parted, whole.data, whole.count * sizeof(uint32_t)),
                               rzalloc_array(parted, bool, whole.count + 1), TF_SPIRV_HEADER_WORDS};
   if (!tf_spirv_join(&parted->module, whole)) {
      ralloc_free(parted);
      return NULL;
   }
   parted->needs = rzalloc_array(parted, uint32_t, whole.data[TF_SPIRV_BOUND_WORD]);
   parted->numbers = rzalloc_array(parted, uint32_t, whole.data[TF_SPIRV_BOUND_WORD]);
   parted->entry_points = _mesa_string_hash_table_create(parted);
   util_dynarray_init(&parted->pieces, parted);
   find_pieces(parted);
   return parted;
}

struct cut {
   struct parted *parted;
   struct util_dynarray ids; /* In the order of their numbers. */
   struct util_dynarray pieces;
};

static void
keep(struct cut *cut, struct piece piece)
{
   struct parted *parted = cut->parted;
   util_dynarray_append_typed(&cut->pieces, struct piece, piece);
   for (uint32_t at = piece.begin; at < piece.end; at++) {
      uint32_t id = parted->module.words[at];
      if (parted->module.is_id[at] && !parted->numbers[id]) {
         parted->numbers[id] = util_dynarray_num_elements(&cut->ids, uint32_t);
         util_dynarray_append_typed(&cut->ids, uint32_t, id);
      }
   }
}

static void
keep_what_is_used(struct cut *cut, const uint32_t *entry_point)
{
   const uint32_t *words = cut->parted->module.words;
   const struct piece *pieces = cut->parted->pieces.data;
   util_dynarray_append_typed(&cut->ids, uint32_t, 0);
   keep(cut,
        (struct piece){entry_point - words, entry_point + tf_spirv_length(entry_point) - words});
   for (unsigned i = 0; i < util_dynarray_num_elements(&cut->ids, uint32_t); i++) {
      uint32_t id = *util_dynarray_element(&cut->ids, uint32_t, i);
      for (uint32_t need = cut->parted->needs[id]; need; need = pieces[need].next) {
         SpvOp opcode = tf_spirv_opcode(words + pieces[need].begin);
         if (id == entry_point[2] ||
             (opcode != SpvOpExecutionMode && opcode != SpvOpExecutionModeId))
            keep(cut, pieces[need]);
      }
   }
}

static int
compare_positions(const void *a, const void *b)
{
   const struct piece *x = a, *y = b;
   return (x->begin > y->begin) - (x->begin < y->begin);
}

static struct tf_words
cut_out(void *mem_ctx, struct parted *parted, const uint32_t *entry_point)
{
   struct cut cut = {parted};
   struct util_dynarray out;
   util_dynarray_init(&cut.ids, mem_ctx);
   util_dynarray_init(&cut.pieces, mem_ctx);
   util_dynarray_init(&out, mem_ctx);
   keep_what_is_used(&cut, entry_point);
   qsort(cut.pieces.data, util_dynarray_num_elements(&cut.pieces, struct piece),
         sizeof(struct piece), compare_positions);

   const uint32_t *words = parted->module.words;
   util_dynarray_append_array(&out, uint32_t, words, TF_SPIRV_HEADER_WORDS);
   *util_dynarray_element(&out, uint32_t, TF_SPIRV_BOUND_WORD) =
      util_dynarray_num_elements(&cut.ids, uint32_t);
   util_dynarray_foreach(&cut.pieces, struct piece, piece) {
      for (uint32_t at = piece->begin; at < piece->end; at++)
         util_dynarray_append_typed(
            &out, uint32_t, parted->module.is_id[at] ? parted->numbers[words[at]] : words[at]);
   }
   util_dynarray_foreach(&cut.ids, uint32_t, id)
      parted->numbers[*id] = 0;
   return (struct tf_words){out.data, util_dynarray_num_elements(&out, uint32_t)};
}

struct tf_words
tf_spirv_slice(void *mem_ctx, const blake3_hash hash, struct tf_words whole, const char *kernel)
{
   static struct parted *kept[KEPT_MODULES];
   static unsigned oldest;
   struct parted *parted = NULL;
   for (unsigned i = 0; i < KEPT_MODULES; i++) {
      if (kept[i] && memcmp(kept[i]->hash, hash, sizeof(blake3_hash)) == 0)
         parted = kept[i];
   }
   if (!parted && whole.count && can_be_parted(whole)) {
      ralloc_free(kept[oldest]);
      parted = kept[oldest] = take_apart(hash, whole);
      oldest = (oldest + 1) % KEPT_MODULES;
   }
   struct hash_entry *entry = parted ? _mesa_hash_table_search(parted->entry_points, kernel) : NULL;
   return entry ? cut_out(mem_ctx, parted, entry->data) : whole;
}
