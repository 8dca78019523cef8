/* What the generators of expressions and of statements share. */
#pragma once

#include "program.h"

/* What a value is made from. Compilers treat these three very differently. */
enum flavour {
   UNIFORM, /* The same for the whole group. */
   REGULAR, /* Ids, combined much as indices are. */
   ANY,
};

enum role {
   INPUT,
   OUTPUT,   /* Each work-item has elements of its own. */
   COUNTERS, /* For one atomic operation. */
   TICKETS,
   TILE,    /* Local, and written like an output. */
   SCRATCH, /* Private. */
};

enum order {
   FORWARDS,
   BACKWARDS,
   SWIZZLED,
   TRANSPOSED,
   ORDER_COUNT
};

struct array_plan {
   enum role role;
   enum op op; /* Of counters. */
   /* A work-item owns `share` elements, side by side or else a whole range apart. */
   unsigned share;
   bool is_interleaved;
   enum order order;
   unsigned swizzle;
   bool is_ready; /* It has been given values. */
};

struct generator {
   struct program *program;
   uint64_t random;
   bool has_doubles;
   unsigned exotic_types; /* How many in a hundred are not int or uint. */
   unsigned function;
   unsigned zero; /* A parameter of the kernel. */
   struct array_plan plans[MAX_ARRAYS];
   enum flavour flavours[MAX_VARIABLES];
   bool is_locked[MAX_VARIABLES]; /* It counts a loop that is open. */
   bool is_assigned[MAX_VARIABLES];
};

extern struct generator generator;

unsigned below(unsigned limit);
bool chance(unsigned percent);
#define PICK(...)                                                                                  \
   ((const int64_t[]){__VA_ARGS__}[below(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))])

struct node *add_node(struct node node);
struct node *literal(struct type type, int64_t number);
struct node *variable(unsigned index);
struct node *query(enum query query, unsigned dimension);
struct node *converted(struct type type, struct node *value);
struct node *binary(enum op op, struct node *left, struct node *right);
struct node *with_literal(enum op op, struct node *left, int64_t right);
struct node *address(unsigned array, struct node *index);

struct type random_type(bool may_be_vector);
struct type random_index_type(void);
/* One of this function's that has at most the flavour, and the type if there is one; or -1. */
int find_variable(const struct type *type, enum flavour flavour);
/* One of the roles, which are a set of bits; or -1. */
int find_array(unsigned roles);

/* A work-item's place in its group or in the whole range, and how many places there are. */
struct node *linear_id(struct type type, bool is_local);
unsigned item_count(bool is_local);

struct node *random_value(struct type type, enum flavour flavour, unsigned depth);
struct node *random_condition(enum flavour flavour, unsigned depth);
/* A number from 0 to the limit, which is one less than a power of two. */
struct node *random_small(struct type type, enum flavour flavour, unsigned limit);
struct node *random_element(unsigned array, bool writes, enum flavour flavour, unsigned depth);
/* NULL if this function has none of the type. */
struct node *random_pointer(struct type type, unsigned depth);
/* One for an access, or NULL. */
struct node *random_place(bool writes, enum flavour flavour, unsigned depth);
/* What can be loaded or stored through the pointer, and as which field. */
struct type random_access(const struct node *pointer, unsigned *field);

/* statements.c */
unsigned add_variable(struct type type, enum flavour flavour);
struct node *random_body(unsigned statements);
