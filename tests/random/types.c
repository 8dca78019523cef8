/* Types, and how arrays are laid out. */
#include <string.h>

#include "program.h"

unsigned
bits_of(struct type type)
{
   return is_integer(type) ? 8u << type.scalar / 2 : type.scalar == FLOAT ? 32 : 64;
}

bool
same_type(const struct program *program, struct type a, struct type b)
{
   if (a.scalar != POINTER || b.scalar != POINTER)
      return a.scalar == b.scalar && a.width == b.width;
   const struct array *x = &program->arrays[a.array], *y = &program->arrays[b.array];
   return x->space == y->space && x->holds_records == y->holds_records &&
          (x->holds_records || same_type(program, x->element, y->element));
}

uint64_t
wrap(struct type type, uint64_t bits)
{
   unsigned unused = 64 - bits_of(type);
   return is_signed(type) ? (uint64_t)((int64_t)(bits << unused) >> unused)
                          : bits << unused >> unused;
}

uint64_t
from_double(struct type type, double number)
{
   uint64_t bits = 0;
   if (type.scalar == FLOAT)
      memcpy(&bits, &(float){(float)number}, sizeof(float));
   else
      memcpy(&bits, &number, sizeof(number));
   return bits;
}

double
to_double(struct type type, uint64_t bits)
{
   union {
      uint64_t bits;
      float single;
      double whole;
   } number = {bits};
   return type.scalar == FLOAT ? number.single : number.whole;
}

uint64_t
scramble(uint64_t number)
{
   for (unsigned i = 0; i < 3; i++)
      number = (number ^ number >> 31) * 0x9e3779b97f4a7c15 + 1;
   return number ^ number >> 32;
}

static size_t
size_of(struct type type)
{
   return bits_of(type) / 8 * (type.width == 3 ? 4 : type.width);
}

unsigned
field_count(const struct program *program, const struct array *array)
{
   return array->holds_records ? program->field_count : 1;
}

struct type
field_type(const struct program *program, const struct array *array, unsigned field)
{
   return array->holds_records ? program->fields[field] : array->element;
}

static size_t
round_up(size_t size, size_t step)
{
   return (size + step - 1) / step * step;
}

size_t
field_offset(const struct program *program, const struct array *array, unsigned field)
{
   size_t offset = 0;
   for (unsigned i = 0; i < field; i++)
      offset = round_up(offset + size_of(program->fields[i]), size_of(program->fields[i + 1]));
   return offset;
}

size_t
element_size(const struct program *program, const struct array *array)
{
   unsigned last = field_count(program, array) - 1;
   size_t size = field_offset(program, array, last) + 1;
   for (unsigned i = last + 1; i-- > 0;)
      size = round_up(size, size_of(field_type(program, array, i)));
   return size;
}

void
erase(struct node *node)
{
   static struct node zero = {LITERAL, {INT, 1}};
   if (is_statement(node))
      *node = (struct node){NOTHING, {VOID}};
   else if (node->type.scalar != POINTER)
      *node = (struct node){LITERAL, node->type};
   else
      *node = (struct node){ADDRESS, node->type, .number = node->type.array, .operands = {&zero}};
}
