/* Changes SPIR-V an instruction at a time. Few changes of bytes get past the validator. */
#include <stdlib.h>
#include <string.h>

#include "compiler/frontend/spirv_index.h"
#include "util/macros.h"

#define MAX_INSTRUCTIONS 4096

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

struct stream {
   uint32_t *words;
   size_t count, capacity;
   unsigned seed;
   unsigned instruction_count;
   struct site {
      uint32_t *words, *header;
   } sites[MAX_INSTRUCTIONS];
};

static unsigned
below(struct stream *s, unsigned limit)
{
   return rand_r(&s->seed) % limit;
}

static void
find_instructions(struct stream *s)
{
   s->instruction_count = 0;
   uint32_t *header = NULL, *at = s->words, *end = at + s->count;
   while (at < end && s->instruction_count < MAX_INSTRUCTIONS) {
      unsigned length = *at == SpvMagicNumber ? TF_SPIRV_HEADER_WORDS : tf_spirv_length(at);
      if (!length || length > end - at)
         return;
      if (*at == SpvMagicNumber)
         header = at;
      else if (header)
         s->sites[s->instruction_count++] = (struct site){at, header};
      at += length;
   }
}

/* Adds words, or removes them if the count is negative. */
static bool
resize(struct stream *s, uint32_t *at, int count)
{
   if (s->count + count > s->capacity)
      return false;
   uint32_t *rest = at - MIN2(count, 0);
   memmove(rest + count, rest, (s->words + s->count - rest) * sizeof(*at));
   s->count += count;
   return true;
}

/* One whose opcode is within that distance, which the instruction's own is. */
static const uint32_t *
find_like(struct stream *s, const uint32_t *instruction, int distance)
{
   for (unsigned i = below(s, s->instruction_count);; i = (i + 1) % s->instruction_count) {
      if (abs((int)tf_spirv_opcode(s->sites[i].words) - (int)tf_spirv_opcode(instruction)) <=
          distance)
         return s->sites[i].words;
   }
}

static uint32_t
other_operand(struct stream *s, struct site site, unsigned index)
{
   static const uint32_t edges[] = {0, 1, 2, 3, 8, 16, 32, 64, 128, 1 << 16, 1u << 31, UINT32_MAX};
   const uint32_t *like = find_like(s, site.words, (int)below(s, 8));
   switch (below(s, 5)) {
   case 0:
      return edges[below(s, ARRAY_SIZE(edges))];
   case 1:
      return site.words[index] + below(s, 9) - 4;
   case 2:
      return below(s, MAX2(site.header[TF_SPIRV_BOUND_WORD], 200));
   default:
      return index < tf_spirv_length(like) ? like[index] : 0;
   }
}

/* The copy gets an id of its own, unless the instruction moves. */
static void
copy(struct stream *s, struct site site, bool moves)
{
   int length = (int)tf_spirv_length(site.words);
   uint32_t words[length];
   memcpy(words, site.words, sizeof(words));
   uint32_t result = length > 2 ? tf_spirv_result(words) : 0;
   if (result && !moves)
      words[words[1] == result ? 1 : 2] = site.header[TF_SPIRV_BOUND_WORD]++;
   uint32_t *to = (uint32_t *)find_like(s, site.words, (int)below(s, 16));
   if (!resize(s, to, length))
      return;
   memcpy(to, words, sizeof(words));
   if (moves)
      resize(s, site.words + (to <= site.words ? length : 0), -length);
}

static void
mutate(struct stream *s)
{
   struct site site = s->sites[below(s, s->instruction_count)];
   uint32_t *at = site.words;
   unsigned length = tf_spirv_length(at), index = length > 1 ? 1 + below(s, length - 1) : 0;
   switch (below(s, 12)) {
   case 0:
      resize(s, at, -(int)length);
      break;
   case 1:
   case 2:
      copy(s, site, below(s, 3) == 0);
      break;
   case 3:
      at[0] += below(s, 13) - 6;
      break;
   case 4:
      if (resize(s, at + length, 1)) {
         at[length] = at[index];
         at[0] += 1 << SpvWordCountShift;
      }
      break;
   case 5:
      if (index && resize(s, at + index, -1))
         at[0] -= 1 << SpvWordCountShift;
      break;
   default:
      if (index)
         at[index] = other_operand(s, site, index);
   }
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
   static struct stream s;
   s.words = (uint32_t *)data;
   s.count = size / sizeof(uint32_t);
   s.capacity = max_size / sizeof(uint32_t);
   s.seed = seed;
   find_instructions(&s);
   if (!s.instruction_count || below(&s, 8) == 0)
      return LLVMFuzzerMutate(data, size, max_size);
   mutate(&s);
   return s.count * sizeof(uint32_t);
}
