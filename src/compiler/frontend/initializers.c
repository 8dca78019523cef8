#include "compiler/frontend/initializers.h"

#include "compiler/frontend/layout.h"
#include "util/u_math.h"

struct tf_words
tf_spirv_constant_parts(const uint32_t *instruction)
{
   unsigned length = tf_spirv_length(instruction);
   switch (tf_spirv_opcode(instruction)) {
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite:
      return (struct tf_words){instruction + 3, length - 3};
   case SpvOpVariable:
      return (struct tf_words){instruction + 4, length - 4};
   case SpvOpSpecConstantOp:
      /* These end in literals. */
      if (instruction[3] == SpvOpCompositeExtract)
         length = 5;
      else if (instruction[3] == SpvOpCompositeInsert || instruction[3] == SpvOpVectorShuffle)
         length = 6;
      return (struct tf_words){instruction + 4, length - 4};
   default:
      return (struct tf_words){0};
   }
}

/* A number, plus so many times the address of the data. */
struct value {
   uint64_t number;
   int addresses;
};

static bool evaluate(const struct tf_data_writer *writer, uint32_t id, struct value *value);

static uint32_t
type_of(const struct tf_spirv_index *index, uint32_t id)
{
   return index->ids[id].definition[1];
}

static unsigned
bits_of(const struct tf_spirv_index *index, uint32_t id)
{
   return tf_spirv_layout(index, type_of(index, id)).size * 8;
}

/* An address may lie outside its array. */
static bool
can_select(const struct tf_spirv_index *index, uint32_t type, uint64_t part)
{
   bool is_struct = tf_spirv_opcode(index->ids[type].definition) == SpvOpTypeStruct;
   return (is_struct ? part : 0) < tf_spirv_part_count(index, type);
}

/* The validator does not look into the operations of constants. */
static bool
add_indices(const struct tf_data_writer *writer, struct tf_words operands, bool has_element,
            struct value *value)
{
   const struct tf_spirv_index *index = writer->index;
   const uint32_t *pointer = index->ids[type_of(index, operands.data[0])].definition;
   if (tf_spirv_opcode(pointer) != SpvOpTypePointer)
      return false;
   uint32_t type = pointer[3];
   for (unsigned i = 1; i < operands.count; i++) {
      struct value step;
      if (!evaluate(writer, operands.data[i], &step) || step.addresses)
         return false;
      uint64_t part = util_sign_extend(step.number, bits_of(index, operands.data[i]));
      if (i == 1 && has_element)
         value->number += part * tf_spirv_layout(index, type).size;
      else if (can_select(index, type, part))
         value->number += tf_spirv_part_offset(index, &type, part);
      else
         return false;
   }
   return true;
}

static bool
operate(const struct tf_data_writer *writer, SpvOp opcode, struct tf_words operands,
        struct value *value)
{
   struct value other;
   if (!evaluate(writer, operands.data[0], value) ||
       !evaluate(writer, operands.data[operands.count - 1], &other))
      return false;
   switch (opcode) {
   case SpvOpBitcast:
   case SpvOpConvertPtrToU:
   case SpvOpConvertUToPtr:
   case SpvOpPtrCastToGeneric:
   case SpvOpGenericCastToPtr:
   case SpvOpUConvert:
      return true;
   case SpvOpSConvert:
      value->number = util_sign_extend(value->number, bits_of(writer->index, operands.data[0]));
      return true;
   case SpvOpIAdd:
      *value = (struct value){value->number + other.number, value->addresses + other.addresses};
      return true;
   case SpvOpISub:
      *value = (struct value){value->number - other.number, value->addresses - other.addresses};
      return true;
   case SpvOpIMul:
      value->number *= other.number;
      return !value->addresses && !other.addresses;
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain:
      return add_indices(writer, operands, false, value);
   case SpvOpPtrAccessChain:
   case SpvOpInBoundsPtrAccessChain:
      return add_indices(writer, operands, true, value);
   default:
      return false;
   }
}

static bool
evaluate(const struct tf_data_writer *writer, uint32_t id, struct value *value)
{
   const uint32_t *constant = writer->index->ids[id].definition;
   unsigned bits = bits_of(writer->index, id);
   *value = (struct value){0};
   if (!bits || bits > 64)
      return false;
   switch (tf_spirv_opcode(constant)) {
   case SpvOpConstantNull:
   case SpvOpUndef:
      return true;
   case SpvOpVariable:
      *value = (struct value){writer->offsets[id], 1};
      return writer->offsets[id] != TF_NOT_PLACED;
   case SpvOpConstant:
   case SpvOpSpecConstant:
      memcpy(&value->number, constant + 3, bits / 8);
      return true;
   case SpvOpSpecConstantOp:
      if (!operate(writer, constant[3], tf_spirv_constant_parts(constant), value))
         return false;
      value->number &= BITFIELD64_MASK(bits);
      return !value->addresses || bits == 64;
   default:
      return false;
   }
}

bool
tf_spirv_write_constant(struct tf_data_writer *writer, uint32_t id, uint32_t offset)
{
   const uint32_t *constant = writer->index->ids[id].definition;
   SpvOp opcode = tf_spirv_opcode(constant);
   if (opcode == SpvOpConstantNull || opcode == SpvOpUndef)
      return true;
   if (opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite) {
      struct tf_words parts = tf_spirv_constant_parts(constant);
      /* The validator cannot count the elements if the length is a specialisation constant. */
      bool is_known = parts.count == tf_spirv_part_count(writer->index, constant[1]);
      for (unsigned i = 0; is_known && i < parts.count; i++) {
         uint64_t within = tf_spirv_part_offset(writer->index, &(uint32_t){constant[1]}, i);
         is_known = tf_spirv_write_constant(writer, parts.data[i], offset + within);
      }
      return is_known;
   }
   struct value value;
   if (!evaluate(writer, id, &value) || (value.addresses != 0 && value.addresses != 1))
      return false;
   memcpy(writer->bytes + offset, &value.number, bits_of(writer->index, id) / 8);
   if (value.addresses)
      util_dynarray_append_typed(&writer->pointers, uint32_t, offset);
   return true;
}
