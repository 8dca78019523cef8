/* How each value differs among the work-items that are active where it is computed.
 *
 * An integer is often one scalar, its base, plus a constant for each lane. Keeping it so costs one
 * scalar instruction for all lanes, and shows which memory accesses need no gather. */
#pragma once

#include "drivers/common/compiler/lanes.h"
#include "nir.h"

/* The largest set of work-items that share a base. */
enum tf_level {
   TF_UNSEEN,
   TF_GROUP,
   TF_CHUNK,
   TF_PIECE,
   TF_LANE, /* No base: the value is a vector. */
};

/* How an ALU instruction gets its base. */
enum tf_rule {
   TF_RULE_PLAIN,   /* The operation on the operands' values. */
   TF_RULE_LINEAR,  /* The operation on their bases. */
   TF_RULE_MOVED,   /* The base of the operand that is not a constant. */
   TF_RULE_ALIGNED, /* The first operand's offsets lie in the zero bits of its base. */
   TF_RULE_CHOICE,  /* One of two bases. */
};

#define TF_ZERO_BASE 64

struct tf_shape {
   uint8_t level, rule;
   uint8_t zeros;          /* Low bits of the base that are zero; TF_ZERO_BASE if all are. */
   bool is_regular;        /* A vector made from ids, whose neighbours are likely to be close. */
   const int64_t *offsets; /* For each lane of a chunk; NULL if all are zero. */
};

/* Of one function. */
struct tf_shapes {
   nir_function_impl *impl;
   const struct tf_lanes *lanes;
   unsigned *first; /* By a def's index: the index of its first component. */
   unsigned def_count, count;
   struct tf_shape *of;
   struct tf_shape *parameters;
   /* By a block's index: how far work-items differ in the edge by which they enter it, and in
    * whether they reach it in an iteration of their loop. TF_GROUP, TF_CHUNK or TF_LANE. */
   uint8_t *merge_levels, *reach_levels;
   struct set *offset_lists;
};

/* Needs scalar ALU instructions and phis, and LCSSA. The result lists the functions, callers first,
 * and ends with one that has no impl. */
struct tf_shapes *tf_shapes_analyze(void *mem_ctx, nir_shader *nir, const struct tf_lanes *lanes);

struct tf_shapes *tf_shapes_of_function(struct tf_shapes *list, const nir_function *function);

static inline unsigned
tf_scalar_index(const struct tf_shapes *shapes, nir_scalar value)
{
   value = nir_scalar_chase_movs(value);
   return shapes->first[value.def->index] + value.comp;
}

static inline const struct tf_shape *
tf_shape_of(const struct tf_shapes *shapes, nir_scalar value)
{
   return &shapes->of[tf_scalar_index(shapes, value)];
}

static inline int64_t
tf_shape_offset(const struct tf_shape *shape, unsigned lane)
{
   return shape->offsets ? shape->offsets[lane] : 0;
}

/* The largest set of work-items that share the whole value, not just its base. */
enum tf_level tf_shape_sharing(const struct tf_lanes *lanes, const struct tf_shape *shape);

/* The bits of a lane's offset that TF_RULE_ALIGNED keeps out of the base. */
static inline uint64_t
tf_shape_low_bits(const struct tf_shape *shape, unsigned bit_size)
{
   return BITFIELD64_MASK(MIN2(shape->zeros, bit_size - 1));
}

/* For shapes.c. */
struct tf_shape tf_shape_of_alu(struct tf_shapes *shapes, nir_alu_instr *alu);
struct tf_shape tf_shape_meet(const struct tf_lanes *lanes, struct tf_shape wide,
                              const struct tf_shape *other);
const int64_t *tf_shapes_keep_offsets(struct tf_shapes *shapes, int64_t offsets[TF_MAX_LANES],
                                      unsigned bit_size);
struct set *tf_offset_lists_create(void *mem_ctx);
