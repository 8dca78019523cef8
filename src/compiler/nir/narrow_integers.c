/* Does in 32 bits the integer arithmetic that size_t and pointers widen to 64, which doubles the
 * cost on every device.
 * Requires:  scalar ALU instructions; others are left alone.
 * Ensures:   an operation is narrow if only its low half is used, or if its operands are extended
 * and its result is known to fit. In the second case it is marked as not wrapping. Preserves:
 * control flow. */
#include "compiler/nir/tf_nir.h"
#include "nir_range_analysis.h"

/* How far a truncation is pushed into an expression at once. */
#define MAX_DEPTH 6
/* Those of one value that are searched, since each may ask for the search. */
#define MAX_USES 64

static bool
is_op(nir_scalar value, nir_op op)
{
   return nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == op;
}

static bool
is_extension(nir_scalar value)
{
   return is_op(value, nir_op_u2u64) || is_op(value, nir_op_i2i64);
}

/* A struct that is an argument is read in words. */
static bool
is_long_field(nir_scalar value)
{
   return is_op(value, nir_op_pack_64_2x32_split) &&
          nir_scalar_is_intrinsic(tf_nir_operand(value, 0)) &&
          nir_scalar_intrinsic_op(tf_nir_operand(value, 0)) == nir_intrinsic_load_ubo;
}

/* The operands, as a mask, whose low halves alone give the low half of the result. */
static unsigned
low_half_operands(nir_scalar value)
{
   if (!nir_scalar_is_alu(value))
      return 0;
   switch (nir_scalar_alu_op(value)) {
   case nir_op_ineg:
   case nir_op_inot:
      return 0x1;
   case nir_op_iadd:
   case nir_op_isub:
   case nir_op_imul:
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ixor:
      return 0x3;
   case nir_op_ishl:
      return nir_scalar_is_const(tf_nir_operand(value, 1)) &&
             nir_scalar_as_uint(tf_nir_operand(value, 1)) < 32;
   default:
      return 0;
   }
}

/* As when a carry is taken from a sum. */
static bool
is_high_half_used(nir_def *def)
{
   unsigned seen = 0;
   nir_foreach_use(use, def) {
      if (seen++ == MAX_USES)
         break;
      nir_instr *user = nir_src_parent_instr(use);
      nir_alu_instr *alu = user->type == nir_instr_type_alu ? nir_instr_as_alu(user) : NULL;
      if (alu && (alu->op == nir_op_unpack_64_2x32_split_y ||
                  (alu->op == nir_op_ushr && nir_src_is_const(alu->src[1].src) &&
                   nir_alu_src_as_uint(alu->src[1]) >= 32)))
         return true;
   }
   return false;
}

/* Whether the expression starts from something that is narrow already. Truncating real 64-bit
 * arithmetic, such as a hash's, would only repeat it. */
static bool
has_narrow_source(nir_scalar value, unsigned depth)
{
   if (is_extension(value) || is_long_field(value))
      return true;
   if (depth < MAX_DEPTH && low_half_operands(value) && !is_high_half_used(value.def)) {
      u_foreach_bit(i, low_half_operands(value)) {
         if (has_narrow_source(tf_nir_operand(value, i), depth + 1))
            return true;
      }
   }
   return false;
}

static nir_def *
low_half(nir_builder *b, nir_scalar value, unsigned depth)
{
   if (is_extension(value)) {
      nir_def *source = nir_mov_scalar(b, tf_nir_operand(value, 0));
      return is_op(value, nir_op_u2u64) ? nir_u2u32(b, source) : nir_i2i32(b, source);
   }
   if (is_long_field(value))
      return nir_mov_scalar(b, tf_nir_operand(value, 0));
   if (!has_narrow_source(value, depth))
      return nir_u2u32(b, nir_mov_scalar(b, value));

   nir_op op = nir_scalar_alu_op(value);
   nir_def *operands[2] = {NULL};
   for (unsigned i = 0; i < nir_op_infos[op].num_inputs; i++) {
      operands[i] = low_half_operands(value) & BITFIELD_BIT(i)
                       ? low_half(b, tf_nir_operand(value, i), depth + 1)
                       : nir_mov_scalar(b, tf_nir_operand(value, i));
   }
   return nir_build_alu(b, op, operands[0], operands[1], NULL, NULL);
}

/* The largest value of a constant or an extension, or UINT64_MAX. */
static uint64_t
upper_bound(nir_builder *b, struct hash_table *ranges, nir_scalar value)
{
   if (nir_scalar_is_const(value))
      return nir_scalar_as_uint(value);
   if (!is_extension(value))
      return UINT64_MAX;
   nir_scalar source = tf_nir_operand(value, 0);
   uint64_t bound = nir_unsigned_upper_bound(b->shader, ranges, source);
   bool may_be_negative = is_op(value, nir_op_i2i64) && bound >> (source.def->bit_size - 1);
   return may_be_negative ? UINT64_MAX : bound;
}

/* Both operands are below 2^32. UINT64_MAX stands for an operation that must stay wide. */
static uint64_t
result_bound(nir_op op, uint64_t left, uint64_t right)
{
   switch (op) {
   case nir_op_iadd:
      return left + right;
   case nir_op_imul:
      return left * right;
   case nir_op_ishl:
      return right < 32 ? left << right : UINT64_MAX;
   case nir_op_ushr:
      return right < 32 ? left : UINT64_MAX;
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ixor:
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_umin:
   case nir_op_umax:
   case nir_op_ieq:
   case nir_op_ine:
   case nir_op_ult:
   case nir_op_uge:
      return UINT32_MAX;
   case nir_op_ilt:
   case nir_op_ige:
   case nir_op_idiv:
   case nir_op_irem:
      return MAX2(left, right) <= INT32_MAX ? INT32_MAX : UINT64_MAX;
   default:
      return UINT64_MAX;
   }
}

static nir_def *
narrow_bounded(nir_builder *b, struct hash_table *ranges, nir_scalar value)
{
   nir_op op = nir_scalar_alu_op(value);
   if (nir_op_infos[op].num_inputs != 2 || result_bound(op, 0, 0) == UINT64_MAX)
      return NULL;
   nir_scalar left = tf_nir_operand(value, 0), right = tf_nir_operand(value, 1);
   uint64_t left_bound = upper_bound(b, ranges, left), right_bound = upper_bound(b, ranges, right);
   if (MAX2(left_bound, right_bound) > UINT32_MAX)
      return NULL;
   uint64_t bound = result_bound(op, left_bound, right_bound);
   /* An address is formed best from a wide product of an index and a size. */
   bool scales = op == nir_op_ishl || op == nir_op_imul;
   if (bound > (scales ? INT32_MAX : UINT32_MAX))
      return NULL;

   op = op == nir_op_idiv ? nir_op_udiv : op == nir_op_irem ? nir_op_umod : op;
   nir_def *narrow_left = low_half(b, left, 0);
   nir_def *narrow = nir_build_alu2(b, op, narrow_left, low_half(b, right, 0));
   if (scales || op == nir_op_iadd) {
      nir_def_as_alu(narrow)->no_unsigned_wrap = true;
      nir_def_as_alu(narrow)->no_signed_wrap = bound <= INT32_MAX;
   }
   return narrow->bit_size == 1 ? narrow : nir_u2u64(b, narrow);
}

static bool
narrow(nir_builder *b, nir_alu_instr *alu, void *ranges)
{
   if (alu->def.num_components > 1 || nir_src_bit_size(alu->src[0].src) < 32)
      return false;
   b->cursor = nir_before_instr(&alu->instr);
   nir_scalar value = nir_get_scalar(&alu->def, 0);
   nir_def *result = NULL;
   if (nir_src_bit_size(alu->src[0].src) == 32)
      result = tf_nir_drop_sign(b, ranges, alu);
   else if (alu->op != nir_op_u2u32 && alu->op != nir_op_i2i32)
      result = narrow_bounded(b, ranges, value);
   else if (has_narrow_source(tf_nir_operand(value, 0), 0))
      result = low_half(b, tf_nir_operand(value, 0), 0);
   if (result)
      nir_def_replace(&alu->def, result);
   return result != NULL;
}

bool
tf_nir_narrow_integers(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir) {
      /* Ranges are remembered by the index of a value, which is unique only within a function. */
      struct hash_table *ranges = _mesa_pointer_hash_table_create(NULL);
      nir_builder b = nir_builder_create(impl);
      bool changed = false;
      nir_foreach_block(block, impl) {
         nir_foreach_instr_safe(instr, block)
            changed |=
               instr->type == nir_instr_type_alu && narrow(&b, nir_instr_as_alu(instr), ranges);
      }
      _mesa_hash_table_destroy(ranges, NULL);
      progress |= nir_progress(changed, impl, nir_metadata_control_flow);
   }
   return progress;
}
