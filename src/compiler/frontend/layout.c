#include "compiler/frontend/layout.h"

#include "util/u_math.h"

#define POINTER_SIZE 8
/* No machine has more, and no sum or product of sizes wraps round. */
#define MAX_SIZE ((uint64_t)1 << 48)

uint32_t
tf_spirv_literal(const struct tf_spirv_index *index, uint32_t id)
{
   const uint32_t *constant = index->ids[id].definition;
   SpvOp opcode = tf_spirv_opcode(constant);
   return opcode == SpvOpConstant || opcode == SpvOpSpecConstant ? constant[3] : 0;
}

/* Of the first members, without padding at the end. */
static struct tf_layout
members_layout(const struct tf_spirv_index *index, const uint32_t *type, unsigned count)
{
   struct tf_layout whole = {0, 1};
   for (unsigned i = 0; i < count; i++) {
      struct tf_layout member = tf_spirv_layout(index, type[2 + i]);
      if (!member.alignment)
         return member;
      if (index->ids[type[1]].is_packed)
         member.alignment = 1;
      whole.size = align64(whole.size, member.alignment) + member.size;
      whole.alignment = MAX2(whole.alignment, member.alignment);
      if (whole.size > MAX_SIZE)
         return (struct tf_layout){0};
   }
   return whole;
}

struct tf_layout
tf_spirv_layout(const struct tf_spirv_index *index, uint32_t id)
{
   const uint32_t *type = index->ids[id].definition;
   switch (tf_spirv_opcode(type)) {
   case SpvOpTypeInt:
   case SpvOpTypeFloat:
      return (struct tf_layout){type[2] / 8, type[2] / 8};
   case SpvOpTypePointer:
      return (struct tf_layout){POINTER_SIZE, POINTER_SIZE};
   case SpvOpTypeVector: {
      uint32_t size = tf_spirv_layout(index, type[2]).size * util_next_power_of_two(type[3]);
      return (struct tf_layout){size, size};
   }
   case SpvOpTypeArray: {
      struct tf_layout element = tf_spirv_layout(index, type[2]);
      uint32_t length = tf_spirv_literal(index, type[3]);
      if (!length || element.size > MAX_SIZE / length)
         return (struct tf_layout){0};
      return (struct tf_layout){element.size * length, element.alignment};
   }
   case SpvOpTypeStruct: {
      struct tf_layout whole = members_layout(index, type, tf_spirv_length(type) - 2);
      whole.size = align64(whole.size, MAX2(whole.alignment, 1));
      return whole;
   }
   default:
      return (struct tf_layout){0};
   }
}

uint32_t
tf_spirv_part_count(const struct tf_spirv_index *index, uint32_t id)
{
   const uint32_t *type = index->ids[id].definition;
   switch (tf_spirv_opcode(type)) {
   case SpvOpTypeVector:
      return type[3];
   case SpvOpTypeArray:
      return tf_spirv_literal(index, type[3]);
   case SpvOpTypeStruct:
      return tf_spirv_length(type) - 2;
   default:
      return 0;
   }
}

uint64_t
tf_spirv_part_offset(const struct tf_spirv_index *index, uint32_t *type, uint64_t part)
{
   const uint32_t *whole = index->ids[*type].definition;
   bool is_struct = tf_spirv_opcode(whole) == SpvOpTypeStruct;
   *type = whole[is_struct ? 2 + part : 2];
   uint64_t size = tf_spirv_layout(index, *type).size;
   return is_struct ? members_layout(index, whole, part + 1).size - size : part * size;
}
