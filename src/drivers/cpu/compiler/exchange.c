/* Operations across the lanes of a sub-group, or without one, of a piece. Sums are taken in an
 * order that depends on the size of the sub-group alone, so that all variants and processors round
 * alike. */
#include "drivers/cpu/compiler/access.h"

/* Consecutive pieces that hold whole sub-groups, or whole clusters. */
struct run {
   struct tf_translator *t;
   nir_intrinsic_instr *intr;
   unsigned first, pieces, length; /* The last counts lanes. */
};

static LLVMValueRef
source_of(const struct run *run, unsigned index)
{
   LLVMValueRef parts[TF_MAX_PIECES];
   for (unsigned i = 0; i < run->pieces; i++)
      parts[i] = tf_as_int(
         run->t, tf_vector(run->t, nir_get_scalar(run->intr->src[index].ssa, 0), run->first + i));
   return tf_concatenate(run->t, parts, run->pieces);
}

/* The first source, with `otherwise` in the inactive lanes. */
static LLVMValueRef
active_source(const struct run *run, uint64_t otherwise)
{
   struct tf_translator *t = run->t;
   LLVMValueRef values = source_of(run, 0);
   if (!t->mask.count)
      return values;
   return LLVMBuildSelect(t->builder, tf_concatenate(t, t->mask.parts + run->first, run->pieces),
                          values, tf_int_like(values, otherwise), "");
}

static LLVMValueRef
ballot(const struct run *run)
{
   struct tf_translator *t = run->t;
   return tf_resize(
      t, LLVMBuildBitCast(t->builder, active_source(run, false), tf_int_type(t, run->length), ""),
      32, false);
}

static uint64_t
identity_of(const nir_intrinsic_instr *intr)
{
   unsigned bits = intr->def.bit_size;
   return nir_const_value_as_uint(nir_alu_binop_identity(nir_intrinsic_reduction_op(intr), bits),
                                  bits);
}

static LLVMValueRef
combine(const struct run *run, LLVMValueRef a, LLVMValueRef b)
{
   struct tf_translator *t = run->t;
   nir_op op = nir_intrinsic_reduction_op(run->intr);
   if (nir_alu_type_get_base_type(nir_op_infos[op].output_type) == nir_type_float)
      return tf_build_direct(t, op, (LLVMValueRef[]){tf_as_float(t, a), tf_as_float(t, b)});
   return tf_build_direct(t, op, (LLVMValueRef[]){a, b});
}

/* Halves all clusters of the run together, which keeps the vectors full. */
static LLVMValueRef
total_of_each(const struct run *run, unsigned cluster)
{
   LLVMValueRef values = active_source(run, identity_of(run->intr));
   for (unsigned half = cluster / 2; half; half /= 2) {
      unsigned count = run->length / cluster * half;
      int64_t lows[TF_MAX_LANES / 2], highs[TF_MAX_LANES / 2];
      for (unsigned i = 0; i < count; i++) {
         lows[i] = i + i / half * half;
         highs[i] = lows[i] + half;
      }
      LLVMValueRef low = tf_shuffle(run->t, values, NULL, lows, count);
      values = combine(run, low, tf_shuffle(run->t, values, NULL, highs, count));
   }
   return values;
}

static LLVMValueRef
reduce_small_clusters(const struct run *run, unsigned cluster)
{
   LLVMValueRef values = active_source(run, identity_of(run->intr));
   for (unsigned half = cluster / 2; half; half /= 2) {
      int64_t partners[TF_MAX_WIDTH];
      for (unsigned lane = 0; lane < run->length; lane++)
         partners[lane] = lane ^ half;
      values = combine(run, values, tf_shuffle(run->t, values, NULL, partners, run->length));
   }
   return values;
}

/* Each lane gets the value of an earlier one, or the identity if there is none. */
static LLVMValueRef
shift_up(const struct run *run, LLVMValueRef values, unsigned distance)
{
   int64_t indices[TF_MAX_SUBGROUP_SIZE];
   for (unsigned lane = 0; lane < run->length; lane++)
      indices[lane] = run->length + lane - distance;
   values = tf_as_int(run->t, values);
   return tf_shuffle(run->t, tf_int_like(values, identity_of(run->intr)), values, indices,
                     run->length);
}

static LLVMValueRef
scan(const struct run *run)
{
   LLVMValueRef values = active_source(run, identity_of(run->intr));
   for (unsigned distance = 1; distance < run->length; distance *= 2)
      values = combine(run, values, shift_up(run, values, distance));
   return run->intr->intrinsic == nir_intrinsic_exclusive_scan ? shift_up(run, values, 1) : values;
}

/* One piece's worth of the values, by indices that are in range. */
static LLVMValueRef
permute(struct tf_translator *t, LLVMValueRef values, LLVMValueRef indices)
{
   LLVMBuilderRef b = t->builder;
   unsigned width = t->lanes->width, length = LLVMGetVectorSize(LLVMTypeOf(values));
   enum tf_cpu_isa isa = tf_cpu(t)->key->isa;
   bool has_instruction =
      (width == 16 && isa >= TF_CPU_AVX512) || (width == 8 && isa >= TF_CPU_AVX2);
   if (!has_instruction) {
      LLVMValueRef result =
         LLVMGetPoison(LLVMVectorType(LLVMGetElementType(LLVMTypeOf(values)), width));
      for (unsigned lane = 0; lane < width; lane++) {
         LLVMValueRef index = LLVMBuildExtractElement(b, indices, tf_int(t, 32, lane), "");
         result = LLVMBuildInsertElement(b, result, LLVMBuildExtractElement(b, values, index, ""),
                                         tf_int(t, 32, lane), "");
      }
      return result;
   }
   if (tf_bit_size(values) == 64) {
      LLVMValueRef high = LLVMBuildLShr(b, values, tf_int_like(values, 32), "");
      LLVMValueRef low =
         tf_resize(t, permute(t, tf_resize(t, values, 32, false), indices), 64, false);
      high = tf_resize(t, permute(t, tf_resize(t, high, 32, false), indices), 64, false);
      return LLVMBuildOr(b, low, LLVMBuildShl(b, high, tf_int_like(high, 32), ""), "");
   }
   if (length == width)
      return tf_intrinsic(t, width == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd",
                          NULL, 0, (LLVMValueRef[]){values, indices}, 2);
   LLVMValueRef low = tf_slice(t, values, 0, 1, length / 2),
                high = tf_slice(t, values, length / 2, 1, length / 2);
   if (width == 16)
      return tf_intrinsic(t, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                          (LLVMValueRef[]){low, indices, high}, 3);
   /* The instruction ignores an index's high bits. */
   LLVMValueRef in_low =
      LLVMBuildIsNull(b, LLVMBuildAnd(b, indices, tf_int_like(indices, length / 2), ""), "");
   low = permute(t, low, indices);
   return LLVMBuildSelect(b, in_low, low, permute(t, high, indices), "");
}

static LLVMValueRef
shuffle(const struct run *run, unsigned piece)
{
   struct tf_translator *t = run->t;
   nir_scalar index = nir_get_scalar(run->intr->src[1].ssa, 0);
   const struct tf_shape *shape = tf_shape_of(t->shapes, index);
   bool is_shared = tf_shape_sharing(t->lanes, shape) != TF_LANE;
   unsigned width = t->lanes->width;
   LLVMValueRef values = source_of(run, 0);
   if (!is_shared && shape->level != TF_LANE && shape->zeros >= util_logbase2(run->length)) {
      int64_t known[TF_MAX_WIDTH];
      for (unsigned lane = 0; lane < width; lane++)
         known[lane] = tf_shape_offset(shape, piece * width + lane) & (run->length - 1);
      return tf_shuffle(t, values, NULL, known, width);
   }
   LLVMValueRef indices = tf_as_int(t, (is_shared ? tf_scalar : tf_vector)(t, index, piece));
   indices = LLVMBuildAnd(t->builder, LLVMBuildFreeze(t->builder, indices, ""),
                          tf_int_like(indices, run->length - 1), "");
   return is_shared ? LLVMBuildExtractElement(t->builder, values, indices, "")
                    : permute(t, values, indices);
}

/* A scalar for all of the run, or a vector of its length. */
static LLVMValueRef
gather_up(const struct run *run, unsigned cluster)
{
   switch (run->intr->intrinsic) {
   case nir_intrinsic_ballot:
      return ballot(run);
   case nir_intrinsic_reduce:
      return reduce_small_clusters(run, cluster);
   default:
      return scan(run);
   }
}

bool
tf_cpu_emit_exchange(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   bool shuffles =
      intr->intrinsic == nir_intrinsic_shuffle || intr->intrinsic == nir_intrinsic_read_invocation;
   if (!shuffles && intr->intrinsic != nir_intrinsic_ballot &&
       !nir_intrinsic_has_reduction_op(intr))
      return false;
   unsigned width = t->lanes->width, cluster = MAX2(t->lanes->subgroup, width);
   if (intr->intrinsic == nir_intrinsic_reduce && nir_intrinsic_cluster_size(intr))
      cluster = nir_intrinsic_cluster_size(intr);
   nir_scalar def = nir_get_scalar(&intr->def, 0);
   struct tf_value result = {tf_part_count(t, tf_shape_of(t->shapes, def))};
   if (intr->intrinsic == nir_intrinsic_reduce && cluster >= width) {
      const struct run chunk = {t, intr, 0, t->lanes->pieces, tf_lane_count(t->lanes)};
      LLVMValueRef totals = total_of_each(&chunk, cluster);
      for (unsigned i = 0; i < result.count; i++)
         result.parts[i] =
            LLVMBuildExtractElement(t->builder, totals, tf_int(t, 32, i * width / cluster), "");
      tf_define(t, def, result);
      return true;
   }
   struct run run = {t, intr, 0, DIV_ROUND_UP(cluster, width), MAX2(cluster, width)};
   for (; run.first < result.count; run.first += run.pieces) {
      LLVMValueRef whole = shuffles ? NULL : gather_up(&run, cluster);
      for (unsigned i = 0; i < run.pieces && run.first + i < result.count; i++)
         result.parts[run.first + i] = shuffles ? shuffle(&run, run.first + i)
                                       : tf_is_vector(whole)
                                          ? tf_slice(t, whole, i * width, 1, width)
                                          : whole;
   }
   tf_define(t, def, result);
   return true;
}
