#include "compiler/frontend/doubts.h"

#include "compiler/frontend/layout.h"
#include "compiler/linear_image.h"
#include "compiler/module.h"
#include "compiler/program_limits.h"
#include "util/compiler.h"
#include "util/ralloc.h"

/* Few instructions here become more than four in NIR. */
#define MANY_INSTRUCTIONS (TF_MAX_KERNEL_SIZE / 4.0)
/* Offsets have 31 bits, and may have to reach the variables of a whole sub-group. */
#define MANY_BYTES 16e6

/* Of a function with all its calls inlined. */
struct size {
   double instructions, bytes;
};

struct survey {
   const struct tf_spirv_index *index;
   struct size *sizes; /* Zeros until they are known. */
   bool has_doubt, is_rare;
};

/* An image or a sampler, or what holds one. If one is a result, it may be chosen at run time. */
static bool
is_handle(const struct tf_spirv_index *index, uint32_t id)
{
   const uint32_t *type = index->ids[id].definition;
   if (tf_spirv_opcode(type) == SpvOpTypePointer && type[2] == SpvStorageClassFunction)
      type = index->ids[type[3]].definition;
   while (tf_spirv_opcode(type) == SpvOpTypeArray)
      type = index->ids[type[2]].definition;
   SpvOp opcode = tf_spirv_opcode(type);
   return opcode >= SpvOpTypeImage && opcode <= SpvOpTypeSampledImage;
}

static double
bytes_of(const struct tf_spirv_index *index, const uint32_t *variable)
{
   uint32_t type = index->ids[variable[1]].definition[3];
   struct tf_layout layout = tf_spirv_layout(index, type);
   /* One that has no layout is too large for that, or holds handles or booleans. */
   return layout.alignment ? (double)layout.size : tf_spirv_part_count(index, type) * 8.0;
}

static struct size
visit(struct survey *survey, uint32_t function)
{
   const struct tf_spirv_index *index = survey->index;
   if (survey->sizes[function].instructions > 0)
      return survey->sizes[function];
   struct size size = {0};
   unsigned handle_count = 0;
   for (const uint32_t *at = index->ids[function].definition;
        tf_spirv_opcode(at) != SpvOpFunctionEnd; at += tf_spirv_length(at)) {
      size.instructions++;
      switch (tf_spirv_opcode(at)) {
      case SpvOpFunctionCall: {
         struct size callee = visit(survey, at[3]);
         size.instructions += callee.instructions;
         size.bytes += callee.bytes;
         survey->has_doubt |= is_handle(index, at[1]);
         break;
      }
      case SpvOpVariable:
         size.bytes += bytes_of(index, at);
         FALLTHROUGH;
      case SpvOpPhi:
      case SpvOpSelect:
         survey->has_doubt |= is_handle(index, at[1]);
         break;
      case SpvOpFunctionParameter:
         handle_count += is_handle(index, at[1]);
         break;
      default:
         break;
      }
   }
   survey->has_doubt |= size.instructions > MANY_INSTRUCTIONS || handle_count > TF_MAX_IMAGES;
   survey->has_doubt |= size.bytes > TF_SMALL_PRIVATE_SIZE;
   survey->is_rare |= size.bytes > MANY_BYTES;
   return survey->sizes[function] = size;
}

static bool
is_common_mode(SpvExecutionMode mode)
{
   return mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeHint ||
          mode == SpvExecutionModeVecTypeHint || mode == SpvExecutionModeContractionOff ||
          mode == SpvExecutionModeInitializer || mode == SpvExecutionModeFinalizer ||
          mode == SpvExecutionModeSubgroupSize;
}

uint32_t
tf_spirv_find_doubts(const struct tf_spirv_index *index)
{
   struct survey survey = {index, rzalloc_array(index, struct size, index->bound)};
   for (unsigned i = 0; i < index->entry_point_count; i++)
      visit(&survey, index->entry_points[i][2]);
   double local_bytes = 0;
   tf_spirv_foreach(at, index->words.data, index->words.count) {
      if (tf_spirv_opcode(at) == SpvOpFunction)
         break;
      if (tf_spirv_opcode(at) == SpvOpVariable && at[3] == SpvStorageClassWorkgroup)
         local_bytes += bytes_of(index, at);
      if (tf_spirv_opcode(at) == SpvOpExecutionMode || tf_spirv_opcode(at) == SpvOpExecutionModeId)
         survey.has_doubt |= !is_common_mode(at[2]);
   }
   return (survey.has_doubt || local_bytes > MANY_BYTES ? TF_CODEGEN_MAY_FAIL : 0) |
          (survey.is_rare ? TF_CODEGEN_IS_RARE : 0);
}
