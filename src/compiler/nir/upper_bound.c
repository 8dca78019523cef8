/* The largest value that an integer of up to 32 bits can have, taken as unsigned. NIR's own answer
 * is too low after a product that wraps, as in a hash, and after a signed shift; loops were then
 * unrolled too few times. The linker puts this in its place, for NIR's passes as for ours. */
#include "nir.h"
#include "nir_range_analysis.h"
#include "util/hash_table.h"
#include "util/set.h"

#define MAX_DEPTH 128
/* Values that go round a loop unchanged, through phis and choices. */
#define MAX_PASSED_ON 64

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
__typeof__(nir_unsigned_upper_bound) __real_nir_unsigned_upper_bound,
   __wrap_nir_unsigned_upper_bound;
__typeof__(nir_addition_might_overflow) __wrap_nir_addition_might_overflow;
/* NOLINTEND(bugprone-reserved-identifier) */

struct search {
   nir_shader *shader;
   struct hash_table *known;
   unsigned depth;
};

static uint64_t bound_of(struct search search, nir_scalar value);

static void *
key_of(nir_scalar value)
{
   return (void *)(((uintptr_t)value.def->index + 1) * NIR_MAX_VEC_COMPONENTS + value.comp);
}

static uint64_t
all_bits_of(uint64_t bound)
{
   return BITFIELD64_MASK(util_last_bit64(bound));
}

/* May exceed what the type holds. */
static uint64_t
bound_of_alu(struct search search, nir_scalar value)
{
   nir_op op = nir_scalar_alu_op(value);
   if (nir_op_infos[op].output_size)
      return nir_op_is_vec(op) ? bound_of(search, nir_scalar_chase_movs(value)) : UINT64_MAX;
   unsigned bits = value.def->bit_size;
   nir_scalar last = nir_scalar_chase_alu_src(value, nir_op_infos[op].num_inputs - 1);
   uint64_t constant = nir_scalar_is_const(last) ? nir_scalar_as_uint(last) : 0;
#define OPERAND(i) bound_of(search, nir_scalar_chase_alu_src(value, i))
#define BITS(i)                                                                                    \
   (nir_scalar_is_const(nir_scalar_chase_alu_src(value, i)) ? OPERAND(i) : all_bits_of(OPERAND(i)))
   uint64_t first;
   switch (op) {
   case nir_op_mov:
   case nir_op_u2u8:
   case nir_op_u2u16:
   case nir_op_u2u32:
      return OPERAND(0);
   case nir_op_b2i8:
   case nir_op_b2i16:
   case nir_op_b2i32:
      return 1;
   case nir_op_umin:
      first = OPERAND(0);
      return MIN2(first, OPERAND(1));
   case nir_op_imin:
   case nir_op_imax:
   case nir_op_umax:
      first = OPERAND(0);
      return MAX2(first, OPERAND(1));
   case nir_op_bcsel:
      first = OPERAND(1);
      return MAX2(first, OPERAND(2));
   case nir_op_iand:
      return BITS(0) & BITS(1);
   case nir_op_ior:
   case nir_op_ixor:
      return BITS(0) | BITS(1);
   case nir_op_iadd:
      return OPERAND(0) + OPERAND(1);
   case nir_op_imul:
      return OPERAND(0) * OPERAND(1);
   case nir_op_ishl:
      first = OPERAND(0) << MIN2(OPERAND(1), bits - 1);
      return MIN2(first, BITFIELD64_MASK(bits) & UINT64_MAX << constant % bits);
   case nir_op_ushr:
      return OPERAND(0) >> constant % bits;
   case nir_op_ishr:
      first = OPERAND(0);
      return first >> (bits - 1) ? UINT64_MAX : first >> constant % bits;
   case nir_op_udiv:
      return OPERAND(0) / MAX2(constant, 1);
   case nir_op_umod:
      return MAX2(OPERAND(1), 1) - 1;
   case nir_op_extract_u8:
      return MIN2(OPERAND(0), UINT8_MAX);
   case nir_op_extract_u16:
      return MIN2(OPERAND(0), UINT16_MAX);
   case nir_op_ubfe:
      return BITFIELD64_MASK(MIN2(OPERAND(2), bits));
   case nir_op_bit_count:
      return last.def->bit_size;
   default:
      return UINT64_MAX;
   }
#undef BITS
#undef OPERAND
}

/* The largest of the values that reach this one through phis and choices alone. */
static uint64_t
bound_of_choices(struct search search, struct set *seen, nir_scalar value)
{
   bool is_phi = nir_def_is_phi(value.def), was_seen;
   if (seen->entries == MAX_PASSED_ON ||
       !(is_phi || (nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == nir_op_bcsel)))
      return bound_of(search, value);
   if (!_mesa_set_search_or_add(seen, key_of(value), &was_seen))
      return UINT64_MAX;
   uint64_t bound = 0;
   search.depth++;
   for (unsigned i = 1; !was_seen && !is_phi && i <= 2; i++) {
      uint64_t choice = bound_of_choices(search, seen, nir_scalar_chase_alu_src(value, i));
      bound = MAX2(bound, choice);
   }
   if (was_seen || !is_phi)
      return bound;
   nir_foreach_phi_src(src, nir_def_as_phi(value.def)) {
      uint64_t choice = bound_of_choices(search, seen, nir_get_scalar(src->src.ssa, value.comp));
      bound = MAX2(bound, choice);
   }
   return bound;
}

static uint64_t
find_bound(struct search search, nir_scalar value)
{
   uint64_t bound = UINT64_MAX;
   if (nir_scalar_is_alu(value)) {
      bound = bound_of_alu(search, value);
   } else if (nir_def_is_phi(value.def)) {
      struct set *seen = _mesa_pointer_set_create(NULL);
      bound = seen ? bound_of_choices(search, seen, value) : bound;
      _mesa_set_destroy(seen, NULL);
   } else if (nir_scalar_is_intrinsic(value) &&
              !nir_intrinsic_infos[nir_scalar_intrinsic_op(value)].num_srcs) {
      struct hash_table *unshared = _mesa_pointer_hash_table_create(NULL);
      bound = unshared ? __real_nir_unsigned_upper_bound(search.shader, unshared, value) : bound;
      _mesa_hash_table_destroy(unshared, NULL);
   }
   return bound;
}

static uint64_t
bound_of(struct search search, nir_scalar value)
{
   uint64_t most = BITFIELD64_MASK(MIN2(value.def->bit_size, 32));
   if (value.def->bit_size > 32 || ++search.depth > MAX_DEPTH)
      return most;
   if (nir_scalar_is_const(value))
      return nir_scalar_as_uint(value);
   struct hash_entry *entry = _mesa_hash_table_search(search.known, key_of(value));
   if (entry)
      return (uintptr_t)entry->data;
   /* This is what a value learns of itself round a loop. */
   _mesa_hash_table_insert(search.known, key_of(value), (void *)(uintptr_t)most);
   uint64_t bound = find_bound(search, value);
   bound = MIN2(bound, most);
   _mesa_hash_table_insert(search.known, key_of(value), (void *)(uintptr_t)bound);
   return bound;
}

uint32_t
__wrap_nir_unsigned_upper_bound(nir_shader *shader, struct hash_table *known, nir_scalar value)
{
   return bound_of((struct search){shader, known}, value);
}

bool
__wrap_nir_addition_might_overflow(nir_shader *shader, struct hash_table *known, nir_scalar value,
                                   unsigned constant)
{
   return bound_of((struct search){shader, known}, value) + constant > UINT32_MAX;
}
