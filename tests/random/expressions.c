/* Random expressions. Indices lean on the patterns that a vectoriser wants to see through, with
 * constants that make them wrap. */
#include <stdlib.h>

#include "generator.h"

struct generator generator;

unsigned
below(unsigned limit)
{
   return scramble(++generator.random) % limit;
}

bool
chance(unsigned percent)
{
   return below(100) < percent;
}

struct node *
add_node(struct node node)
{
   struct program *program = generator.program;
   if (program->node_count == MAX_NODES)
      abort();
   program->nodes[program->node_count] = node;
   return &program->nodes[program->node_count++];
}

struct node *
literal(struct type type, int64_t number)
{
   return add_node((struct node){
      LITERAL, type,
      .number = is_integer(type) ? wrap(type, number) : from_double(type, (double)number / 4)});
}

struct node *
variable(unsigned index)
{
   return add_node(
      (struct node){VARIABLE, generator.program->variables[index].type, .number = index});
}

struct node *
query(enum query query, unsigned dimension)
{
   return add_node((struct node){QUERY, scalar_type(ULONG), query, .number = dimension});
}

struct node *
converted(struct type type, struct node *value)
{
   if (value->type.width > 1 && value->type.width != type.width)
      value = add_node((struct node){COMPONENT, scalar_type(value->type.scalar),
                                     .number = below(value->type.width), .operands = {value}});
   if (value->type.scalar != type.scalar)
      value =
         add_node((struct node){CONVERSION, {type.scalar, value->type.width}, .operands = {value}});
   if (value->type.width == type.width)
      return value;
   struct node vector = {COMPOSITION, type};
   for (unsigned i = 0, place = below(type.width); i < type.width; i++)
      vector.operands[i] = i == place ? value : random_value(value->type, UNIFORM, 0);
   return add_node(vector);
}

struct node *
binary(enum op op, struct node *left, struct node *right)
{
   return add_node((struct node){OPERATION, op >= LESS ? scalar_type(INT) : left->type, op,
                                 .operands = {left, right}});
}

struct node *
with_literal(enum op op, struct node *left, int64_t right)
{
   return binary(op, left, literal(left->type, right));
}

struct node *
address(unsigned array, struct node *index)
{
   return add_node((struct node){ADDRESS,
                                 {POINTER, 1, array},
                                 PICK(BY_MASK, BY_MASK, BY_CLAMP, BY_REMAINDER),
                                 .number = array,
                                 .operands = {index}});
}

static struct node *
choice(struct node *condition, struct node *yes, struct node *no)
{
   return add_node((struct node){CHOICE, yes->type, .operands = {condition, yes, no}});
}

struct type
random_type(bool may_be_vector)
{
   if (!chance(generator.exotic_types))
      return scalar_type(PICK(INT, UINT));
   enum scalar scalar = chance(20) ? FLOAT : below(generator.has_doubles ? DOUBLE + 1 : DOUBLE);
   return (struct type){scalar, may_be_vector && chance(30) ? PICK(2, 2, 3, 4, 4, 4, 8) : 1};
}

struct type
random_index_type(void)
{
   return scalar_type(PICK(INT, INT, INT, UINT, UINT, LONG, ULONG));
}

int
find_variable(const struct type *type, enum flavour flavour)
{
   const struct program *program = generator.program;
   int found = -1;
   for (unsigned i = 0, total = 0; i < program->variable_count; i++) {
      const struct variable *candidate = &program->variables[i];
      if (candidate->function != generator.function || generator.flavours[i] > flavour ||
          (type ? !same_type(program, *type, candidate->type) : candidate->type.scalar == POINTER))
         continue;
      unsigned weight = generator.is_assigned[i]
                           ? 3 + 6 * generator.is_locked[i] + 6 * (generator.flavours[i] == flavour)
                           : 1;
      total += weight;
      found = below(total) < weight ? (int)i : found;
   }
   return found;
}

int
find_array(unsigned roles)
{
   int found = -1;
   for (unsigned i = 0, seen = 0; generator.function == 0 && i < generator.program->array_count;
        i++) {
      if (roles & 1u << generator.plans[i].role && generator.plans[i].is_ready &&
          below(++seen) == 0)
         found = (int)i;
   }
   return found;
}

static unsigned
extent(bool is_local, unsigned dimension)
{
   const struct range *range = &generator.program->range;
   return range->group_size[dimension] * (is_local ? 1 : range->groups[dimension]);
}

unsigned
item_count(bool is_local)
{
   return extent(is_local, 0) * extent(is_local, 1) * extent(is_local, 2);
}

static struct node *
id_along(struct type type, bool is_local, unsigned dimension)
{
   struct node *id = query(is_local ? LOCAL_ID : GLOBAL_ID, dimension);
   if (!is_local && generator.program->range.offset[dimension])
      id = binary(SUBTRACT, id, query(GLOBAL_OFFSET, dimension));
   return converted(type, id);
}

static struct node *
combined_id(struct type type, bool is_local, bool is_transposed)
{
   unsigned count = generator.program->range.dimensions;
   struct node *sum = NULL;
   for (unsigned i = 0; i < count; i++) {
      unsigned dimension = is_transposed ? i : count - 1 - i;
      struct node *id = id_along(type, is_local, dimension);
      struct node *size =
         chance(50) ? literal(type, extent(is_local, dimension))
                    : converted(type, query(is_local ? LOCAL_SIZE : GLOBAL_SIZE, dimension));
      sum = sum ? binary(ADD, binary(MULTIPLY, sum, size), id) : id;
   }
   return sum;
}

struct node *
linear_id(struct type type, bool is_local)
{
   return combined_id(type, is_local, false);
}

static int64_t
random_number(void)
{
   int64_t power = (int64_t)(1ull << PICK(7, 8, 15, 16, 22, 30, 31, 31, 32, 63));
   switch (below(12)) {
   case 0:
      return (int64_t)scramble(++generator.random);
   case 1:
      return (int64_t)((uint64_t)power - PICK(0, 1, 5, 16, 64));
   case 2:
      return -PICK(1, 1, 2, 3, 4, 8, 16, 17, 64);
   case 3:
   case 4:
      return 1 << below(8);
   case 5:
   case 6:
      return (2 << below(7)) - 1;
   default:
      return 1 + below(9);
   }
}

static struct node *
random_query(struct type type, enum flavour flavour)
{
   const struct range *range = &generator.program->range;
   unsigned dimension = chance(45) ? 0 : below(range->dimensions);
   if (flavour == UNIFORM)
      return query(range->hides_groups
                      ? PICK(GLOBAL_SIZE, GLOBAL_OFFSET)
                      : PICK(GROUP_ID, GROUP_ID, GROUP_ID, GLOBAL_SIZE, LOCAL_SIZE, GROUP_COUNT),
                   dimension);
   bool is_local = !range->hides_groups && chance(60);
   return chance(20) && is_integer(type) ? linear_id(scalar_type(type.scalar), is_local)
                                         : query(is_local ? LOCAL_ID : GLOBAL_ID, dimension);
}

static struct node *
random_leaf(struct type type, enum flavour flavour)
{
   int found = chance(50) ? find_variable(&type, flavour) : -1;
   found = found < 0 && chance(flavour == ANY ? 75 : 40) ? find_variable(NULL, flavour) : found;
   if (found >= 0)
      return converted(type, variable(found));
   if (chance(flavour == UNIFORM ? 65 : 8))
      return literal(type, is_integer(type) ? random_number() : (int)below(41) - 20);
   return converted(type, random_query(type, flavour));
}

static struct node *
random_load(struct type type, enum flavour flavour, unsigned depth)
{
   struct node *pointer = random_place(false, flavour, depth);
   if (!pointer)
      return random_leaf(type, flavour);
   unsigned field;
   struct type loaded = random_access(pointer, &field);
   return converted(type,
                    add_node((struct node){LOAD, loaded, .number = field, .operands = {pointer}}));
}

static struct node *
regular_step(struct type type, enum flavour flavour, unsigned depth)
{
   struct node *value = random_value(type, flavour, depth);
   switch (below(16)) {
   case 0:
   case 1:
      return with_literal(PICK(SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT), value,
                          chance(90) ? 1 + below(5) : below(bits_of(type)));
   case 2:
      return with_literal(MULTIPLY, value,
                          chance(80) ? PICK(2, 2, 3, 4, 5, 8, 16, 17, -1, -2) : random_number());
   case 3:
   case 4:
      return with_literal(PICK(AND, AND, OR, XOR), value, random_number());
   case 5:
      return with_literal(PICK(DIVIDE, REMAINDER, MINIMUM, MAXIMUM), value,
                          PICK(2, 3, 4, 7, 8, 16, 20, 32));
   case 6:
      return converted(type, random_value(scalar_type(below(ULONG + 1)), flavour, depth));
   case 7:
      return choice(random_condition(chance(70) ? UNIFORM : flavour, depth), value,
                    chance(50) ? random_value(type, flavour, depth)
                               : with_literal(ADD, random_leaf(type, flavour), random_number()));
   case 8:
      return binary(PICK(MULTIPLY, MULTIPLY, DIVIDE, REMAINDER, AND, XOR), value,
                    random_leaf(type, UNIFORM));
   case 9:
      return binary(SUBTRACT, random_value(type, UNIFORM, depth), value);
   case 10:
   case 11:
      return with_literal(ADD, value, random_number());
   default:
      return binary(PICK(ADD, ADD, SUBTRACT), value,
                    random_value(type, chance(50) ? UNIFORM : flavour, depth));
   }
}

static struct node *
random_operation(struct type type, enum flavour flavour, unsigned depth)
{
   enum op op =
      is_integer(type)
         ? (chance(50) ? PICK(ADD, ADD, SUBTRACT, MULTIPLY, XOR) : below(LEADING_ZEROS + 1))
         : (chance(60) ? PICK(ADD, SUBTRACT, MULTIPLY, FUSED)
                       : PICK(MINIMUM, MAXIMUM, NEGATE, ABSOLUTE, FLOOR, CEILING, TRUNCATE, ROUND));
   /* Only for doubles are these exact on every device. */
   if (type.scalar == DOUBLE && chance(15))
      op = PICK(DIVIDE, ROOT);
   struct node node = {OPERATION, type, op};
   for (unsigned i = 0; i < (op == FUSED ? 3 : op >= NEGATE ? 1 : 2); i++)
      node.operands[i] = random_value(type, i && chance(30) ? below(flavour + 1) : flavour, depth);
   if ((op == DIVIDE || op == REMAINDER) && is_integer(type) && chance(50))
      node.operands[1] = with_literal(OR, node.operands[1], 1);
   return add_node(node);
}

struct node *
random_value(struct type type, enum flavour flavour, unsigned depth)
{
   if (depth == 0 || chance(12))
      return random_leaf(type, flavour);
   depth--;
   if (flavour != REGULAR && chance(flavour == ANY ? 28 : 12))
      return random_load(type, flavour, depth);
   if (is_integer(type) && type.width == 1 && chance(flavour == ANY ? 15 : 85))
      return regular_step(type, flavour == ANY ? REGULAR : flavour, depth);
   if (chance(10))
      return choice(random_condition(flavour, depth), random_value(type, flavour, depth),
                    random_value(type, flavour, depth));
   if (chance(15))
      return converted(type, random_value(random_type(true), flavour, depth));
   return chance(4) ? converted(type, random_condition(flavour, depth))
                    : random_operation(type, flavour, depth);
}

struct node *
random_small(struct type type, enum flavour flavour, unsigned limit)
{
   struct node *value = with_literal(AND, random_value(type, flavour, below(3)), limit);
   /* Uniform in fact, although no compiler can know. */
   if (flavour == UNIFORM && generator.function == 0 && chance(25))
      value =
         binary(ADD, value,
                binary(AND, converted(type, variable(generator.zero)), random_leaf(type, REGULAR)));
   return value;
}

struct node *
random_condition(enum flavour flavour, unsigned depth)
{
   enum op comparison = LESS + below(6);
   struct type type = random_index_type();
   if (depth && chance(15)) {
      struct node *first = random_condition(flavour, depth - 1),
                  *second = random_condition(below(flavour + 1), depth - 1);
      return chance(50) ? choice(first, second, literal(first->type, 0))
                        : choice(first, literal(first->type, 1), second);
   }
   if (chance(45))
      return with_literal(comparison, random_small(type, flavour, PICK(1, 3, 3, 7)), 1 + below(2));
   if (flavour != UNIFORM && chance(60)) {
      struct node *id = converted(type, random_query(type, flavour));
      return chance(70) ? with_literal(comparison, id, PICK(0, 1, 2, 3, 4, 8, 13, 16, 32, 50))
                        : binary(comparison, id, random_leaf(type, UNIFORM));
   }
   type = random_type(false);
   return binary(comparison, random_value(type, flavour, depth),
                 random_value(type, flavour, depth));
}

/* One of the elements that belong to the work-item. */
static struct node *
own_index(const struct array_plan *plan, unsigned part)
{
   struct type type = random_index_type();
   bool is_local = plan->role == TILE;
   unsigned count = item_count(is_local);
   struct node *id = combined_id(type, is_local, plan->order == TRANSPOSED);
   if (plan->order == BACKWARDS)
      id = binary(SUBTRACT, literal(type, count - 1), id);
   if (plan->order == SWIZZLED) {
      id = with_literal(XOR, id, plan->swizzle);
      count = (count + 31) & -32;
   }
   if (plan->share == 1)
      return id;
   struct node *which =
      chance(80) ? literal(type, part)
                 : with_literal(MINIMUM, random_small(type, below(ANY + 1), 7), plan->share - 1);
   if (plan->is_interleaved)
      return binary(ADD, with_literal(MULTIPLY, id, plan->share), which);
   return binary(ADD, with_literal(MULTIPLY, which, count), id);
}

static struct node *
random_index(enum flavour flavour, unsigned depth)
{
   struct type type = random_index_type();
   if (flavour == UNIFORM || chance(15))
      return random_value(type, UNIFORM, depth);
   if (chance(40)) {
      struct node *id = with_literal(MULTIPLY, converted(type, random_query(type, REGULAR)),
                                     PICK(1, 1, 1, 2, 3, 4));
      return binary(
         ADD, id, chance(50) ? literal(type, (int)below(6) - 1) : random_small(type, UNIFORM, 63));
   }
   return random_value(type, chance(70) ? REGULAR : flavour, depth + 1);
}

struct node *
random_element(unsigned array, bool writes, enum flavour flavour, unsigned depth)
{
   const struct array_plan *plan = &generator.plans[array];
   bool is_owned = plan->role == OUTPUT || plan->role == TILE;
   if (is_owned && flavour != UNIFORM && chance(writes || plan->role == OUTPUT ? 92 : 25))
      return address(array, own_index(plan, below(plan->share)));
   return address(array, random_index(flavour, depth));
}

struct node *
random_pointer(struct type type, unsigned depth)
{
   int found = find_variable(&type, ANY);
   if (found < 0 && generator.function > 0)
      return NULL;
   if (depth && chance(30))
      return choice(random_condition(below(ANY + 1), 1), random_pointer(type, depth - 1),
                    random_pointer(type, depth - 1));
   if (found >= 0 && (generator.function > 0 || chance(generator.is_assigned[found] ? 60 : 15))) {
      struct node *step = chance(50)
                             ? literal(random_index_type(), PICK(0, 1, 1, 2, 3, -1, 16))
                             : random_small(random_index_type(), below(ANY + 1), PICK(3, 7, 31));
      return add_node((struct node){ADVANCE, type, .operands = {variable(found), step}});
   }
   unsigned array = below(generator.program->array_count);
   if (!same_type(generator.program, type, (struct type){POINTER, 1, array}) ||
       generator.plans[array].role != generator.plans[type.array].role)
      array = type.array;
   return random_element(array, chance(70), ANY, 1);
}

struct node *
random_place(bool writes, enum flavour flavour, unsigned depth)
{
   unsigned roles = flavour == UNIFORM ? 1 << INPUT | chance(30) << TILE
                                       : !writes << INPUT | (writes || chance(40)) << OUTPUT |
                                            1 << TILE | 1 << SCRATCH;
   if (flavour == ANY && (generator.function > 0 || chance(25))) {
      unsigned array = below(generator.program->array_count);
      for (unsigned i = 0; i < generator.program->array_count;
           i++, array = (array + 1) % generator.program->array_count) {
         struct type type = {POINTER, 1, array};
         int found = roles & 1u << generator.plans[array].role ? find_variable(&type, ANY) : -1;
         if (found >= 0)
            return chance(50) ? variable(found) : random_pointer(type, 1);
      }
   }
   int array = find_array(roles);
   return array < 0 ? NULL : random_element(array, writes, flavour, depth);
}

struct type
random_access(const struct node *pointer, unsigned *field)
{
   const struct array *array = &generator.program->arrays[pointer->type.array];
   *field = below(field_count(generator.program, array));
   struct type type = field_type(generator.program, array, *field);
   if (!array->holds_records && type.width == 1 && chance(generator.exotic_types / 5))
      type.width = PICK(2, 3, 4, 4, 8);
   return type;
}
