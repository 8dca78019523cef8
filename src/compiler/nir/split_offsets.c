/* Moves the constants in an address to its last addition. Neighbours such as a[i - 1] and a[i + 1]
 * then share the rest, and a GPU puts the constant into the instruction. A Vulkan driver cannot do
 * this itself, since it is not told which indices do not wrap. Ensures:   the address of a global
 * access is a sum with a constant, if it had one within reach. Preserves: control flow. */
#include "compiler/nir/tf_nir.h"

#define MAX_DEPTH 6

/* An extension passes through a sum that does not wrap. */
static nir_def *
split_extension(nir_builder *b, nir_scalar value, uint64_t *constant)
{
   nir_op op = nir_scalar_alu_op(value);
   nir_scalar sum = tf_nir_operand(value, 0);
   if (!nir_scalar_is_alu(sum) || nir_scalar_alu_op(sum) != nir_op_iadd)
      return NULL;
   const nir_alu_instr *alu = nir_def_as_alu(sum.def);
   bool is_signed = op == nir_op_i2i64;
   if (!(is_signed ? alu->no_signed_wrap : alu->no_unsigned_wrap))
      return NULL;
   for (unsigned i = 0; i < 2; i++) {
      nir_scalar term = tf_nir_operand(sum, i);
      if (nir_scalar_is_const(term)) {
         *constant += is_signed ? (uint64_t)nir_scalar_as_int(term) : nir_scalar_as_uint(term);
         return nir_build_alu1(b, op, nir_mov_scalar(b, tf_nir_operand(sum, 1 - i)));
      }
   }
   return NULL;
}

/* Returns the value without what it adds to *constant, or NULL if it finds nothing to take. */
static nir_def *
split(nir_builder *b, nir_scalar value, uint64_t *constant, unsigned depth)
{
   if (!nir_scalar_is_alu(value) || depth == MAX_DEPTH)
      return NULL;
   nir_op op = nir_scalar_alu_op(value);
   if (op == nir_op_i2i64 || op == nir_op_u2u64)
      return split_extension(b, value, constant);
   if (op != nir_op_iadd && op != nir_op_imul && op != nir_op_ishl)
      return NULL;

   bool swapped = op != nir_op_ishl && nir_scalar_is_const(tf_nir_operand(value, 0));
   nir_scalar left = tf_nir_operand(value, swapped), right = tf_nir_operand(value, !swapped);
   if (op != nir_op_iadd) {
      if (!nir_scalar_is_const(right))
         return NULL;
      uint64_t inner = 0, factor = nir_scalar_as_uint(right);
      factor = op == nir_op_ishl ? BITFIELD64_BIT(factor % 64) : factor;
      nir_def *rest = split(b, left, &inner, depth + 1);
      *constant += inner * factor;
      return rest ? nir_imul_imm(b, rest, factor) : NULL;
   }

   nir_def *left_rest = split(b, left, constant, depth + 1);
   if (nir_scalar_is_const(right)) {
      *constant += nir_scalar_as_uint(right);
      return left_rest ? left_rest : nir_mov_scalar(b, left);
   }
   nir_def *right_rest = split(b, right, constant, depth + 1);
   if (!left_rest && !right_rest)
      return NULL;
   left_rest = left_rest ? left_rest : nir_mov_scalar(b, left);
   return nir_iadd(b, left_rest, right_rest ? right_rest : nir_mov_scalar(b, right));
}

static bool
split_address(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   bool is_store = intr->intrinsic == nir_intrinsic_store_global;
   if (!is_store && intr->intrinsic != nir_intrinsic_load_global &&
       intr->intrinsic != nir_intrinsic_load_global_constant)
      return false;
   nir_src *address = &intr->src[is_store];
   b->cursor = nir_before_instr(&intr->instr);
   uint64_t constant = 0;
   nir_def *rest = split(b, nir_scalar_resolved(address->ssa, 0), &constant, 0);
   if (rest)
      nir_src_rewrite(address, nir_iadd_imm(b, rest, constant));
   return rest != NULL;
}

bool
tf_nir_split_offsets(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, split_address, nir_metadata_control_flow, NULL);
}
