/* The reference. A group runs statement by statement, each for one work-item at a time; without
 * data races, that order is as good as any. On meeting something undefined it mends the program,
 * which only ever tames or removes a node, and starts again. */
#include <setjmp.h>

#include "memory.h"

#define MAX_ITERATIONS 300
/* Statements for all work-items together. */
#define MAX_STEPS 400000

enum state {
   RUNNING,
   BROKEN,
   CONTINUING,
   RETURNED
};

struct item {
   unsigned index;
   size_t local_id[3];
   enum state state;
   struct value result;
   struct value variables[MAX_VARIABLES];
   bool is_set[MAX_VARIABLES];
};

struct team {
   unsigned count;
   struct item *items[MAX_GROUP_SIZE];
};

static struct {
   struct program *program;
   size_t group_id[3];
   struct item items[MAX_GROUP_SIZE];
   unsigned function, steps;
   unsigned awaited; /* The work-items that a barrier waits for. */
   jmp_buf again;
} run;

static _Noreturn void
remove_node(struct node *node)
{
   erase(node);
   longjmp(run.again, 1);
}

static _Noreturn void
tame(struct node *node)
{
   if (node->is_tamed)
      remove_node(node);
   node->is_tamed = true;
   longjmp(run.again, 1);
}

static uint64_t
answer(const struct item *item, enum query query, unsigned dimension)
{
   const struct range *range = &run.program->range;
   size_t size = range->group_size[dimension], id = item->local_id[dimension];
   const size_t answers[] = {
      [GLOBAL_ID] = range->offset[dimension] + run.group_id[dimension] * size + id,
      [LOCAL_ID] = id,
      [GROUP_ID] = run.group_id[dimension],
      [GLOBAL_SIZE] = range->groups[dimension] * size,
      [LOCAL_SIZE] = size,
      [GROUP_COUNT] = range->groups[dimension],
      [GLOBAL_OFFSET] = range->offset[dimension],
   };
   return answers[query];
}

static struct value
splat(uint64_t bits)
{
   struct value value;
   for (unsigned i = 0; i < MAX_WIDTH; i++)
      value.parts[i] = bits;
   return value;
}

static struct value evaluate(struct item *item, struct node *node);

static struct value
evaluate_arithmetic(struct item *item, struct node *node)
{
   struct value operands[3] = {0}, result = {0};
   for (unsigned i = 0; i < 3 && node->operands[i]; i++)
      operands[i] = evaluate(item, node->operands[i]);
   for (unsigned i = 0; i < node->type.width; i++) {
      const uint64_t parts[] = {operands[0].parts[i], operands[1].parts[i], operands[2].parts[i]};
      if (node->kind == OPERATION ? operate(node, parts, &result.parts[i])
                                  : convert(node, parts[0], &result.parts[i]))
         continue;
      if (!is_integer(node->type))
         remove_node(node);
      tame(node);
   }
   return result;
}

static struct value
evaluate_address(struct item *item, struct node *node)
{
   uint64_t index = evaluate(item, node->operands[0]).parts[0],
            length = run.program->arrays[node->number].length;
   if (index >= length && !node->is_tamed)
      tame(node);
   if (index >= length && node->detail == BY_CLAMP)
      index = is_signed(node->operands[0]->type) && (int64_t)index < 0 ? 0 : length - 1;
   struct value pointer = {{index % length, node->number}};
   memory_reaches(pointer);
   return pointer;
}

static void
need_variable(struct item *item, unsigned index)
{
   if (item->is_set[index])
      return;
   run.program->variables[index].is_initialised = true;
   longjmp(run.again, 1);
}

static struct value
evaluate(struct item *item, struct node *node)
{
   struct value value = {0};
   switch (node->kind) {
   case LITERAL:
      return splat(node->number);
   case VARIABLE:
      need_variable(item, node->number);
      return item->variables[node->number];
   case QUERY:
      return splat(answer(item, node->detail, node->number));
   case BITS_OF:
      return splat(wrap(node->type, evaluate(item, node->operands[0]).parts[0]));
   case CHOICE:
      return evaluate(item, node->operands[evaluate(item, node->operands[0]).parts[0] ? 1 : 2]);
   case COMPONENT:
      return splat(evaluate(item, node->operands[0]).parts[node->number]);
   case COMPOSITION:
      for (unsigned i = 0; i < node->type.width; i++)
         value.parts[i] = evaluate(item, node->operands[i]).parts[0];
      return value;
   case ADDRESS:
      return evaluate_address(item, node);
   case ADVANCE:
      value = evaluate(item, node->operands[0]);
      value.parts[0] += evaluate(item, node->operands[1]).parts[0];
      if (!memory_reaches(value))
         remove_node(node->operands[1]);
      return value;
   case LOAD:
      if (!memory_access(item->index, READ_ACCESS, evaluate(item, node->operands[0]), node->number,
                         node->type, &value))
         remove_node(node);
      return value;
   default:
      return evaluate_arithmetic(item, node);
   }
}

static void
assign(struct item *item, unsigned variable, struct value value)
{
   item->variables[variable] = value;
   item->is_set[variable] = true;
}

static bool
copy_element(struct item *item, struct value to, struct value from)
{
   const struct array *array = &run.program->arrays[to.parts[1]];
   for (unsigned i = 0; i < field_count(run.program, array); i++) {
      struct type type = field_type(run.program, array, i);
      struct value value = {0};
      if (!memory_access(item->index, READ_ACCESS, from, i, type, &value) ||
          !memory_access(item->index, WRITE_ACCESS, to, i, type, &value))
         return false;
   }
   return true;
}

static bool
update(struct item *item, enum access access, enum op op, struct value pointer, uint64_t operand,
       uint64_t *old)
{
   struct node word = {LITERAL, run.program->arrays[pointer.parts[1]].element};
   const struct node operation = {OPERATION, word.type, op, true, .operands = {&word}};
   struct value value = {0};
   if (!memory_access(item->index, access, pointer, 0, word.type, &value))
      return false;
   *old = value.parts[0];
   operate(&operation, (uint64_t[]){*old, operand, 0}, value.parts);
   memory_update(pointer, word.type, value);
   return true;
}

/* A statement that concerns one work-item alone. Returns whether it is valid. */
static bool
execute_alone(struct item *item, struct node *node)
{
   struct value values[2] = {0};
   uint64_t old;
   for (unsigned i = 0; i < 2 && node->operands[i]; i++)
      values[i] = evaluate(item, node->operands[i]);
   switch (node->kind) {
   case ASSIGNMENT:
      if (node->detail) {
         need_variable(item, node->number);
         item->variables[node->number].parts[node->detail - 1] = values[0].parts[0];
      } else {
         assign(item, node->number, values[0]);
      }
      return true;
   case STORE:
      return memory_access(item->index, WRITE_ACCESS, values[0], node->number,
                           node->operands[1]->type, &values[1]);
   case COPY:
      return copy_element(item, values[0], values[1]);
   case ATOMIC:
      return update(item, ATOMIC_ACCESS + node->detail, node->detail, values[0], values[1].parts[0],
                    &old);
   case TICKET:
      values[1] = (struct value){{values[0].parts[0] + 1, values[0].parts[1]}};
      return values[0].parts[0] % 2 == 0 && update(item, TICKET_ACCESS, ADD, values[0], 1, &old) &&
             update(item, TICKET_ACCESS, ADD, values[1], old * old, &old);
   case RETURN:
      item->result = values[0];
      item->state = RETURNED;
      if (run.function == 0 && run.program->has_loose_barriers) {
         run.awaited--;
         memory_leave(item->index);
      }
      return true;
   default:
      item->state = node->kind == BREAK ? BROKEN : node->kind == CONTINUE ? CONTINUING : RUNNING;
      return true;
   }
}

static void
resume(const struct team *team, enum state state)
{
   for (unsigned i = 0; i < team->count; i++) {
      if (team->items[i]->state == state)
         team->items[i]->state = RUNNING;
   }
}

/* Keeps those that are running and for which the condition, if any, holds. */
static void
narrow(struct team *team, struct node *condition, struct team *others)
{
   unsigned count = team->count;
   team->count = 0;
   for (unsigned i = 0; i < count; i++) {
      struct item *item = team->items[i];
      if (item->state == RUNNING && (!condition || evaluate(item, condition).parts[0]))
         team->items[team->count++] = item;
      else if (others)
         others->items[others->count++] = item;
   }
}

static void execute(const struct team *team, struct node *node);

static void
execute_loop(const struct team *all, struct node *loop)
{
   struct team team = *all;
   for (unsigned i = 0; team.count; i++) {
      if (i == MAX_ITERATIONS || run.steps > MAX_STEPS)
         remove_node(loop);
      narrow(&team, i == 0 && loop->detail ? NULL : loop->operands[0], NULL);
      execute(&team, loop->operands[1]);
      resume(&team, CONTINUING);
      execute(&team, loop->operands[2]);
   }
   resume(all, BROKEN);
}

/* The arguments are a call's operands. */
static void
execute_function(const struct team *team, unsigned function, struct node **arguments)
{
   for (unsigned i = 0; i < run.program->variable_count; i++) {
      const struct variable *variable = &run.program->variables[i];
      if (variable->function != function)
         continue;
      struct node *argument = variable->is_parameter && arguments ? *arguments++ : NULL;
      for (unsigned j = 0; j < team->count; j++) {
         struct item *item = team->items[j];
         item->variables[i] = argument ? evaluate(item, argument) : splat(variable->argument);
         item->is_set[i] = variable->is_parameter || variable->is_initialised;
         if (variable->type.scalar == POINTER && !argument)
            item->variables[i].parts[1] = variable->type.array;
      }
   }
   unsigned caller = run.function;
   run.function = function;
   execute(team, run.program->functions[function].body);
   run.function = caller;
}

static void
execute(const struct team *given, struct node *node)
{
   struct team team = *given, others = {0};
   narrow(&team, NULL, NULL);
   if (!team.count)
      return;
   switch (node->kind) {
   case SEQUENCE:
      execute(&team, node->operands[0]);
      execute(&team, node->operands[1]);
      break;
   case BRANCH:
      narrow(&team, node->operands[0], &others);
      execute(&team, node->operands[1]);
      execute(&others, node->operands[2]);
      break;
   case LOOP:
      execute_loop(&team, node);
      break;
   case BARRIER:
      if (team.count != run.awaited)
         remove_node(node);
      memory_barrier(node->detail);
      break;
   case CALL:
      execute_function(&team, node->detail, node->operands);
      for (unsigned i = 0; i < team.count; i++)
         assign(team.items[i], node->number,
                team.items[i]->state == RETURNED ? team.items[i]->result : splat(0));
      resume(&team, RETURNED);
      break;
   default:
      run.steps += team.count;
      for (unsigned i = 0; i < team.count; i++) {
         if (!execute_alone(team.items[i], node))
            remove_node(node);
      }
   }
}

static void
split_index(size_t index, const size_t size[3], size_t id[3])
{
   for (unsigned i = 0; i < 3; index /= size[i++])
      id[i] = index % size[i];
}

static void
execute_launch(void)
{
   const struct range *range = &run.program->range;
   struct team team = {range->group_size[0] * range->group_size[1] * range->group_size[2]};
   memory_begin_launch(run.program);
   run.steps = 0;
   for (size_t group = 0; group < range->groups[0] * range->groups[1] * range->groups[2]; group++) {
      split_index(group, range->groups, run.group_id);
      memory_begin_group();
      for (unsigned i = 0; i < team.count; i++) {
         struct item *item = team.items[i] = &run.items[i];
         item->index = i;
         item->state = RUNNING;
         split_index(i, range->group_size, item->local_id);
      }
      run.awaited = team.count;
      execute_function(&team, 0, NULL);
   }
}

const struct outcome *
interpret(struct program *program)
{
   run.program = program;
   (void)setjmp(run.again);
   execute_launch();
   return memory_outcomes();
}
