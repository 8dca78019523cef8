/* Makes a failing program smaller, from the top of the tree down, for as long as it still fails. */
#include <string.h>

#include "program.h"

static struct {
   struct program *program, saved;
   bool (*still_fails)(struct program *);
   bool has_shrunk;
} search;

/* Keeps what was edited since the last call, or undoes it. */
static bool
settle(void)
{
   interpret(search.program);
   bool fails = search.still_fails(search.program);
   memcpy(fails ? &search.saved : search.program, fails ? search.program : &search.saved,
          sizeof(search.saved));
   search.has_shrunk |= fails;
   return fails;
}

static bool
jumps_out(const struct node *node)
{
   bool jumps = node->kind == BREAK || node->kind == CONTINUE;
   for (unsigned i = 0; node->kind != LOOP && i < MAX_WIDTH && node->operands[i]; i++)
      jumps |= jumps_out(node->operands[i]);
   return jumps;
}

static bool
can_replace(const struct node *node, const struct node *part)
{
   if (is_statement(node))
      return node->kind != SEQUENCE && is_statement(part) && part->kind != NOTHING &&
             !(node->kind == LOOP && jumps_out(part));
   return same_type(search.program, node->type, part->type);
}

static bool
replace_by_part(struct node *node)
{
   for (unsigned i = 0; i < MAX_WIDTH && node->operands[i]; i++) {
      if (!can_replace(node, node->operands[i]))
         continue;
      *node = *node->operands[i];
      if (settle())
         return true;
   }
   return false;
}

static void
shrink_node(struct node *node, bool only_statements)
{
   if (node->kind == NOTHING || node->kind == LITERAL || (only_statements && !is_statement(node)))
      return;
   /* A function that has a pointer need not be able to name its array. */
   if (node->type.scalar != POINTER) {
      erase(node);
      if (settle())
         return;
   }
   while (replace_by_part(node))
      continue;
   for (unsigned i = MAX_WIDTH; i-- > 0;) {
      if (node->operands[i])
         shrink_node(node->operands[i], only_statements);
   }
   /* What has become empty need not be tried again. */
   for (unsigned i = 0; i < 2 && node->kind == SEQUENCE; i++) {
      if (node->operands[i]->kind == NOTHING)
         *node = *node->operands[1 - i];
   }
   search.saved = *search.program;
}

void
shrink(struct program *program, bool (*still_fails)(struct program *))
{
   search.program = program;
   search.saved = *program;
   search.still_fails = still_fails;
   for (unsigned round = 0; round < 2 || search.has_shrunk; round++) {
      search.has_shrunk = false;
      for (unsigned i = 0; i < program->function_count; i++)
         shrink_node(program->functions[i].body, round == 0);
   }
}
