#include "memory.h"

#include <stdlib.h>
#include <string.h>

#define SEVERAL_ITEMS UINT32_MAX

/* The history of one field of one element. The sets have a bit for each kind of access. */
struct cell {
   uint32_t group, phase, item;
   uint32_t by_other_groups, by_group, in_phase;
};

static struct {
   const struct program *program;
   uint32_t group, phases[2];               /* Of global and of local memory. */
   uint32_t last_phases[MAX_GROUP_SIZE][2]; /* Of the work-items that have left. */
   bool any_has_left;
   struct cell *cells[MAX_ARRAYS];
   struct outcome outcomes[MAX_ARRAYS];
} memory;

static void *
renew(void *old, size_t size)
{
   free(old);
   void *block = calloc(1, size);
   if (!block)
      abort();
   return block;
}

static void
fill_buffer(const struct array *array, uint8_t *bytes, uint64_t noise)
{
   const struct program *program = memory.program;
   size_t stride = element_size(program, array);
   for (unsigned field = 0; field < field_count(program, array); field++) {
      struct type type = field_type(program, array, field);
      uint8_t *start = bytes + field_offset(program, array, field);
      size_t size = bits_of(type) / 8;
      for (size_t i = 0; i < (array->length + SLACK) * type.width; i++) {
         uint64_t bits = scramble(noise++);
         bits = is_integer(type) ? bits & array->initial_mask
                                 : from_double(type, (int16_t)bits / 128.0);
         memcpy(start + i / type.width * stride + i % type.width * size, &bits, size);
      }
   }
}

void
memory_begin_launch(const struct program *program)
{
   const size_t *size = program->range.group_size;
   memory.program = program;
   for (unsigned i = 0; i < program->array_count; i++) {
      const struct array *array = &program->arrays[i];
      size_t elements =
         (array->length + SLACK) * (array->space == PRIVATE ? size[0] * size[1] * size[2] : 1);
      size_t bytes = elements * element_size(program, array);
      struct outcome *outcome = &memory.outcomes[i];
      *outcome = (struct outcome){1, renew(outcome->before, bytes), renew(outcome->after, bytes)};
      memory.cells[i] =
         renew(memory.cells[i], elements * field_count(program, array) * sizeof(struct cell));
      if (array->space <= CONSTANT)
         fill_buffer(array, outcome->before, scramble(program->seed * MAX_ARRAYS + i));
      memcpy(outcome->after, outcome->before, bytes);
   }
}

void
memory_begin_group(void)
{
   memory.group++;
   memory.any_has_left = false;
   memset(memory.last_phases, 0, sizeof(memory.last_phases));
   memory_barrier(true);
}

void
memory_barrier(bool orders_global_memory)
{
   memory.phases[0] += orders_global_memory;
   memory.phases[1]++;
}

void
memory_leave(unsigned item)
{
   memcpy(memory.last_phases[item], memory.phases, sizeof(memory.phases));
   memory.any_has_left = true;
}

static bool
is_abandoned(const struct cell *cell, enum space space)
{
   for (unsigned i = 0; memory.any_has_left && cell->by_group && i < MAX_GROUP_SIZE; i++) {
      if ((cell->item == i || cell->item == SEVERAL_ITEMS) &&
          memory.last_phases[i][space == LOCAL] == cell->phase)
         return true;
   }
   return false;
}

static bool
conflicts(enum access access, uint32_t others)
{
   return others && (access == WRITE_ACCESS || others != 1u << access);
}

static bool
note_access(struct cell *cell, enum space space, unsigned item, enum access access)
{
   if (cell->group != memory.group) {
      cell->by_other_groups |= space == GLOBAL ? cell->by_group : 0;
      cell->by_group = 0;
      cell->group = memory.group;
   }
   uint32_t phase = memory.phases[space == LOCAL];
   if (cell->phase != phase && !is_abandoned(cell, space))
      *cell = (struct cell){cell->group, phase, item, cell->by_other_groups, cell->by_group};
   if (cell->item != item)
      cell->item = SEVERAL_ITEMS;
   bool is_set = space <= CONSTANT || access == WRITE_ACCESS || cell->by_group;
   bool races = conflicts(access, cell->by_other_groups) ||
                (cell->item == SEVERAL_ITEMS && conflicts(access, cell->in_phase));
   cell->by_group |= 1u << access;
   cell->in_phase |= 1u << access;
   return is_set && !races;
}

bool
memory_reaches(struct value pointer)
{
   uint64_t index = pointer.parts[0];
   if (index >= memory.program->arrays[pointer.parts[1]].length + SLACK)
      return false;
   size_t *length = &memory.outcomes[pointer.parts[1]].length;
   *length = index < *length ? *length : index + 1;
   return true;
}

static void
transfer(struct value pointer, unsigned field, struct type type, struct value *value, bool writes)
{
   const struct array *array = &memory.program->arrays[pointer.parts[1]];
   uint8_t *bytes = memory.outcomes[pointer.parts[1]].after +
                    pointer.parts[0] * element_size(memory.program, array) +
                    field_offset(memory.program, array, field);
   size_t size = bits_of(type) / 8;
   for (unsigned i = 0; i < type.width; i++, bytes += size) {
      memcpy(writes ? (void *)bytes : &value->parts[i], writes ? (void *)&value->parts[i] : bytes,
             size);
      value->parts[i] = wrap(type, value->parts[i]);
   }
}

bool
memory_access(unsigned item, enum access access, struct value pointer, unsigned field,
              struct type type, struct value *value)
{
   const struct array *array = &memory.program->arrays[pointer.parts[1]];
   unsigned count = type.width / field_type(memory.program, array, field).width,
            fields = field_count(memory.program, array);
   if (!memory_reaches((struct value){{pointer.parts[0] + count - 1, pointer.parts[1]}}))
      return false;
   if (array->space == PRIVATE)
      pointer.parts[0] += item * (array->length + SLACK);
   for (unsigned i = 0; i < count; i++) {
      if (!note_access(&memory.cells[pointer.parts[1]][(pointer.parts[0] + i) * fields + field],
                       array->space, item, access))
         return false;
   }
   transfer(pointer, field, type, value, access == WRITE_ACCESS);
   return true;
}

void
memory_update(struct value pointer, struct type type, struct value value)
{
   transfer(pointer, 0, type, &value, true);
}

const struct outcome *
memory_outcomes(void)
{
   return memory.outcomes;
}
