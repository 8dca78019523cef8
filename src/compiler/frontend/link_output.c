/* The linker's second half: it finds what is live, and writes that in the order that SPIR-V wants,
 * with casts where a declaration's pointer types differ from the definition's. */
#include "compiler/frontend/link.h"

#include <string.h>

#include "util/ralloc.h"
#include "util/set.h"
#include "util/u_dynarray.h"

#define FULL_INTERFACE_VERSION 0x10400

/* The parts of a module, in order. */
enum section {
   CAPABILITIES,
   EXTENSIONS,
   INSTRUCTION_SETS,
   MEMORY_MODEL,
   ENTRY_POINTS,
   EXECUTION_MODES,
   STRINGS,
   NAMES,
   DECORATIONS,
   FORWARD_POINTERS,
   GLOBALS,
   DECLARATIONS,
   DEFINITIONS,
   SECTION_COUNT,
};

struct writer {
   const struct tf_linkage *linkage;
   const struct tf_spirv_id *ids;
   /* For each id of the inputs, its number in the output; zero if it is dead or has a stand-in. */
   uint32_t *numbers;
   uint32_t bound;
   bool *is_written;                  /* For each global. */
   struct util_dynarray interface;    /* The numbers of the variables that kernels list. */
   struct util_dynarray cast_imports; /* Variables whose definition has another type. */
   struct set *declared;              /* Capabilities and the like, which appear once. */
   struct util_dynarray sections[SECTION_COUNT];
};

static const uint32_t *
next_instruction(const uint32_t *instruction)
{
   return instruction + tf_spirv_length(instruction);
}

static const uint32_t *
end_of_definition(const uint32_t *instruction)
{
   if (tf_spirv_opcode(instruction) == SpvOpFunction) {
      while (tf_spirv_opcode(instruction) != SpvOpFunctionEnd)
         instruction = next_instruction(instruction);
   }
   return next_instruction(instruction);
}

static uint32_t
stand_in(const struct writer *writer, uint32_t id)
{
   return writer->linkage->stand_in[id];
}

static void mark_live(struct writer *writer, uint32_t id);

static void
mark_operands(struct writer *writer, const uint32_t *begin, const uint32_t *end)
{
   for (const uint32_t *word = begin; word < end; word++) {
      if (tf_linkage_is_id(writer->linkage, word))
         mark_live(writer, *word);
   }
}

static void
mark_live(struct writer *writer, uint32_t id)
{
   id = stand_in(writer, id);
   if (writer->numbers[id])
      return;
   writer->numbers[id] = writer->bound++;
   const uint32_t *definition = writer->ids[id].definition;
   if (definition)
      mark_operands(writer, definition, end_of_definition(definition));
}

static void
mark_roots(struct writer *writer, bool is_library)
{
   const struct tf_spirv_index *index = writer->linkage->index;
   tf_spirv_foreach(instruction, index->words.data, index->words.count) {
      SpvOp opcode = tf_spirv_opcode(instruction);
      if (opcode == SpvOpEntryPoint)
         mark_live(writer, instruction[2]);
      else if (opcode == SpvOpExecutionModeId || opcode == SpvOpDecorateId)
         mark_operands(writer, instruction + 2, next_instruction(instruction));
      else if (opcode == SpvOpDecorationGroup)
         mark_live(writer, instruction[1]);
   }
   for (uint32_t id = 0; id < index->bound; id++) {
      const struct tf_spirv_id *symbol = &index->ids[id];
      if (!tf_spirv_is_symbol(symbol))
         continue;
      if (is_library && symbol->is_exported)
         mark_live(writer, id);
      const uint32_t *import = symbol->definition;
      const uint32_t *export = index->ids[stand_in(writer, id)].definition;
      if (tf_spirv_opcode(import) == SpvOpVariable &&
          stand_in(writer, import[1]) != stand_in(writer, export[1])) {
         util_dynarray_append_typed(&writer->cast_imports, uint32_t, id);
         mark_operands(writer, import, next_instruction(import));
      }
   }
}

/* An import that is cast has a number of its own, within a function. */
static uint32_t
number_of(const struct writer *writer, uint32_t id)
{
   return writer->numbers[id] ? writer->numbers[id] : writer->numbers[stand_in(writer, id)];
}

/* Returns the copy, which lasts until the section next grows. */
static uint32_t *
copy_instruction(struct writer *writer, enum section section, const uint32_t *instruction)
{
   unsigned length = tf_spirv_length(instruction);
   uint32_t *copy = util_dynarray_grow(&writer->sections[section], uint32_t, length);
   for (unsigned i = 0; i < length; i++) {
      bool is_id = tf_linkage_is_id(writer->linkage, instruction + i);
      copy[i] = is_id ? number_of(writer, instruction[i]) : instruction[i];
   }
   return copy;
}

static void
append_instruction(struct writer *writer, enum section section, SpvOp opcode, uint32_t *words,
                   unsigned length)
{
   words[0] = length << SpvWordCountShift | opcode;
   util_dynarray_append_array(&writer->sections[section], uint32_t, words, length);
}

static uint32_t
write_cast(struct writer *writer, uint32_t type, uint32_t result, uint32_t operand)
{
   uint32_t words[] = {0, number_of(writer, type), result, operand};
   append_instruction(writer, DEFINITIONS, SpvOpBitcast, words, ARRAY_SIZE(words));
   return result;
}

static void
write_call_to_import(struct writer *writer, const uint32_t *call)
{
   const uint32_t *declared = tf_linkage_function_type(writer->linkage, call[3]);
   const uint32_t *defined = tf_linkage_function_type(writer->linkage, stand_in(writer, call[3]));
   unsigned length = tf_spirv_length(call);
   uint32_t words[length];
   for (unsigned i = 1; i < length; i++)
      words[i] = number_of(writer, call[i]);
   for (unsigned i = 4; i < length; i++) {
      if (stand_in(writer, declared[i - 1]) != stand_in(writer, defined[i - 1]))
         words[i] = write_cast(writer, defined[i - 1], writer->bound++, words[i]);
   }
   bool casts_result = stand_in(writer, declared[2]) != stand_in(writer, defined[2]);
   if (casts_result) {
      words[1] = number_of(writer, defined[2]);
      words[2] = writer->bound++;
   }
   append_instruction(writer, DEFINITIONS, SpvOpFunctionCall, words, length);
   if (casts_result)
      write_cast(writer, call[1], number_of(writer, call[2]), words[2]);
}

static void
write_function(struct writer *writer, const uint32_t *function)
{
   const uint32_t *instruction = function, *end = end_of_definition(function);
   if (writer->ids[function[2]].is_imported) {
      for (; instruction < end; instruction = next_instruction(instruction))
         copy_instruction(writer, DECLARATIONS, instruction);
      return;
   }

   for (; tf_spirv_is_function_prologue(tf_spirv_opcode(instruction));
        instruction = next_instruction(instruction))
      copy_instruction(writer, DEFINITIONS, instruction);
   util_dynarray_foreach(&writer->cast_imports, uint32_t, id) {
      writer->numbers[*id] = write_cast(writer, writer->ids[*id].definition[1], writer->bound++,
                                        writer->numbers[stand_in(writer, *id)]);
   }
   for (; instruction < end; instruction = next_instruction(instruction)) {
      if (tf_spirv_opcode(instruction) == SpvOpFunctionCall &&
          stand_in(writer, instruction[3]) != instruction[3])
         write_call_to_import(writer, instruction);
      else
         copy_instruction(writer, DEFINITIONS, instruction);
   }
   util_dynarray_foreach(&writer->cast_imports, uint32_t, id)
      writer->numbers[*id] = 0;
}

/* An initialiser may name a variable of a later input, so operands go first. */
static void
write_global(struct writer *writer, uint32_t id)
{
   if (!writer->numbers[id] || writer->is_written[id])
      return;
   writer->is_written[id] = true;
   const uint32_t *global = writer->ids[id].definition;
   bool is_struct = tf_spirv_opcode(global) == SpvOpTypeStruct;
   for (const uint32_t *word = global; word < next_instruction(global); word++) {
      if (tf_linkage_is_id(writer->linkage, word) &&
          !(is_struct && writer->ids[*word].is_declared_ahead))
         write_global(writer, stand_in(writer, *word));
   }
   copy_instruction(writer, GLOBALS, global);

   uint32_t version = writer->linkage->index->words.data[TF_SPIRV_VERSION_WORD];
   if (tf_spirv_opcode(global) == SpvOpVariable &&
       (global[3] == SpvStorageClassInput || version >= FULL_INTERFACE_VERSION))
      util_dynarray_append_typed(&writer->interface, uint32_t, writer->numbers[id]);
}

static void
write_once(struct writer *writer, enum section section, const uint32_t *instruction)
{
   bool is_repeated;
   _mesa_set_search_or_add(writer->declared, instruction, &is_repeated);
   if (!is_repeated)
      copy_instruction(writer, section, instruction);
}

static void
write_if_live(struct writer *writer, enum section section, const uint32_t *instruction)
{
   if (writer->numbers[instruction[1]])
      copy_instruction(writer, section, instruction);
}

/* Each target is followed by stride - 1 literals. */
static void
write_group_decoration(struct writer *writer, const uint32_t *instruction, unsigned stride)
{
   for (unsigned i = 2; i < tf_spirv_length(instruction); i += stride) {
      uint32_t words[] = {0, writer->numbers[instruction[1]], writer->numbers[instruction[i]],
                          instruction[i + stride - 1]};
      if (words[2])
         append_instruction(writer, DECORATIONS, tf_spirv_opcode(instruction), words, 2 + stride);
   }
}

/* All but the entry points, which need the list of variables. */
static void
write_definition(struct writer *writer, const uint32_t *instruction)
{
   switch (tf_spirv_opcode(instruction)) {
   case SpvOpEntryPoint:
      break;
   case SpvOpCapability:
      write_once(writer, CAPABILITIES, instruction);
      break;
   case SpvOpExtension:
      write_once(writer, EXTENSIONS, instruction);
      break;
   case SpvOpMemoryModel:
      write_once(writer, MEMORY_MODEL, instruction);
      break;
   case SpvOpExtInstImport:
      write_if_live(writer, INSTRUCTION_SETS, instruction);
      break;
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId:
      write_if_live(writer, EXECUTION_MODES, instruction);
      break;
   case SpvOpString:
      write_if_live(writer, STRINGS, instruction);
      break;
   case SpvOpName:
   case SpvOpMemberName:
      write_if_live(writer, NAMES, instruction);
      break;
   case SpvOpDecorate:
   case SpvOpDecorateId:
   case SpvOpDecorateString:
   case SpvOpMemberDecorate:
   case SpvOpMemberDecorateString:
   case SpvOpDecorationGroup:
      write_if_live(writer, DECORATIONS, instruction);
      break;
   case SpvOpGroupDecorate:
      write_group_decoration(writer, instruction, 1);
      break;
   case SpvOpGroupMemberDecorate:
      write_group_decoration(writer, instruction, 2);
      break;
   case SpvOpTypeForwardPointer:
      write_if_live(writer, FORWARD_POINTERS, instruction);
      break;
   case SpvOpFunction:
      if (writer->numbers[instruction[2]])
         write_function(writer, instruction);
      break;
   default:
      write_global(writer, tf_spirv_result(instruction));
   }
}

/* An interface may be a superset of what the kernel uses, so one list serves them all. */
static void
write_entry_point(struct writer *writer, const uint32_t *entry_point)
{
   unsigned head = 3 + strlen(tf_spirv_entry_point_name(entry_point)) / sizeof(uint32_t) + 1;
   unsigned count = util_dynarray_num_elements(&writer->interface, uint32_t);
   uint32_t words[head + count];
   memcpy(words, entry_point, head * sizeof(uint32_t));
   words[2] = writer->numbers[entry_point[2]];
   if (count)
      memcpy(words + head, writer->interface.data, writer->interface.size);
   append_instruction(writer, ENTRY_POINTS, SpvOpEntryPoint, words, head + count);
}

struct tf_words
tf_linkage_write(void *mem_ctx, const struct tf_linkage *linkage, bool is_library)
{
   const struct tf_spirv_index *index = linkage->index;
   struct writer writer = {
      .linkage = linkage,
      .ids = index->ids,
      .numbers = rzalloc_array(mem_ctx, uint32_t, index->bound),
      .bound = 1,
      .is_written = rzalloc_array(mem_ctx, bool, index->bound),
      .declared = _mesa_set_create(mem_ctx, tf_spirv_hash_instruction, tf_spirv_instructions_equal),
   };
   util_dynarray_init(&writer.interface, mem_ctx);
   util_dynarray_init(&writer.cast_imports, mem_ctx);
   for (unsigned i = 0; i < SECTION_COUNT; i++)
      util_dynarray_init(&writer.sections[i], mem_ctx);

   mark_roots(&writer, is_library);
   const uint32_t *words = index->words.data;
   for (const uint32_t *instruction = words + TF_SPIRV_HEADER_WORDS;
        instruction < words + index->words.count; instruction = end_of_definition(instruction))
      write_definition(&writer, instruction);
   for (unsigned i = 0; i < index->entry_point_count; i++)
      write_entry_point(&writer, index->entry_points[i]);

   struct util_dynarray module;
   util_dynarray_init(&module, mem_ctx);
   util_dynarray_append_array(&module, uint32_t, words, TF_SPIRV_HEADER_WORDS);
   *util_dynarray_element(&module, uint32_t, TF_SPIRV_BOUND_WORD) = writer.bound;
   for (unsigned i = 0; i < SECTION_COUNT; i++)
      util_dynarray_append_dynarray(&module, &writer.sections[i]);
   return (struct tf_words){module.data, util_dynarray_num_elements(&module, uint32_t)};
}
