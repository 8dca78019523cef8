/* A random range, arrays, arguments and functions. */
#include <string.h>

#include "generator.h"

#define MAX_ITEMS 768
/* Bytes of one array. Three of them fit in the least local memory that a device has. */
#define MAX_TILE_SIZE 8192

static void
choose_range(struct range *range)
{
   *range =
      (struct range){PICK(1, 1, 1, 2, 2, 3), {1, 1, 1}, {1, 1, 1}, .hides_groups = chance(25)};
   range->leaves_group_size_open = range->hides_groups && chance(50);
   bool is_odd = chance(40), has_offset = chance(20);
   do {
      for (unsigned i = 0; i < range->dimensions; i++) {
         unsigned limit = range->dimensions == 1 ? 8 : i == 0 ? 6 : 4;
         range->group_size[i] = is_odd && chance(70)
                                   ? 1 + below(1 << below(limit + 1))
                                   : 1 << (limit - below(chance(70) ? 4 : limit + 1));
         range->groups[i] = 1 + below(3);
         range->offset[i] = has_offset ? PICK(0, 1, 3, 16, 100, INT32_MAX - 20, UINT32_MAX - 5) : 0;
      }
   } while (item_count(true) > MAX_GROUP_SIZE || item_count(false) > MAX_ITEMS);
}

static unsigned
power_of_two_for(unsigned count)
{
   unsigned power = 16;
   while (power < count)
      power *= 2;
   return power;
}

static void
add_array(enum role role)
{
   struct program *program = generator.program;
   unsigned index = program->array_count++;
   struct array *array = &program->arrays[index];
   struct array_plan *plan = &generator.plans[index];
   *plan = (struct array_plan){role,
                               PICK(ADD, ADD, SUBTRACT, AND, OR, XOR, MINIMUM, MAXIMUM),
                               role == OUTPUT && chance(10) ? 24 : PICK(1, 1, 2, 3, 4),
                               chance(60),
                               chance(50) ? FORWARDS : below(ORDER_COUNT),
                               1 + below(31)};
   *array = (struct array){GLOBAL, chance(generator.exotic_types / 3), random_type(true),
                           .initial_mask = PICK(-1, -1, 0xff, 7)};
   /* A pointer can only choose between arrays that are alike. */
   if (index && generator.plans[index - 1].role == role && chance(50))
      *array = program->arrays[index - 1];
   if (role == COUNTERS || role == TICKETS) {
      *array = (struct array){program->range.hides_groups || chance(50) ? GLOBAL : LOCAL, false,
                              scalar_type(PICK(INT, UINT)), 16, .initial_mask = 0xfff};
      array->space = role == TICKETS ? GLOBAL : array->space;
   } else if (role == INPUT) {
      array->space = chance(15) ? CONSTANT : GLOBAL;
      array->length = array->space == CONSTANT ? 128 : PICK(64, 1024, 2048);
   } else if (role == SCRATCH) {
      array->space = PRIVATE;
      array->length = PICK(2, 4, 8, 8, 32);
   } else {
      array->space = role == TILE ? LOCAL : GLOBAL;
      array->is_argument = role == TILE && chance(30);
      array->length = power_of_two_for(((item_count(role == TILE) + 31) & -32) * plan->share);
   }
   if (role == TILE && array->length * element_size(program, array) > MAX_TILE_SIZE) {
      array->holds_records = false;
      array->element = random_type(false);
   }
   array->is_restricted = array->space == GLOBAL && chance(15);
   plan->is_ready = array->space <= CONSTANT;
}

static void
choose_arrays(struct program *program)
{
   program->field_count = 2 + below(MAX_FIELDS - 1);
   for (unsigned i = 0; i < program->field_count; i++)
      program->fields[i] = i && chance(40) ? program->fields[i - 1] : random_type(true);
   /* The first takes each work-item's digest, and nothing else. */
   program->arrays[program->array_count++] = (struct array){
      GLOBAL, false, scalar_type(PICK(UINT, UINT, ULONG)), power_of_two_for(item_count(false))};
   generator.plans[0].role = TICKETS;
   const unsigned counts[] = {
      [INPUT] = 1 + below(3),
      [OUTPUT] = 1 + below(2),
      [COUNTERS] = below(3),
      [TICKETS] = chance(25),
      [TILE] = program->range.hides_groups ? 0 : PICK(0, 1, 1, 2),
      [SCRATCH] = PICK(0, 0, 1, 2),
   };
   for (unsigned role = 0; role < COUNT(counts); role++) {
      for (unsigned i = 0; i < counts[role]; i++)
         add_array(role);
   }
}

static unsigned
add_parameter(struct type type, enum flavour flavour)
{
   unsigned index = add_variable(type, flavour);
   generator.program->variables[index].is_parameter = generator.is_assigned[index] = true;
   return index;
}

static void
choose_parameters(struct program *program)
{
   generator.zero = add_parameter(scalar_type(UINT), UNIFORM);
   for (unsigned i = 1 + below(4); i > 0; i--) {
      struct type type = chance(70) ? random_index_type() : random_type(false);
      int64_t number = PICK(1, 1, 2, 3, 4, 5, 8, 15, 16, 32, 100, -1, item_count(false) - 3);
      program->variables[add_parameter(type, UNIFORM)].argument = literal(type, number)->number;
   }
   program->function_count = PICK(1, 1, 1, 2, 2, 3, MAX_FUNCTIONS);
   program->functions[0].result = scalar_type(VOID);
   for (generator.function = 1; generator.function < program->function_count;
        generator.function++) {
      program->functions[generator.function] = (struct function){random_type(true), chance(70)};
      for (unsigned i = 1 + below(MAX_PARAMETERS); i > 0; i--) {
         if (chance(30))
            add_parameter((struct type){POINTER, 1, 1 + below(program->array_count - 1)}, ANY);
         else if (chance(50))
            add_parameter(random_index_type(), PICK(UNIFORM, REGULAR));
         else
            add_parameter(random_type(true), ANY);
      }
   }
}

void
generate(struct program *program, uint64_t seed, bool has_doubles, bool has_loose_barriers)
{
   memset(program, 0, offsetof(struct program, nodes));
   program->seed = seed;
   program->has_loose_barriers = has_loose_barriers;
   generator = (struct generator){program, scramble(seed), has_doubles};
   generator.exotic_types = PICK(0, 20, 50, 80);
   choose_range(&program->range);
   choose_arrays(program);
   choose_parameters(program);
   for (generator.function = 0; generator.function < program->function_count; generator.function++)
      program->functions[generator.function].body =
         random_body(generator.function ? 1 + below(8) : PICK(2, 4, 8, 12, 16, 24, 32));
}
