/* Atomics run lane by lane. Local memory belongs to one thread, so there they take no lock.
 * Nor do those of a launch that runs alone. */
#include "drivers/cpu/compiler/access.h"

#define ORDER LLVMAtomicOrderingSequentiallyConsistent

static const struct operation {
   LLVMAtomicRMWBinOp locked;
   LLVMOpcode opcode;
   const char *intrinsic, *reduction;
   int
      identity; /* Its sign fills all bits. For the signed extremes, the top one is then flipped. */
} operations[] = {
   [nir_atomic_op_iadd] = {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, "llvm.vector.reduce.add"},
   [nir_atomic_op_iand] = {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, "llvm.vector.reduce.and", -1},
   [nir_atomic_op_ior] = {LLVMAtomicRMWBinOpOr, LLVMOr, NULL, "llvm.vector.reduce.or"},
   [nir_atomic_op_ixor] = {LLVMAtomicRMWBinOpXor, LLVMXor, NULL, "llvm.vector.reduce.xor"},
   [nir_atomic_op_imin] = {LLVMAtomicRMWBinOpMin, 0, "llvm.smin", "llvm.vector.reduce.smin", -1},
   [nir_atomic_op_imax] = {LLVMAtomicRMWBinOpMax, 0, "llvm.smax", "llvm.vector.reduce.smax"},
   [nir_atomic_op_umin] = {LLVMAtomicRMWBinOpUMin, 0, "llvm.umin", "llvm.vector.reduce.umin", -1},
   [nir_atomic_op_umax] = {LLVMAtomicRMWBinOpUMax, 0, "llvm.umax", "llvm.vector.reduce.umax"},
   [nir_atomic_op_fadd] = {LLVMAtomicRMWBinOpFAdd, LLVMFAdd},
   [nir_atomic_op_xchg] = {LLVMAtomicRMWBinOpXchg},
   [nir_atomic_op_cmpxchg] = {0},
};

/* A swap that expects a constant claims a place, which is often taken already. A load finds that
 * out without a lock, and leaves the line in the other cores' caches. */
static LLVMValueRef
swap_locked(struct tf_translator *t, LLVMValueRef pointer, LLVMValueRef expected, LLVMValueRef new)
{
   LLVMBuilderRef b = t->builder;
   LLVMValueRef found = tf_variable(t, LLVMTypeOf(expected));
   LLVMBasicBlockRef end = tf_new_block(t);
   if (LLVMIsConstant(expected)) {
      LLVMValueRef seen = LLVMBuildLoad2(b, LLVMTypeOf(expected), pointer, "");
      LLVMSetOrdering(seen, ORDER);
      LLVMBuildStore(b, seen, found);
      tf_go_on_if(t, LLVMBuildICmp(b, LLVMIntEQ, seen, expected, ""), end);
   }
   LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(b, pointer, expected, new, ORDER, ORDER, false);
   LLVMBuildStore(b, LLVMBuildExtractValue(b, outcome, 0, ""), found);
   tf_enter_block(t, end);
   return tf_read_variable(t, found);
}

/* Returns what the memory held. For a swap, the first operand is what it is expected to hold. */
static LLVMValueRef
update(const struct tf_access *access, bool locks, LLVMValueRef pointer, LLVMValueRef first,
       LLVMValueRef second)
{
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   const struct operation *operation = &operations[nir_intrinsic_atomic_op(access->intr)];
   if (locks && second)
      return swap_locked(t, pointer, first, second);
   if (operation->opcode == LLVMFAdd)
      first = tf_as_float(t, first);
   if (locks)
      return tf_as_int(t, LLVMBuildAtomicRMW(b, operation->locked, pointer, first, ORDER, false));

   LLVMValueRef old = LLVMBuildLoad2(b, LLVMTypeOf(first), pointer, ""), new = first;
   if (second)
      new = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntEQ, old, first, ""), second, old, "");
   else if (operation->intrinsic)
      new = tf_call(t, operation->intrinsic, old, first);
   else if (operation->opcode)
      new = LLVMBuildBinOp(b, operation->opcode, old, first, "");
   LLVMBuildStore(b, new, pointer);
   return tf_as_int(t, old);
}

static LLVMValueRef
apply(const struct tf_access *access, LLVMValueRef pointer, LLVMValueRef first, LLVMValueRef second)
{
   return update(access, !access->own_memory, pointer, first, second);
}

/* If all lanes update one place and none wants the old value, they can do it as one. */
static void
apply_once(const struct tf_access *access, nir_scalar operand)
{
   struct tf_translator *t = access->t;
   nir_atomic_op op = nir_intrinsic_atomic_op(access->intr);
   uint64_t sign =
      op == nir_atomic_op_imin || op == nir_atomic_op_imax ? 1ull << (access->size * 8 - 1) : 0;
   LLVMValueRef parts[TF_MAX_PIECES];
   for (unsigned piece = 0; piece < t->lanes->pieces; piece++) {
      LLVMValueRef part = tf_as_int(t, tf_vector(t, operand, piece));
      parts[piece] =
         LLVMBuildSelect(t->builder, tf_access_mask(access, piece), part,
                         tf_int_like(part, (uint64_t)operations[op].identity ^ sign), "");
   }
   apply(access, tf_access_lane_pointer(access, 0, 0, NULL),
         tf_call(t, operations[op].reduction, tf_concatenate(t, parts, t->lanes->pieces)), NULL);
}

/* Counters hand out consecutive values: one addition serves the chunk. */
static struct tf_value
add_once(const struct tf_access *access, nir_scalar operand)
{
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   struct tf_value olds = {t->lanes->pieces};
   LLVMValueRef total = tf_int(t, access->size * 8, 0);
   for (unsigned piece = 0; piece < olds.count; piece++) {
      LLVMValueRef own = tf_as_int(t, tf_vector(t, operand, piece)),
                   zero = LLVMConstNull(LLVMTypeOf(own));
      own = LLVMBuildSelect(b, tf_access_mask(access, piece), own, zero, "");
      LLVMValueRef sums = own;
      for (unsigned distance = 1; distance < access->width; distance *= 2) {
         int64_t indices[TF_MAX_WIDTH];
         for (unsigned lane = 0; lane < access->width; lane++)
            indices[lane] = lane < distance ? access->width : lane - distance;
         sums = LLVMBuildAdd(b, sums, tf_shuffle(t, sums, zero, indices, access->width), "");
      }
      olds.parts[piece] =
         LLVMBuildAdd(b, LLVMBuildSub(b, sums, own, ""), tf_splat(t, total, access->width), "");
      total = LLVMBuildAdd(
         b, total, LLVMBuildExtractElement(b, sums, tf_int(t, 32, access->width - 1), ""), "");
   }
   LLVMValueRef start = apply(access, tf_access_lane_pointer(access, 0, 0, NULL), total, NULL);
   for (unsigned piece = 0; piece < olds.count; piece++)
      olds.parts[piece] = LLVMBuildAdd(b, olds.parts[piece], tf_splat(t, start, access->width), "");
   return olds;
}

/* One swap serves the chunk. The lanes add in turn, so the sum is rounded as if each had its own.
 * Needs all lanes active. */
static void
add_floats_once(const struct tf_access *access, nir_scalar operand)
{
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   LLVMValueRef parts[TF_MAX_PIECES];
   for (unsigned piece = 0; piece < t->lanes->pieces; piece++)
      parts[piece] = tf_as_float(t, tf_vector(t, operand, piece));
   LLVMValueRef terms = tf_concatenate(t, parts, t->lanes->pieces);
   LLVMValueRef pointer = tf_access_lane_pointer(access, 0, 0, NULL);

   LLVMBasicBlockRef again = tf_new_block(t);
   tf_enter_block(t, again);
   LLVMValueRef old = LLVMBuildLoad2(b, access->element, pointer, "");
   LLVMValueRef sum =
      tf_as_int(t, tf_intrinsic(t, "llvm.vector.reduce.fadd", (LLVMTypeRef[]){LLVMTypeOf(terms)}, 1,
                                (LLVMValueRef[]){tf_as_float(t, old), terms}, 2));
   if (access->own_memory) {
      LLVMBuildStore(b, sum, pointer);
      return;
   }
   LLVMSetOrdering(old, LLVMAtomicOrderingMonotonic);
   LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(b, pointer, old, sum, ORDER, ORDER, false);
   tf_go_on_if(t, LLVMBuildExtractValue(b, outcome, 1, ""), again);
}

static LLVMValueRef
apply_by_lane(const struct tf_access *access, unsigned piece, nir_scalar first, nir_scalar second)
{
   struct tf_translator *t = access->t;
   LLVMValueRef operands[2] = {tf_as_int(t, tf_vector(t, first, piece)),
                               second.def ? tf_as_int(t, tf_vector(t, second, piece)) : NULL};
   LLVMValueRef tables[2] = {tf_lane_table(t, operands[0]),
                             second.def ? tf_lane_table(t, operands[1]) : NULL};
   LLVMValueRef olds = tf_lane_table(t, LLVMConstNull(LLVMTypeOf(operands[0])));
   bool is_shared = tf_shape_sharing(t->lanes, tf_shape_of(t->shapes, first)) != TF_LANE;
   LLVMValueRef shared = is_shared ? tf_as_int(t, tf_scalar(t, first, piece)) : NULL;

   bool has_two_ways = !access->own_memory && tf_cpu(t)->may_run_alone;
   struct tf_fork fork = {0};
   if (has_two_ways) {
      tf_cpu(t)->atomics = TF_CPU_UNLOCKABLE_ATOMICS;
      fork = tf_fork(t, tf_cpu_is_alone(t));
   }
   for (unsigned way = 0; way <= has_two_ways; way++) {
      if (way)
         tf_fork_otherwise(t, fork);
      struct tf_lane_loop loop = tf_lane_loop_begin(access, piece);
      LLVMValueRef old = update(access, has_two_ways ? way : !access->own_memory, loop.pointer,
                                shared ? shared : tf_lane_entry(t, tables[0], loop.lane),
                                second.def ? tf_lane_entry(t, tables[1], loop.lane) : NULL);
      if (!nir_def_is_unused(&access->intr->def))
         LLVMBuildStore(t->builder, old, tf_lane_entry_pointer(t, olds, loop.lane));
      tf_lane_loop_end(t, &loop);
   }
   if (has_two_ways)
      tf_fork_end(t, fork);
   return tf_read_variable(t, olds);
}

static void
add_floats_to_one_place(const struct tf_access *access, nir_scalar operand)
{
   struct tf_translator *t = access->t;
   for (unsigned piece = 0; piece < t->lanes->pieces; piece++)
      tf_vector(t, operand, piece); /* Brought into scope before the fork. */
   struct tf_fork fork = tf_fork(t, t->mask.count ? tf_all(t, t->mask) : tf_int(t, 1, true));
   add_floats_once(access, operand);
   tf_fork_otherwise(t, fork);
   for (unsigned piece = 0; t->mask.count && piece < t->lanes->pieces; piece++)
      apply_by_lane(access, piece, operand, (nir_scalar){0});
   tf_fork_end(t, fork);
}

/* A group is one thread, so only a fence among groups has work to do. Streaming stores need the
 * strongest. */
void
tf_cpu_emit_fence(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   if (nir_intrinsic_memory_scope(intr) <= SCOPE_WORKGROUP)
      return;
   unsigned semantics = nir_intrinsic_memory_semantics(intr) & NIR_MEMORY_ACQ_REL;
   LLVMAtomicOrdering order = ORDER;
   if (semantics == NIR_MEMORY_ACQUIRE)
      order = LLVMAtomicOrderingAcquire;
   else if (semantics == NIR_MEMORY_RELEASE && !tf_cpu(t)->key->streams)
      order = LLVMAtomicOrderingRelease;
   LLVMBuildFence(t->builder, order, false, "");
}

void
tf_cpu_emit_atomic(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   struct tf_access access = tf_access_of(t, intr, &intr->def);
   nir_atomic_op op = nir_intrinsic_atomic_op(intr);
   nir_src *operands = nir_get_io_offset_src(intr) + 1;
   nir_scalar first = nir_get_scalar(operands[0].ssa, 0), result = nir_get_scalar(&intr->def, 0);
   nir_scalar second =
      op == nir_atomic_op_cmpxchg ? nir_get_scalar(operands[1].ssa, 0) : (nir_scalar){0};
   bool has_one_place = tf_shape_sharing(t->lanes, &access.shape) <= TF_CHUNK;

   struct tf_value olds = {t->lanes->pieces};
   if (tf_shape_of(t->shapes, result)->level != TF_LANE) {
      olds.parts[0] = apply(&access, tf_access_lane_pointer(&access, 0, 0, NULL),
                            tf_as_int(t, tf_scalar(t, first, 0)),
                            second.def ? tf_as_int(t, tf_scalar(t, second, 0)) : NULL);
   } else if (has_one_place && operations[op].reduction && nir_def_is_unused(&intr->def)) {
      apply_once(&access, first);
      return;
   } else if (has_one_place && op == nir_atomic_op_fadd && nir_def_is_unused(&intr->def)) {
      add_floats_to_one_place(&access, first);
      return;
   } else if (has_one_place && op == nir_atomic_op_iadd) {
      olds = add_once(&access, first);
   } else {
      tf_note(t, TF_FOUND_SERIAL_ATOMIC);
      for (unsigned piece = 0; piece < olds.count; piece++)
         olds.parts[piece] = apply_by_lane(&access, piece, first, second);
   }
   tf_define(t, result, olds);
}
