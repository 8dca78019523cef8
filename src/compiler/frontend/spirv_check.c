#include "compiler/frontend/spirv_check.h"

#include "compiler/inline_ptx.h"
#include "util/macros.h"
#include "util/ralloc.h"

static bool
report(char **log, const struct tf_spirv_index *index, const char *what, uint32_t id,
       const char *problem)
{
   if (index->ids[id].name)
      ralloc_asprintf_append(log, "error: %s '%s' %s\n", what, index->ids[id].name, problem);
   else
      ralloc_asprintf_append(log, "error: %s %%%u %s\n", what, id, problem);
   return false;
}

enum visit {
   UNSEEN,
   ON_CALL_STACK,
   DONE,
};

static bool
check_calls(const struct tf_spirv_index *index, uint8_t *visits, uint32_t function, char **log)
{
   if (visits[function] == DONE)
      return true;
   if (visits[function] == ON_CALL_STACK) {
      visits[function] = DONE;
      return report(log, index, "function", function, "is recursive, which OpenCL forbids");
   }
   visits[function] = ON_CALL_STACK;
   bool is_sound = !index->ids[function].is_imported ||
                   tf_ptx_name_starts(index->ids[function].name, TF_PTX_PREFIX) ||
                   report(log, index, "function", function, "is called but not defined");
   for (const uint32_t *instruction = index->ids[function].definition;
        tf_spirv_opcode(instruction) != SpvOpFunctionEnd;
        instruction += tf_spirv_length(instruction)) {
      if (tf_spirv_opcode(instruction) == SpvOpFunctionCall)
         is_sound &= check_calls(index, visits, instruction[3], log);
   }
   visits[function] = DONE;
   return is_sound;
}

static bool
is_variable(const struct tf_spirv_id *id)
{
   return id->definition && tf_spirv_opcode(id->definition) == SpvOpVariable;
}

bool
tf_spirv_check_subgroup_sizes(struct tf_words spirv, uint32_t sizes, char **log)
{
   tf_spirv_foreach(at, spirv.data, spirv.count) {
      if (tf_spirv_opcode(at) == SpvOpFunction)
         break;
      if (tf_spirv_opcode(at) == SpvOpExecutionMode && tf_spirv_length(at) == 4 &&
          at[2] == SpvExecutionModeSubgroupSize && !(IS_POT(at[3]) && at[3] & sizes)) {
         ralloc_asprintf_append(log, "error: the device has no sub-groups of size %u\n", at[3]);
         return false;
      }
   }
   return true;
}

static bool
has_all_parameters(const struct tf_spirv_index *index, const uint32_t *function)
{
   unsigned count = 0;
   for (const uint32_t *at = function; tf_spirv_opcode(at) != SpvOpFunctionEnd;
        at += tf_spirv_length(at))
      count += tf_spirv_opcode(at) == SpvOpFunctionParameter;
   return count == tf_spirv_length(index->ids[function[4]].definition) - 3;
}

bool
tf_spirv_check_functions(const struct tf_spirv_index *index, char **log)
{
   tf_spirv_foreach(at, index->words.data, index->words.count) {
      if (tf_spirv_opcode(at) == SpvOpFunction && !has_all_parameters(index, at))
         return report(log, index, "function", at[2], "lacks a parameter that its type has");
   }
   return true;
}

bool
tf_spirv_check_executable(const struct tf_spirv_index *index, char **log)
{
   bool is_sound = true;
   uint8_t *visits = rzalloc_array(index, uint8_t, index->bound);
   for (unsigned i = 0; i < index->entry_point_count; i++)
      is_sound &= check_calls(index, visits, index->entry_points[i][2], log);
   for (uint32_t i = 0; i < index->bound; i++) {
      const struct tf_spirv_id *id = &index->ids[i];
      if (id->is_imported && !id->is_built_in && is_variable(id))
         is_sound = report(log, index, "variable", i, "is used but not defined");
   }
   return is_sound;
}
