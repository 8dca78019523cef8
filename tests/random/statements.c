/* Random statements. Barriers go only where the whole group should come. */
#include "generator.h"

#define MAX_NESTING 4
#define WALKED_LENGTH 16384

struct place {
   unsigned nesting, loops;
   bool is_divergent;
   bool loop_is_uniform; /* The innermost one may hold barriers, so all must leave it together. */
};

static unsigned budget;     /* Of statements. */
static bool some_have_left; /* By a return. */

static struct node *random_block(struct place place, unsigned count);

static struct node *
statement(enum kind kind, struct node *first, struct node *second, struct node *third)
{
   return add_node((struct node){kind, {VOID}, .operands = {first, second, third}});
}

static struct node *
nothing(void)
{
   return statement(NOTHING, NULL, NULL, NULL);
}

static struct node *
then(struct node *first, struct node *second)
{
   return statement(SEQUENCE, first, second, NULL);
}

static struct node *
assignment(unsigned target, struct node *value)
{
   generator.is_assigned[target] = true;
   return add_node((struct node){ASSIGNMENT, {VOID}, .number = target, .operands = {value}});
}

static struct node *
store(struct node *pointer, unsigned field, struct node *value)
{
   return add_node((struct node){STORE, {VOID}, .number = field, .operands = {pointer, value}});
}

static struct node *
barrier(void)
{
   return add_node((struct node){BARRIER, {VOID}, chance(40)});
}

unsigned
add_variable(struct type type, enum flavour flavour)
{
   unsigned index = generator.program->variable_count++;
   generator.program->variables[index] = (struct variable){type, generator.function};
   generator.flavours[index] = flavour;
   return index;
}

static bool
has_room(void)
{
   return generator.program->variable_count < MAX_VARIABLES / 2 &&
          generator.program->node_count < MAX_NODES / 2;
}

/* A variable that the value of the flavour may be given to. */
static unsigned
target_for(const struct type *type, enum flavour flavour)
{
   int found = chance(80) ? find_variable(type, flavour) : -1;
   for (unsigned tries = 0; found >= 0; tries++) {
      bool is_fixed = generator.is_locked[found] ||
                      (generator.function == 0 && generator.program->variables[found].is_parameter);
      if (!is_fixed && generator.flavours[found] == flavour)
         return found;
      found = tries < 4 ? find_variable(type, flavour) : -1;
   }
   return add_variable(type                           ? *type
                       : flavour == ANY || chance(20) ? random_type(flavour == ANY)
                                                      : random_index_type(),
                       flavour);
}

static struct node *
random_assignment(struct place place)
{
   unsigned target = target_for(
      NULL, PICK(ANY, ANY, ANY, REGULAR, REGULAR, place.is_divergent ? REGULAR : UNIFORM));
   struct type type = generator.program->variables[target].type;
   enum flavour flavour = generator.flavours[target];
   if (type.width > 1 && generator.is_assigned[target] && chance(30)) {
      struct node *part = assignment(target, random_value(scalar_type(type.scalar), flavour, 2));
      part->detail = 1 + below(type.width);
      return part;
   }
   if (!generator.is_assigned[target] || chance(35))
      return assignment(
         target, random_value(type, chance(15) ? below(flavour + 1) : flavour, 1 + below(3)));
   struct node *step =
      random_value(type, flavour == REGULAR && chance(75) ? UNIFORM : flavour, below(3));
   return assignment(target, binary(is_integer(type) && flavour == ANY ? PICK(ADD, XOR) : ADD,
                                    variable(target), step));
}

/* Exchanges two variables, which makes phis that feed each other. */
static struct node *
random_swap(void)
{
   enum flavour flavour = PICK(ANY, REGULAR);
   unsigned first = target_for(NULL, flavour);
   struct type type = generator.program->variables[first].type;
   unsigned second = target_for(&type, flavour), spare = add_variable(type, flavour);
   return then(assignment(spare, variable(first)),
               then(assignment(first, variable(second)), assignment(second, variable(spare))));
}

static struct node *
move_pointer(void)
{
   struct node *model = random_place(chance(30), ANY, 0);
   if (!model)
      return nothing();
   int target = find_variable(&model->type, ANY);
   struct node *value = random_pointer(model->type, 2);
   if (generator.function == 0 && (target < 0 || chance(20)))
      target = (int)add_variable(model->type, ANY);
   return assignment(target, value);
}

static struct node *
store_through(struct node *pointer)
{
   unsigned field;
   struct type type = random_access(pointer, &field);
   return store(pointer, field, random_value(type, chance(85) ? ANY : below(ANY), 1 + below(2)));
}

/* Accesses at neighbouring places, or to all fields, which a compiler may join. */
static struct node *
random_run(bool writes)
{
   struct node *start = random_place(writes, ANY, 1);
   if (!start)
      return nothing();
   const struct array *array = &generator.program->arrays[start->type.array];
   const struct array_plan *plan = &generator.plans[start->type.array];
   int found = generator.function ? find_variable(&start->type, ANY) : -1;
   unsigned pointer = found >= 0 ? (unsigned)found : add_variable(start->type, ANY),
            sum = target_for(NULL, ANY);
   struct type type = generator.program->variables[sum].type;
   struct node *run = assignment(pointer, start);
   for (unsigned i = 0, count = 2 + below(4), first = below(count); i < count; i++) {
      unsigned which = chance(85) ? (first + i) % count : below(count),
               field = which % field_count(generator.program, array);
      unsigned reach =
         writes && plan->role != SCRATCH ? (plan->is_interleaved ? plan->share : 1) : count;
      struct node *step = literal(scalar_type(INT), array->holds_records ? 0 : which % reach);
      struct node *at =
         add_node((struct node){ADVANCE, start->type, .operands = {variable(pointer), step}});
      struct node load = {LOAD, field_type(generator.program, array, field), .number = field,
                          .operands = {at}};
      if (writes && chance(85))
         run = then(run, store(at, field, random_value(load.type, ANY, below(2))));
      else
         run = then(
            run, assignment(sum, binary(SUBTRACT, converted(type, add_node(load)), variable(sum))));
   }
   return run;
}

static struct node *
random_store(void)
{
   struct node *pointer = random_place(true, ANY, 1);
   if (!pointer)
      return nothing();
   const struct array *arrays = generator.program->arrays;
   struct node *source = random_place(false, ANY, 1);
   if (source && arrays[source->type.array].holds_records &&
       arrays[pointer->type.array].holds_records)
      return statement(COPY, pointer, source, NULL);
   return store_through(pointer);
}

/* One work-item writes for its group. */
static struct node *
leader_store(void)
{
   int array = find_array(1 << TILE | 1 << OUTPUT);
   if (array < 0 || generator.program->range.hides_groups)
      return nothing();
   struct type type = random_index_type();
   struct node *index =
      generator.plans[array].role == TILE
         ? random_value(type, UNIFORM, 1)
         : binary(SUBTRACT, literal(type, generator.program->arrays[array].length - 1),
                  converted(type, query(GROUP_ID, 0)));
   struct node *is_leader =
      with_literal(EQUAL, linear_id(type, true), chance(50) ? 0 : below(item_count(true)));
   return statement(BRANCH, is_leader, store_through(address(array, index)), nothing());
}

static struct node *
random_atomic(void)
{
   int array = find_array(1 << COUNTERS | 1 << TICKETS);
   if (array < 0)
      return nothing();
   struct node *index = random_small(random_index_type(), below(ANY + 1), 7);
   if (generator.plans[array].role == TICKETS)
      return statement(TICKET, address(array, with_literal(MULTIPLY, index, 2)), NULL, NULL);
   struct node *operand = random_value(generator.program->arrays[array].element, below(ANY + 1), 1);
   return add_node((struct node){ATOMIC,
                                 {VOID},
                                 generator.plans[array].op,
                                 .number = generator.plans[array].op == ADD && chance(40),
                                 .operands = {address(array, index), operand}});
}

static struct node *
load_into_variable(unsigned array, enum flavour flavour)
{
   struct node *pointer = random_element(array, false, flavour, 1);
   unsigned field, target = target_for(NULL, ANY);
   struct type loaded = random_access(pointer, &field),
               type = generator.program->variables[target].type;
   struct node *value = converted(
      type, add_node((struct node){LOAD, loaded, .number = field, .operands = {pointer}}));
   return assignment(target, binary(ADD, variable(target), value));
}

/* The group passes values round through local memory. */
static struct node *
random_exchange(void)
{
   int array = find_array(1 << TILE | 1 << COUNTERS);
   if (array < 0 || generator.program->arrays[array].space != LOCAL)
      return barrier();
   struct node *write = generator.plans[array].role == COUNTERS ? random_atomic()
                        : chance(80) ? store_through(random_element(array, true, ANY, 1))
                                     : leader_store();
   if (chance(30))
      write = statement(BRANCH, random_condition(PICK(REGULAR, ANY), 1), write, nothing());
   struct node *exchange = then(then(chance(50) ? barrier() : nothing(), write), barrier());
   exchange = then(exchange, load_into_variable(array, chance(20) ? UNIFORM : ANY));
   return chance(70) ? then(exchange, barrier()) : exchange;
}

static struct node *
random_call(void)
{
   struct program *program = generator.program;
   if (generator.function + 1 == program->function_count)
      return nothing();
   struct node call = {CALL,
                       {VOID},
                       generator.function + 1 +
                          below(program->function_count - generator.function - 1)};
   for (unsigned i = 0, next = 0; i < program->variable_count; i++) {
      struct type type = program->variables[i].type;
      if (program->variables[i].function != call.detail || !program->variables[i].is_parameter)
         continue;
      call.operands[next] = type.scalar == POINTER ? random_pointer(type, 1)
                                                   : random_value(type, generator.flavours[i], 1);
      if (!call.operands[next++])
         return nothing();
   }
   call.number = target_for(&program->functions[call.detail].result, ANY);
   generator.is_assigned[call.number] = true;
   return add_node(call);
}

static struct node *
return_statement(void)
{
   struct type type = generator.program->functions[generator.function].result;
   return statement(RETURN, generator.function ? random_value(type, ANY, 2) : NULL, NULL, NULL);
}

/* A jump, if one fits here, behind a condition. */
static struct node *
random_exit(struct place place)
{
   bool returns = !place.loops || chance(12);
   if (returns ? chance(50) : place.loop_is_uniform && place.is_divergent)
      return nothing();
   bool is_uniform = (!returns && place.loop_is_uniform) || chance(25);
   struct node *condition = random_condition(is_uniform ? UNIFORM : PICK(REGULAR, ANY), 1);
   some_have_left |=
      returns && (!is_uniform || place.is_divergent) && !generator.program->has_loose_barriers;
   struct place inner = {MAX_NESTING, 0, place.is_divergent || !is_uniform};
   struct node *jump =
      returns ? return_statement() : statement(chance(60) ? BREAK : CONTINUE, NULL, NULL, NULL);
   struct node *before = !returns ? random_block(inner, below(3)) : random_store();
   return statement(BRANCH, condition, then(before, jump), nothing());
}

static struct node *
random_branch(struct place place)
{
   enum flavour flavour = below(ANY + 1);
   struct node *condition = random_condition(flavour, 1);
   place.nesting++;
   place.is_divergent |= flavour != UNIFORM;
   struct node *first = random_block(place, 1 + below(3));
   return statement(BRANCH, condition, first, random_block(place, chance(45) ? 1 + below(3) : 0));
}

struct counting {
   struct node *start, *condition, *next;
};

static struct counting
random_counting(unsigned counter, enum flavour flavour)
{
   struct type type = generator.program->variables[counter].type;
   if (chance(15))
      return (struct counting){chance(50) ? literal(type, 2 << below(5))
                                          : random_small(type, flavour, 31),
                               with_literal(GREATER, variable(counter), 0),
                               with_literal(SHIFT_RIGHT, variable(counter), 1)};
   if (flavour != UNIFORM && chance(35)) {
      bool is_local = !generator.program->range.hides_groups && chance(50);
      unsigned stride = item_count(is_local);
      return (struct counting){linear_id(type, is_local),
                               with_literal(LESS, variable(counter), 1 + below(4 * stride)),
                               with_literal(ADD, variable(counter), stride)};
   }
   struct node *start = chance(60) ? literal(type, 0) : random_small(type, below(flavour + 1), 3);
   struct node *end = chance(20)
                         ? literal(type, 2 + below(4))
                         : with_literal(ADD, random_small(type, flavour, PICK(3, 3, 7)), below(3));
   struct node *step = chance(70) ? literal(type, 1)
                                  : with_literal(ADD, random_small(type, below(flavour + 1), 1), 1);
   return (struct counting){start, binary(LESS, variable(counter), end),
                            binary(ADD, variable(counter), step)};
}

static struct node *
random_loop(struct place place)
{
   enum flavour flavour = PICK(UNIFORM, UNIFORM, REGULAR, ANY);
   unsigned counter = add_variable(random_index_type(), ANY);
   struct counting counting = random_counting(counter, flavour);
   struct node *start = assignment(counter, counting.start);
   place.nesting++;
   place.loops++;
   place.loop_is_uniform = flavour == UNIFORM && !place.is_divergent && chance(65);
   place.is_divergent = !place.loop_is_uniform;

   generator.flavours[counter] = flavour == UNIFORM ? UNIFORM : REGULAR;
   generator.is_locked[counter] = true;
   struct node *body = random_block(place, 2 + below(4));
   generator.flavours[counter] = REGULAR;
   generator.is_locked[counter] = false;
   struct node *loop =
      statement(LOOP, counting.condition, body, assignment(counter, counting.next));
   loop->detail = chance(20);
   return then(start, loop);
}

/* Each work-item goes through a run of memory that is all its own. */
static struct node *
random_walk(void)
{
   int source = find_array(1 << INPUT), target = chance(40) ? find_array(1 << OUTPUT) : -1;
   if (source < 0)
      return nothing();
   struct type type = random_index_type();
   unsigned counter = add_variable(type, REGULAR), sum = target_for(NULL, ANY), field;
   unsigned length = target < 0 ? PICK(17, 24, 40, 64) : generator.plans[target].share;
   struct array *array = &generator.program->arrays[source];
   array->length = array->space == GLOBAL ? WALKED_LENGTH : array->length;
   struct node *pitch = chance(50)
                           ? literal(type, length)
                           : with_literal(ADD, converted(type, variable(generator.zero)), length);
   struct node *place = address(
      source, binary(ADD, binary(MULTIPLY, linear_id(type, false), pitch), variable(counter)));
   struct type loaded = random_access(place, &field),
               summed = generator.program->variables[sum].type;
   struct node *value = converted(
      summed, add_node((struct node){LOAD, loaded, .number = field, .operands = {place}}));
   struct node *body =
      assignment(sum, binary(PICK(ADD, ADD, SUBTRACT, MAXIMUM), variable(sum), value));
   if (target >= 0) {
      place = address(target, binary(ADD, with_literal(MULTIPLY, linear_id(type, false), length),
                                     variable(counter)));
      struct type stored = random_access(place, &field);
      body = then(body, store(place, field, converted(stored, variable(sum))));
   }
   struct node *end =
      binary(SUBTRACT, with_literal(ADD, converted(type, variable(generator.zero)), length),
             random_small(type, chance(80) ? UNIFORM : ANY, length > 4 ? 3 : 0));
   struct node *next =
      assignment(counter, with_literal(ADD, variable(counter), PICK(1, 1, 1, 2, 3)));
   return then(
      assignment(counter, literal(type, below(2))),
      statement(LOOP, binary(PICK(LESS, LESS, LESS_OR_EQUAL), variable(counter), end), body, next));
}

static struct node *
random_statement(struct place place)
{
   unsigned pick = below(100);
   if (pick < 26 && place.nesting < MAX_NESTING)
      return pick < 13 || place.loops == 3 ? random_branch(place) : random_loop(place);
   if (pick >= 26 && pick < 44 && !place.is_divergent && !some_have_left &&
       !generator.program->range.hides_groups)
      return chance(75) && generator.function == 0   ? random_exchange()
             : chance(generator.function ? 20 : 100) ? barrier()
                                                     : nothing();
   if (place.nesting < MAX_NESTING && chance(place.loops ? 18 : 4))
      return random_exit(place);
   switch (below(place.loops ? 20 : 22)) {
   case 0:
   case 1:
   case 2:
      return random_store();
   case 3:
      return random_atomic();
   case 4:
   case 5:
      return random_call();
   case 6:
      return move_pointer();
   case 7:
   case 8:
      return random_run(chance(50));
   case 9:
      return chance(60) ? random_swap() : leader_store();
   case 20:
   case 21:
      return random_walk();
   default:
      return random_assignment(place);
   }
}

static struct node *
random_block(struct place place, unsigned count)
{
   if (!count || !budget || !has_room())
      return nothing();
   budget--;
   struct node *first = random_statement(place);
   return then(first, random_block(place, count - 1));
}

/* Gives each element of a local or private array a value. */
static struct node *
fill(unsigned index)
{
   const struct array *array = &generator.program->arrays[index];
   bool is_local = array->space == LOCAL;
   unsigned counter = add_variable(scalar_type(INT), REGULAR);
   struct node *start = assignment(counter, is_local ? linear_id(scalar_type(INT), true)
                                                     : literal(scalar_type(INT), 0));
   struct node *body = nothing();
   for (unsigned field = 0; field < field_count(generator.program, array); field++) {
      struct type type = field_type(generator.program, array, field);
      body = then(
         body, store(address(index, variable(counter)), field,
                     binary(ADD, converted(type, variable(counter)), random_value(type, ANY, 1))));
   }
   struct node *next =
      assignment(counter, with_literal(ADD, variable(counter), is_local ? item_count(true) : 1));
   struct node *loop = then(
      start, statement(LOOP, with_literal(LESS, variable(counter), array->length), body, next));
   generator.plans[index].is_ready = true;
   return is_local ? then(loop, barrier()) : loop;
}

static struct node *
bits_as(struct type type, struct node *value)
{
   if (!is_integer(value->type))
      value = add_node((struct node){
         BITS_OF, scalar_type(value->type.scalar == FLOAT ? UINT : ULONG), .operands = {value}});
   if (bits_of(value->type) > bits_of(type))
      value = with_literal(MULTIPLY_HIGH, value, 0x5851f42d4c957f2d);
   return converted(type, value);
}

/* Folds most variables into one, so that they matter, and hands that on. */
static struct node *
digest(void)
{
   struct program *program = generator.program;
   unsigned sum =
      add_variable(generator.function ? scalar_type(UINT) : program->arrays[0].element, ANY);
   struct type type = program->variables[sum].type;
   struct node *all = assignment(sum, literal(type, 0));
   for (unsigned i = 0; i < sum; i++) {
      const struct variable *part = &program->variables[i];
      if (part->function != generator.function || part->is_parameter ||
          part->type.scalar == POINTER || chance(15))
         continue;
      for (unsigned c = 0; c < part->type.width; c++) {
         struct node *value = part->type.width == 1
                                 ? variable(i)
                                 : add_node((struct node){COMPONENT, scalar_type(part->type.scalar),
                                                          .number = c, .operands = {variable(i)}});
         all = then(all, assignment(sum, binary(ADD, with_literal(MULTIPLY, variable(sum), 33),
                                                bits_as(type, value))));
      }
   }
   if (generator.function)
      return then(all,
                  statement(RETURN,
                            converted(program->functions[generator.function].result, variable(sum)),
                            NULL, NULL));
   return then(all, store(address(0, linear_id(random_index_type(), false)), 0, variable(sum)));
}

struct node *
random_body(unsigned statements)
{
   struct node *body = nothing();
   for (unsigned i = 0; generator.function == 0 && i < generator.program->array_count; i++) {
      if (generator.program->arrays[i].space >= LOCAL)
         body = then(body, fill(i));
   }
   some_have_left = false;
   budget = statements;
   for (unsigned i = 0; i < 2; i++)
      body = then(body, random_assignment((struct place){0}));
   body = then(body, random_block((struct place){0}, statements));
   return then(body, digest());
}
