/* A random kernel, as a tree that is both printed as OpenCL C and interpreted.
 *
 * The generator only tries to make sense. It is the interpreter that makes sure: it mends whatever
 * would be undefined, from an overflow to a data race, so that any edit leaves a valid program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define MAX_WIDTH 8
#define MAX_FIELDS 4
#define MAX_PARAMETERS 4
#define MAX_ARRAYS 16
#define MAX_FUNCTIONS 4
#define MAX_VARIABLES 160
#define MAX_NODES 20000
#define MAX_GROUP_SIZE 256
/* Elements after an array's length, so that a vector can start at any index. */
#define SLACK 8

/* Each signed type is followed by its unsigned twin. */
enum scalar {
   CHAR,
   UCHAR,
   SHORT,
   USHORT,
   INT,
   UINT,
   LONG,
   ULONG,
   FLOAT,
   DOUBLE,
   POINTER,
   VOID
};

struct type {
   uint8_t scalar, width;
   uint8_t array; /* A pointer points to the space and the elements that this array has. */
};

/* Integers are extended to 64 bits, floats are their bits, and a pointer is an index and an array.
 */
struct value {
   uint64_t parts[MAX_WIDTH];
};

enum space {
   GLOBAL,
   CONSTANT,
   LOCAL,
   PRIVATE
};

struct array {
   enum space space;
   bool holds_records;
   struct type element; /* Otherwise. */
   unsigned length;     /* A power of two. */
   bool is_argument;    /* Of a local array; global and constant ones always are. */
   bool is_restricted;
   uint64_t initial_mask; /* For the bits of the integers that a buffer starts with. */
};

enum op {
   ADD,
   SUBTRACT,
   MULTIPLY,
   DIVIDE,
   REMAINDER,
   AND,
   OR,
   XOR,
   SHIFT_LEFT,
   SHIFT_RIGHT,
   MINIMUM,
   MAXIMUM,
   ROTATE,
   MULTIPLY_HIGH,
   ADD_SATURATED,
   SUBTRACT_SATURATED,
   HALVING_ADD,
   NEGATE,
   INVERT,
   POPULATION,
   LEADING_ZEROS,
   ABSOLUTE,
   FLOOR,
   CEILING,
   TRUNCATE,
   ROUND,
   ROOT,
   FUSED,
   LESS,
   LESS_OR_EQUAL,
   GREATER,
   GREATER_OR_EQUAL,
   EQUAL,
   UNEQUAL,
};

enum query {
   GLOBAL_ID,
   LOCAL_ID,
   GROUP_ID,
   GLOBAL_SIZE,
   LOCAL_SIZE,
   GROUP_COUNT,
   GLOBAL_OFFSET
};

/* With what each has in `detail`, in `number` and as operands. */
enum kind {
   LITERAL,   /* -; the bits of each component. */
   VARIABLE,  /* -; its index. */
   QUERY,     /* Which; the dimension. */
   OPERATION, /* The operator; -; its operands. */
   CONVERSION,
   BITS_OF,
   CHOICE,      /* -; -; a condition and two values, of which it evaluates one. */
   COMPONENT,   /* -; its index; a vector. */
   COMPOSITION, /* -; -; each component. */
   ADDRESS,     /* How it is tamed; the array; an index. */
   ADVANCE,     /* -; -; a pointer and an index. */
   LOAD,        /* -; the field; a pointer. A vector from an array of scalars is a vload. */

   NOTHING,
   SEQUENCE,   /* -; -; two statements. */
   ASSIGNMENT, /* 0, or 1 plus a component; the variable; a value. */
   STORE,      /* -; the field; a pointer and a value. */
   COPY,       /* -; -; two pointers, the target first. */
   ATOMIC,     /* The operator; whether it adds by retrying a swap; a pointer and a value. */
   TICKET, /* -; -; a pointer to two words. The second sums the squares that the first hands out. */
   BRANCH, /* -; -; a condition and two statements. */
   LOOP,   /* Whether it tests last; -; a condition, a body and an assignment. */
   BREAK,
   CONTINUE,
   RETURN,  /* -; -; a value, unless it is the kernel's. */
   BARRIER, /* Whether it orders global memory too. */
   CALL,    /* The function; the variable for its result; the arguments. */
};

enum index_taming {
   BY_MASK,
   BY_CLAMP,
   BY_REMAINDER
};

struct node {
   enum kind kind;
   struct type type;
   uint8_t detail;
   /* It wraps, saturates, or limits an operand, where the plain form would be undefined. */
   bool is_tamed;
   uint64_t number;
   struct node *operands[MAX_WIDTH];
};

struct variable {
   struct type type;
   unsigned function;
   bool is_parameter, is_initialised;
   uint64_t argument; /* For a parameter of the kernel. */
};

/* The kernel is the first, and each may call those after it. */
struct function {
   struct type result;
   bool is_never_inlined;
   struct node *body;
};

struct range {
   unsigned dimensions;
   size_t groups[3], group_size[3], offset[3];
   bool hides_groups; /* The kernel cannot tell its groups apart. */
   bool leaves_group_size_open;
};

struct program {
   uint64_t seed;
   bool has_loose_barriers; /* A barrier does not wait for work-items that have returned. */
   struct range range;
   struct type fields[MAX_FIELDS]; /* Of the one struct type. */
   unsigned field_count, array_count, function_count, variable_count, node_count;
   struct array arrays[MAX_ARRAYS];
   struct function functions[MAX_FUNCTIONS];
   struct variable variables[MAX_VARIABLES];
   struct node nodes[MAX_NODES];
};

/* types.c */

static inline struct type
scalar_type(enum scalar scalar)
{
   return (struct type){scalar, 1};
}

static inline bool
is_integer(struct type type)
{
   return type.scalar <= ULONG;
}

static inline bool
is_signed(struct type type)
{
   return is_integer(type) && type.scalar % 2 == 0;
}

static inline bool
is_statement(const struct node *node)
{
   return node->kind >= NOTHING;
}

unsigned bits_of(struct type type);
bool same_type(const struct program *program, struct type a, struct type b);
/* Cuts the bits to those of an integer type, and extends them again. */
uint64_t wrap(struct type type, uint64_t bits);
uint64_t from_double(struct type type, double number);
double to_double(struct type type, uint64_t bits);
uint64_t scramble(uint64_t number);

unsigned field_count(const struct program *program, const struct array *array);
struct type field_type(const struct program *program, const struct array *array, unsigned field);
size_t field_offset(const struct program *program, const struct array *array, unsigned field);
size_t element_size(const struct program *program, const struct array *array);

/* Turns a statement into nothing, and an expression into the simplest of its type. */
void erase(struct node *node);

/* generate.c */
void generate(struct program *program, uint64_t seed, bool has_doubles, bool has_loose_barriers);

/* print.c */
void print_program(FILE *file, const struct program *program);

/* arithmetic.c. These work on one component, and fail where the result would be undefined. */
bool operate(const struct node *node, const uint64_t operands[3], uint64_t *result);
bool convert(const struct node *node, uint64_t operand, uint64_t *result);

/* interpret.c */

/* A buffer, up to the last element that the kernel reaches. */
struct outcome {
   size_t length;
   uint8_t *before, *after;
};

/* Mends the program until it is valid. The outcomes, one for each array, last until the next call.
 */
const struct outcome *interpret(struct program *program);

/* device.c */
bool device_has_doubles(void);
const char *device_name(void);
/* Runs the program on the first device. If the outcomes differ, the log says how. */
bool device_agrees(const struct program *program, const struct outcome *outcomes, FILE *log);

/* shrink.c */
void shrink(struct program *program, bool (*still_fails)(struct program *));
