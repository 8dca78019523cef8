/* Writes a program as OpenCL C 1.2. Each expression has exactly its node's type. */
#include <inttypes.h>
#include <stdarg.h>

#include "program.h"

static const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int", "uint",
                                           "long", "ulong", "float", "double", "",    "void"};
static const char *const space_names[] = {"global", "constant", "local", "private"};
static const char *const query_names[] = {"global_id",  "local_id",   "group_id",     "global_size",
                                          "local_size", "num_groups", "global_offset"};
static const char *const operator_names[] = {
   "+",   "-",        "*",   "/",      "%",      "&",       "|",       "^",    "<<",
   ">>",  "min",      "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd", "-",
   "~",   "popcount", "clz", "fabs",   "floor",  "ceil",    "trunc",   "rint", "sqrt",
   "fma", "<",        "<=",  ">",      ">=",     "==",      "!=",
};
static const char *const atomic_names[] = {
   [ADD] = "add", [SUBTRACT] = "sub", [AND] = "and",     [OR] = "or",
   [XOR] = "xor", [MINIMUM] = "min",  [MAXIMUM] = "max",
};

static struct {
   FILE *file;
   const struct program *program;
   unsigned depth;
} out;

static void print_expression(const struct node *node);
static void print_statement(const struct node *node);
static void print(const char *format, ...);

static void
print_element(const struct array *array)
{
   print(array->holds_records ? "struct record" : "%T", array->element);
}

static void
print_type(struct type type)
{
   if (type.scalar == POINTER) {
      const struct array *array = &out.program->arrays[type.array];
      print("%s %E *", space_names[array->space], array);
   } else {
      print(type.width > 1 ? "%s%u" : "%s", scalar_names[type.scalar], type.width);
   }
}

/* Knows %s, %u, and: %T a type, %E an array's element, %X an expression, %B a statement in braces,
 * %N a new line. */
static void
print(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   for (const char *c = format; *c; c++) {
      switch (*c == '%' ? *++c : 0) {
      case 's':
         fputs(va_arg(arguments, const char *), out.file);
         break;
      case 'u':
         fprintf(out.file, "%u", va_arg(arguments, unsigned));
         break;
      case 'T':
         print_type(va_arg(arguments, struct type));
         break;
      case 'E':
         print_element(va_arg(arguments, const struct array *));
         break;
      case 'X':
         print_expression(va_arg(arguments, const struct node *));
         break;
      case 'B':
         print("{");
         out.depth++;
         print_statement(va_arg(arguments, const struct node *));
         out.depth--;
         print("%N}");
         break;
      case 'N':
         fprintf(out.file, "\n%*s", (int)out.depth * 3, "");
         break;
      default:
         fputc(*c, out.file);
      }
   }
   va_end(arguments);
}

static void
print_list(const struct node *node)
{
   print("(");
   for (unsigned i = 0; i < MAX_WIDTH && node->operands[i]; i++)
      print(i ? ", %X" : "%X", node->operands[i]);
   print(")");
}

static void
print_literal(const struct node *node)
{
   static const char *const suffixes[VOID] = {
      [INT] = "", [UINT] = "u", [LONG] = "L", [ULONG] = "UL"};
   struct type type = node->type;
   bool is_plain = type.width == 1 && suffixes[type.scalar] && node->number <= INT32_MAX;
   if (!is_plain)
      print("((%T)", type);
   if (!is_integer(type))
      fprintf(out.file, type.scalar == FLOAT ? "%af" : "%a", to_double(type, node->number));
   else if (node->number + 1000 <= INT32_MAX + 1000ull)
      fprintf(out.file, "%" PRId64 "%s", (int64_t)node->number,
              is_plain ? suffixes[type.scalar] : "");
   else
      fprintf(out.file, "%#" PRIx64 "UL", node->number);
   print(is_plain ? "" : ")");
}

/* What goes before an expression in brackets, to convert it. */
static void
print_cast(struct type type)
{
   print(type.width > 1 ? "convert_%T" : "(%T)", type);
}

/* Unsigned types wrap, once they are too wide to be promoted. */
static void
print_wrapping(const struct node *node)
{
   struct type type = {node->type.width == 1 && node->type.scalar < UINT ? UINT
                                                                         : node->type.scalar | 1,
                       node->type.width};
   print("(");
   print_cast(node->type);
   print("(");
   for (unsigned i = 0; i < 2 && node->operands[i]; i++) {
      print(i ? " %s " : node->detail == NEGATE ? "%s" : "", operator_names[node->detail]);
      print_cast(type);
      print("(%X)", node->operands[i]);
   }
   print("))");
}

static void
print_operation(const struct node *node)
{
   const char *name = operator_names[node->detail];
   const struct node *left = node->operands[0], *right = node->operands[1];
   if (name[0] >= 'a' && name[0] <= 'z') {
      print(name[0] == 'm' && !is_integer(node->type) ? "f%s" : "%s", name);
      print_list(node);
      return;
   }
   if (node->is_tamed && (node->detail <= MULTIPLY || node->detail == NEGATE)) {
      print_wrapping(node);
      return;
   }
   bool is_promoted = node->type.width == 1 && node->type.scalar < INT;
   print(is_promoted ? "((%T)(" : "(", node->type);
   if (!right)
      print("%s%X", name, left);
   else if (!node->is_tamed)
      print("%X %s %X", left, name, right);
   else if (node->detail <= REMAINDER)
      print("%X %s max(%X, (%T)1)", left, name, right, right->type);
   else
      print("%X %s (%X & (%T)%u)", left, name, right, right->type, bits_of(node->type) - 1);
   print(is_promoted ? "))" : ")");
}

static void
print_index(const struct node *address)
{
   const struct node *index = address->operands[0];
   unsigned length = out.program->arrays[address->number].length;
   if (!address->is_tamed)
      print("%X", index);
   else if (address->detail == BY_MASK)
      print("(%X & %u)", index, length - 1);
   else if (address->detail == BY_CLAMP)
      print("clamp(%X, (%T)0, (%T)%u)", index, index->type, index->type, length - 1);
   else
      print("(%T)%X %% %u", scalar_type(index->type.scalar | 1), index, length);
}

static void
print_place(const struct node *pointer)
{
   if (pointer->kind == ADDRESS) {
      print("a%u[", (unsigned)pointer->number);
      print_index(pointer);
      print("]");
   } else {
      print("%X[0]", pointer);
   }
}

/* A load, or a store if there is a value. */
static void
print_access(const struct node *node, const struct node *value)
{
   const struct node *pointer = node->operands[0];
   const struct array *array = &out.program->arrays[pointer->type.array];
   unsigned width = (value ? value : node)->type.width;
   if (width == field_type(out.program, array, node->number).width) {
      print_place(pointer);
      print(array->holds_records ? ".f%u" : "", (unsigned)node->number);
      print(value ? " = %X" : "", value);
   } else if (value) {
      print("vstore%u(%X, 0, %X)", width, value, pointer);
   } else {
      print("vload%u(0, %X)", width, pointer);
   }
}

static void
print_expression(const struct node *node)
{
   struct node *const *operands = node->operands;
   switch (node->kind) {
   case LITERAL:
      print_literal(node);
      break;
   case VARIABLE:
      print("v%u", (unsigned)node->number);
      break;
   case QUERY:
      print("get_%s(%u)", query_names[node->detail], (unsigned)node->number);
      break;
   case OPERATION:
      print_operation(node);
      break;
   case CONVERSION:
      if (node->is_tamed || node->type.width > 1)
         print("convert_%T%s(%X)", node->type, node->is_tamed ? "_sat" : "", operands[0]);
      else
         print("((%T)%X)", node->type, operands[0]);
      break;
   case BITS_OF:
      print("as_%T(%X)", node->type, operands[0]);
      break;
   case CHOICE:
      print(node->type.scalar < INT ? "((%T)(" : "((", node->type);
      print("%X ? %X : %X))", operands[0], operands[1], operands[2]);
      break;
   case COMPONENT:
      print("%X.s%u", operands[0], (unsigned)node->number);
      break;
   case COMPOSITION:
      print("((%T)", node->type);
      print_list(node);
      print(")");
      break;
   case ADDRESS:
      print("(&");
      print_place(node);
      print(")");
      break;
   case ADVANCE:
      print("(%X + %X)", operands[0], operands[1]);
      break;
   default:
      print_access(node, NULL);
   }
}

static void
print_assignment(const struct node *node)
{
   if (node->kind == NOTHING)
      return;
   print(node->detail ? "v%u.s%u" : "v%u", (unsigned)node->number, node->detail - 1);
   print(" = %X", node->operands[0]);
}

static void
print_loop(const struct node *loop)
{
   print(loop->detail ? "%Ndo " : "%Nfor (; %X; ", loop->operands[0]);
   print(loop->detail ? "%B while (" : "", loop->operands[1]);
   print_assignment(loop->operands[2]);
   if (loop->detail)
      print("%s%X);", loop->operands[2]->kind == NOTHING ? "" : ", ", loop->operands[0]);
   else
      print(") %B", loop->operands[1]);
}

static void
print_simple_statement(const struct node *node)
{
   struct node *const *operands = node->operands;
   switch (node->kind) {
   case ASSIGNMENT:
      print_assignment(node);
      break;
   case STORE:
      print_access(node, operands[1]);
      break;
   case COPY:
      print("*%X = *%X", operands[0], operands[1]);
      break;
   case ATOMIC:
      if (node->number)
         print("ADD_BY_SWAPS(%T, %X, %X)", operands[0]->type, operands[0], operands[1]);
      else
         print("atomic_%s(%X, %X)", atomic_names[node->detail], operands[0], operands[1]);
      break;
   case TICKET:
      print("TAKE_TICKET(%T, %X)", operands[0]->type, operands[0]);
      break;
   case RETURN:
      print(operands[0] ? "return %X" : "return", operands[0]);
      break;
   case BARRIER:
      print("barrier(CLK_LOCAL_MEM_FENCE%s)", node->detail ? " | CLK_GLOBAL_MEM_FENCE" : "");
      break;
   case CALL:
      print("v%u = f%u", (unsigned)node->number, node->detail);
      print_list(node);
      break;
   default:
      print(node->kind == BREAK ? "break" : "continue");
   }
}

static void
print_statement(const struct node *node)
{
   if (node->kind == SEQUENCE) {
      print_statement(node->operands[0]);
      print_statement(node->operands[1]);
   } else if (node->kind == BRANCH) {
      print("%Nif (%X) %B", node->operands[0], node->operands[1]);
      print(node->operands[2]->kind == NOTHING ? "" : " else %B", node->operands[2]);
   } else if (node->kind == LOOP) {
      print_loop(node);
   } else if (node->kind != NOTHING) {
      print("%N");
      print_simple_statement(node);
      print(";");
   }
}

static bool
mentions(const struct node *node, unsigned variable)
{
   bool found = (node->kind == VARIABLE || node->kind == ASSIGNMENT || node->kind == CALL) &&
                node->number == variable;
   for (unsigned i = 0; !found && i < MAX_WIDTH && node->operands[i]; i++)
      found = mentions(node->operands[i], variable);
   return found;
}

static bool
is_argument(const struct array *array)
{
   return array->space <= CONSTANT || array->is_argument;
}

static void
print_parameters(unsigned function)
{
   const struct program *program = out.program;
   const char *separator = "";
   for (unsigned i = 0; function == 0 && i < program->array_count; i++) {
      const struct array *array = &program->arrays[i];
      if (is_argument(array)) {
         print("%s%T%sa%u", separator, (struct type){POINTER, 1, i},
               array->is_restricted ? "restrict " : "", i);
         separator = ", ";
      }
   }
   for (unsigned i = 0; i < program->variable_count; i++) {
      const struct variable *variable = &program->variables[i];
      if (variable->function == function && variable->is_parameter) {
         print("%s%T v%u", separator, variable->type, i);
         if (function == 0)
            print(" /* %X */",
                  &(struct node){LITERAL, variable->type, .number = variable->argument});
         separator = ", ";
      }
   }
}

static void
print_declarations(unsigned function)
{
   const struct program *program = out.program;
   for (unsigned i = 0; function == 0 && i < program->array_count; i++) {
      const struct array *array = &program->arrays[i];
      if (!is_argument(array))
         print("%N%s %E a%u[%u];", space_names[array->space], array, i, array->length + SLACK);
   }
   for (unsigned i = 0; i < program->variable_count; i++) {
      const struct variable *variable = &program->variables[i];
      if (variable->function != function || variable->is_parameter ||
          !mentions(program->functions[function].body, i))
         continue;
      print("%N%T v%u", variable->type, i);
      print(!variable->is_initialised          ? ";"
            : variable->type.scalar == POINTER ? " = a%u;"
                                               : " = 0;",
            variable->type.array);
   }
}

void
print_program(FILE *file, const struct program *program)
{
   out.file = file;
   out.program = program;
   const struct range *range = &program->range;
   for (unsigned i = 0; i < range->dimensions; i++)
      fprintf(file, "// %zu groups of %zu%s, from %zu\n", range->groups[i], range->group_size[i],
              range->leaves_group_size_open ? " (not given)" : "", range->offset[i]);
   print(
      "#pragma OPENCL FP_CONTRACT OFF\n"
      "#define TAKE_TICKET(T, at) { T p = at; uint n = atomic_inc(p); atomic_add(p + 1, n * n); }\n"
      "#define ADD_BY_SWAPS(T, at, term) { T p = at; uint n = term, old, seen = 0; "
      "do old = seen; while ((seen = atomic_cmpxchg(p, old, old + n)) != old); }\n"
      "struct record {");
   for (unsigned i = 0; i < program->field_count; i++)
      print(" %T f%u;", program->fields[i], i);
   print(" };\n");

   for (unsigned i = program->function_count; i-- > 0;) {
      const struct function *function = &program->functions[i];
      print("%s%T f%u(",
            i == 0                       ? "kernel "
            : function->is_never_inlined ? "__attribute__((noinline)) "
                                         : "",
            function->result, i);
      print_parameters(i);
      print(")\n{");
      out.depth++;
      print_declarations(i);
      print_statement(function->body);
      print(i ? "%Nreturn 0;\n}\n" : "\n}\n");
      out.depth--;
   }
}
