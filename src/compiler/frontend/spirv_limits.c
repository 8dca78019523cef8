#include "compiler/frontend/spirv_limits.h"

#include "compiler/frontend/layout.h"
#include "compiler/program_limits.h"
#include "util/bitset.h"
#include "util/ralloc.h"

struct extent {
   uint64_t members;
   unsigned depth;
};

static struct extent
measure_type(const uint32_t *type, const struct extent *known)
{
   struct extent whole = {0};
   unsigned end = tf_spirv_opcode(type) == SpvOpTypeStruct ? tf_spirv_length(type) : 3;
   for (unsigned i = 2; i < end; i++) {
      whole.members += known[type[i]].members + 1;
      whole.depth = MAX2(whole.depth, known[type[i]].depth + 1);
   }
   return whole;
}

static bool
refuse(char **log, const char *what, unsigned limit, const char *unit)
{
   ralloc_asprintf_append(log, "error: %s more than the limit of %u %s\n", what, limit, unit);
   return false;
}

/* Each place that a switch leads to is a level. NIR would take seconds to show that. */
static bool
has_too_many_cases(const struct tf_spirv_index *index, const uint32_t *branch)
{
   if (tf_spirv_length(branch) <= 2 * TF_MAX_NESTING)
      return false;
   const uint32_t *type = index->ids[index->ids[branch[1]].definition[1]].definition;
   unsigned literal_words = DIV_ROUND_UP(type[2], 32), count = 0;
   BITSET_WORD *is_seen = rzalloc_array(index, BITSET_WORD, BITSET_WORDS(index->bound));
   BITSET_SET(is_seen, branch[2]);
   for (unsigned i = 3 + literal_words; i < tf_spirv_length(branch); i += literal_words + 1) {
      count += !BITSET_TEST(is_seen, branch[i]);
      BITSET_SET(is_seen, branch[i]);
   }
   ralloc_free(is_seen);
   return count > TF_MAX_NESTING;
}

bool
tf_spirv_check_limits(const struct tf_spirv_index *index, char **log)
{
   if (index->words.count > TF_MAX_PROGRAM_SIZE / sizeof(uint32_t))
      return refuse(log, "the program's SPIR-V takes", TF_MAX_PROGRAM_MIB, "MiB");
   struct extent *extents = rzalloc_array(index, struct extent, index->bound);
   uint64_t constant_size = 0;
   tf_spirv_foreach(at, index->words.data, index->words.count) {
      SpvOp opcode = tf_spirv_opcode(at);
      if (opcode == SpvOpSwitch && has_too_many_cases(index, at))
         return refuse(log, "the cases of a switch are nested", TF_MAX_NESTING, "levels");
      if (opcode == SpvOpTypeStruct || opcode == SpvOpTypeArray) {
         struct extent extent = extents[at[1]] = measure_type(at, extents);
         if (extent.members > TF_MAX_TYPE_MEMBERS)
            return refuse(log, "a type has, with its members' own,", TF_MAX_TYPE_MEMBERS,
                          "members");
         if (extent.depth > TF_MAX_TYPE_DEPTH)
            return refuse(log, "a type is nested", TF_MAX_TYPE_DEPTH, "levels");
      }
      if (opcode == SpvOpVariable && at[3] == SpvStorageClassUniformConstant)
         constant_size += tf_spirv_layout(index, index->ids[at[1]].definition[3]).size;
      if (constant_size > (uint64_t)TF_MAX_CONSTANT_MIB << 20)
         return refuse(log, "constant data takes", TF_MAX_CONSTANT_MIB, "MiB");
   }
   return true;
}
