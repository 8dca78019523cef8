/* spirv_to_nir reads OpLine, and refuses the instruction set of debug information. Our own passes
 * expect nothing between a function's parameters and variables, or after a merge instruction. */
#include "compiler/frontend/lines.h"

#include <string.h>

#include "compiler/frontend/spirv_index.h"
#include "compiler/spirv_words.h"

#define LINE_WORDS 4

static bool
may_follow_line(SpvOp opcode, SpvOp previous)
{
   return !tf_spirv_is_function_prologue(opcode) && opcode != SpvOpPhi &&
          opcode != SpvOpFunctionEnd && previous != SpvOpLoopMerge &&
          previous != SpvOpSelectionMerge;
}

size_t
tf_spirv_keep_only_lines(uint32_t *words, size_t count)
{
   uint32_t debug_set = 0, line[LINE_WORDS] = {0};
   SpvOp previous = SpvOpNop;
   size_t kept = TF_SPIRV_HEADER_WORDS;
   bool is_in_function = false;
   for (size_t place = kept, length; place < count; place += length) {
      const uint32_t *at = words + place;
      SpvOp opcode = tf_spirv_opcode(at);
      length = tf_spirv_length(at);
      is_in_function |= opcode == SpvOpFunction;
      if (opcode == SpvOpExtInstImport && !strcmp((const char *)&at[2], "OpenCL.DebugInfo.100")) {
         debug_set = at[1];
      } else if (opcode == SpvOpLine && length == LINE_WORDS) {
         memcpy(line, at, sizeof(line));
      } else if (opcode == SpvOpNoLine || (opcode == SpvOpExtInst && at[3] == debug_set)) {
         line[0] = opcode == SpvOpNoLine ? 0 : line[0];
      } else {
         if (line[0] && is_in_function && may_follow_line(opcode, previous)) {
            memcpy(words + kept, line, sizeof(line));
            kept += LINE_WORDS;
            line[0] = 0;
         }
         memmove(words + kept, at, length * sizeof(uint32_t));
         kept += length;
         previous = opcode;
      }
   }
   return kept;
}
