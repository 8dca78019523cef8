#include "drivers/cpu/compiler/access.h"

/* A block is worth loading whole if its lanes use at least one element in so many. */
#define MAX_SPARSENESS 8

static void
find_root(struct tf_access *access)
{
   struct tf_translator *t = access->t;
   switch (access->intr->intrinsic) {
   case nir_intrinsic_load_scratch:
   case nir_intrinsic_store_scratch: {
      LLVMValueRef start = LLVMBuildMul(t->builder, tf_resize(t, t->chunk, 64, false),
                                        tf_int(t, 64, tf_cpu(t)->private_stride), "");
      access->own_memory = tf_offset_pointer(t, t->context[TF_CPU_PRIVATE], start);
      break;
   }
   case nir_intrinsic_load_shared:
   case nir_intrinsic_store_shared:
   case nir_intrinsic_shared_atomic:
   case nir_intrinsic_shared_atomic_swap:
      access->own_memory = t->context[TF_CPU_LOCAL];
      tf_cpu(t)->has_local_memory = true;
      access->constant = nir_intrinsic_base(access->intr);
      break;
   default:
      if (nir_get_io_index_src(access->intr))
         access->root = nir_get_scalar(nir_get_io_index_src(access->intr)->ssa, 0);
   }
}

/* A constant outside the offset's extension can be part of the addressing mode. */
static void
peel_constant(struct tf_access *access)
{
   if (!nir_scalar_is_alu(access->offset) || nir_scalar_alu_op(access->offset) != nir_op_iadd)
      return;
   for (unsigned i = 0; i < 2; i++) {
      nir_scalar term = nir_scalar_chase_movs(nir_scalar_chase_alu_src(access->offset, i));
      if (nir_scalar_is_const(term) && nir_scalar_as_int(term) < TF_SMALL_CONSTANT &&
          nir_scalar_as_int(term) > -TF_SMALL_CONSTANT) {
         access->constant += nir_scalar_as_int(term);
         access->offset = nir_scalar_chase_movs(nir_scalar_chase_alu_src(access->offset, 1 - i));
         return;
      }
   }
}

static bool
is_ordered(const nir_intrinsic_instr *intr)
{
   return nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC);
}

struct tf_access
tf_access_of(struct tf_translator *t, nir_intrinsic_instr *intr, const nir_def *data)
{
   struct tf_access access = {t,
                              intr,
                              t->lanes->width,
                              data->bit_size / 8,
                              data->num_components,
                              tf_int_type(t, data->bit_size)};
   /* NIR has no vectors of some lengths, so a joined access may use only the start of its own. */
   nir_component_mask_t used = nir_intrinsic_has_write_mask(intr) ? nir_intrinsic_write_mask(intr)
                                                                  : nir_def_components_read(data);
   access.components = MAX2(util_last_bit(used), 1);
   find_root(&access);
   if (!access.own_memory && (nir_intrinsic_has_atomic_op(intr) || is_ordered(intr)))
      tf_cpu(t)->atomics = MAX2(tf_cpu(t)->atomics, TF_CPU_LOCKED_ATOMICS);
   access.offset = nir_scalar_resolved(nir_get_io_offset_src(intr)->ssa, 0);
   peel_constant(&access);
   access.shape = *tf_shape_of(t->shapes, access.offset);
   if (access.root.def) {
      enum tf_level level = tf_shape_sharing(t->lanes, tf_shape_of(t->shapes, access.root));
      access.shape.level = MAX2(access.shape.level, level);
      if (level == TF_LANE)
         access.shape = (struct tf_shape){TF_LANE};
      /* Brought into scope before any fork. */
      tf_base(t, access.root, 0);
   }
   tf_base(t, access.offset, 0);
   return access;
}

bool
tf_access_has_root_per_lane(const struct tf_access *access)
{
   return access->root.def &&
          tf_shape_sharing(access->t->lanes, tf_shape_of(access->t->shapes, access->root)) ==
             TF_LANE;
}

static LLVMValueRef
to_pointer(struct tf_translator *t, LLVMValueRef address)
{
   return LLVMBuildIntToPtr(t->builder, tf_as_int(t, address),
                            tf_type_like(address, LLVMPointerTypeInContext(t->llvm, 0)), "");
}

LLVMValueRef
tf_access_pointer(const struct tf_access *access, unsigned piece, LLVMValueRef offset,
                  int64_t bytes)
{
   struct tf_translator *t = access->t;
   LLVMValueRef root = access->own_memory, constant = tf_int(t, 64, access->constant + bytes);
   if (access->root.def)
      root = to_pointer(
         t, (tf_access_has_root_per_lane(access) ? tf_vector : tf_scalar)(t, access->root, piece));
   if (!root)
      return tf_offset_pointer(t, to_pointer(t, offset), constant);
   offset = tf_resize(t, tf_as_int(t, offset), 64, true);
   /* A gather takes one scalar and a vector of indices. */
   if (tf_is_vector(offset))
      return tf_offset_pointer(t, tf_offset_pointer(t, root, constant), offset);
   return tf_offset_pointer(t, tf_offset_pointer(t, root, offset), constant);
}

LLVMValueRef
tf_access_pointers(const struct tf_access *access, unsigned piece, unsigned component)
{
   return tf_access_pointer(access, piece, tf_vector(access->t, access->offset, piece),
                            (int64_t)component * access->size);
}

/* The base plus a lane's offset can wrap in 32 bits; a small offset added later makes up for that.
 */
static LLVMValueRef
pointer_from_base(const struct tf_access *access, unsigned piece, int64_t lane_offset)
{
   struct tf_translator *t = access->t;
   int64_t near = lane_offset % TF_SMALL_CONSTANT;
   LLVMValueRef base = tf_as_int(t, tf_base(t, access->offset, piece));
   return tf_access_pointer(
      access, piece, LLVMBuildAdd(t->builder, base, tf_int_like(base, lane_offset - near), ""),
      near);
}

/* Loads take one of several ports; moves out of a vector all take the same. */
LLVMValueRef
tf_spill_offsets(struct tf_translator *t, LLVMValueRef offsets)
{
   LLVMValueRef memory = tf_variable(t, LLVMTypeOf(offsets));
   LLVMSetVolatile(LLVMBuildStore(t->builder, offsets, memory), true);
   return memory;
}

LLVMValueRef
tf_access_lane_pointer(const struct tf_access *access, unsigned piece, unsigned lane,
                       LLVMValueRef *memory)
{
   struct tf_translator *t = access->t;
   if (access->shape.level != TF_LANE)
      return pointer_from_base(access, piece,
                               tf_shape_offset(&access->shape, piece * access->width + lane));
   if (tf_access_has_root_per_lane(access))
      return LLVMBuildExtractElement(t->builder, tf_access_pointers(access, piece, 0),
                                     tf_int(t, 32, lane), "");

   if (!*memory)
      *memory = tf_spill_offsets(t, tf_as_int(t, tf_vector(t, access->offset, piece)));
   LLVMTypeRef type = LLVMGetElementType(LLVMGetAllocatedType(*memory));
   LLVMValueRef entry =
      LLVMBuildGEP2(t->builder, type, *memory, (LLVMValueRef[]){tf_int(t, 32, lane)}, 1, "");
   LLVMValueRef offset = LLVMBuildLoad2(t->builder, type, entry, "");
   LLVMSetVolatile(offset, true);
   return tf_access_pointer(access, piece, offset, 0);
}

LLVMValueRef
tf_access_mask(const struct tf_access *access, unsigned piece)
{
   struct tf_translator *t = access->t;
   return t->mask.count ? t->mask.parts[piece] : tf_splat(t, tf_int(t, 1, true), access->width);
}

unsigned
tf_access_private_rows(const struct tf_access *access)
{
   unsigned rows = DIV_ROUND_UP(tf_cpu(access->t)->nir->scratch_size, TF_CPU_PRIVATE_WORD);
   return tf_cpu_picks_private_rows(tf_cpu(access->t)->nir, access->intr, access->width) &&
                access->shape.level == TF_LANE
             ? rows
             : 0;
}

LLVMValueRef
tf_access_picks_row(const struct tf_access *access, unsigned piece, unsigned row,
                    LLVMValueRef *start)
{
   struct tf_translator *t = access->t;
   int64_t first = (int64_t)(row * tf_lane_count(t->lanes) + piece * access->width) * access->size;
   int64_t offsets[TF_MAX_WIDTH];
   for (unsigned lane = 0; lane < access->width; lane++)
      offsets[lane] = first + (int64_t)lane * access->size - access->constant;
   *start = tf_offset_pointer(t, access->own_memory, tf_int(t, 64, first));
   LLVMValueRef own =
      LLVMBuildFreeze(t->builder, tf_as_int(t, tf_vector(t, access->offset, piece)), "");
   return LLVMBuildICmp(t->builder, LLVMIntEQ, own, tf_int_vector(t, 32, offsets, access->width),
                        "");
}

unsigned
tf_access_per_word(const struct tf_access *access, unsigned stride)
{
   return access->size < 4 && stride * access->size >= 8 ? 4 / access->size : 1;
}

struct tf_access
tf_access_as_words(const struct tf_access *access)
{
   struct tf_access words = *access;
   words.components = DIV_ROUND_UP(access->components * access->size, 4);
   words.size = 4;
   words.element = tf_int_type(access->t, 32);
   return words;
}

static void
fill_owners(const struct tf_access *access, struct tf_span *span)
{
   memset(span->owners, -1, sizeof(span->owners));
   unsigned owned = 0;
   span->stride =
      access->width > 1 ? MAX2(span->places[1] - span->places[0], 0) : access->components;
   for (unsigned lane = 0; lane < access->width; lane++) {
      if (span->places[lane] != (int64_t)lane * span->stride)
         span->stride = 0;
      for (unsigned c = 0; c < access->components; c++) {
         owned += span->owners[span->places[lane] + c] < 0;
         span->owners[span->places[lane] + c] = c * access->width + lane;
      }
   }
   span->has_gaps = owned < span->length;
   span->has_repeats = owned < access->width * access->components;
}

bool
tf_access_span(const struct tf_access *access, unsigned piece, struct tf_span *span)
{
   if (access->shape.level == TF_LANE)
      return false;
   int64_t low = INT64_MAX, high = INT64_MIN;
   for (unsigned lane = 0; lane < access->width; lane++) {
      span->places[lane] = tf_shape_offset(&access->shape, piece * access->width + lane);
      low = MIN2(low, span->places[lane]);
      high = MAX2(high, span->places[lane]);
   }
   uint64_t length = ((uint64_t)high - low) / access->size;
   if (length >= MIN2(access->width * access->components * MAX_SPARSENESS,
                      TF_MAX_SPAN - access->components + 1))
      return false;
   for (unsigned lane = 0; lane < access->width; lane++) {
      if ((span->places[lane] - low) % access->size)
         return false;
      span->places[lane] = (span->places[lane] - low) / access->size;
   }
   span->length = length + access->components;
   span->start = pointer_from_base(access, piece, low);
   fill_owners(access, span);
   return true;
}

struct tf_span
tf_span_pad(const struct tf_access *access, const struct tf_span *span)
{
   struct tf_span padded = *span;
   unsigned vector = tf_cpu_vector_width(tf_cpu(access->t)->key->isa) * 4 / access->size;
   padded.length =
      span->length < vector ? util_next_power_of_two(span->length) : align(span->length, vector);
   padded.has_gaps |= padded.length > span->length;
   return padded;
}

LLVMValueRef
tf_access_test_packed(const struct tf_access *access, unsigned piece, struct tf_span *span)
{
   struct tf_translator *t = access->t;
   int64_t steps[TF_MAX_WIDTH];
   for (unsigned lane = 0; lane < access->width; lane++) {
      span->places[lane] = (int64_t)lane * access->components;
      steps[lane] = span->places[lane] * access->size;
   }
   span->length = access->width * access->components;
   fill_owners(access, span);

   LLVMValueRef offsets =
      LLVMBuildFreeze(t->builder, tf_as_int(t, tf_vector(t, access->offset, piece)), "");
   LLVMValueRef first = LLVMBuildExtractElement(t->builder, offsets, tf_int(t, 32, 0), "");
   span->start = tf_access_pointer(access, piece, first, 0);
   LLVMValueRef packed =
      LLVMBuildAdd(t->builder, tf_splat(t, first, access->width),
                   tf_int_vector(t, tf_bit_size(first), steps, access->width), "");
   LLVMValueRef strays =
      LLVMBuildAnd(t->builder, LLVMBuildICmp(t->builder, LLVMIntNE, offsets, packed, ""),
                   tf_access_mask(access, piece), "");
   return LLVMBuildNot(t->builder, tf_any(t, tf_single(strays)), "");
}

LLVMValueRef
tf_span_mask(const struct tf_access *access, const struct tf_span *span, LLVMValueRef lanes)
{
   int64_t indices[TF_MAX_SPAN];
   for (unsigned i = 0; i < span->length; i++)
      indices[i] = span->owners[i] < 0 ? access->width : span->owners[i] % access->width;
   return tf_shuffle(access->t, lanes, LLVMConstNull(LLVMTypeOf(lanes)), indices, span->length);
}

static unsigned
alignment(const struct tf_access *access)
{
   return MIN2(nir_intrinsic_align(access->intr), access->size);
}

LLVMValueRef
tf_access_alignment(const struct tf_access *access)
{
   return tf_int(access->t, 32, alignment(access));
}

LLVMValueRef
tf_access_finish(const struct tf_access *access, LLVMValueRef instruction)
{
   LLVMSetAlignment(instruction, alignment(access));
   LLVMSetVolatile(instruction, !access->own_memory && is_ordered(access->intr));
   return instruction;
}

LLVMValueRef
tf_slice(struct tf_translator *t, LLVMValueRef vector, unsigned first, unsigned stride,
         unsigned count)
{
   int64_t indices[count];
   for (unsigned i = 0; i < count; i++)
      indices[i] = first + i * stride < LLVMGetVectorSize(LLVMTypeOf(vector))
                      ? (int)(first + i * stride)
                      : -1;
   return tf_shuffle(t, vector, NULL, indices, count);
}

LLVMValueRef
tf_concatenate(struct tf_translator *t, const LLVMValueRef *vectors, unsigned count)
{
   if (count == 1)
      return vectors[0];
   unsigned each = LLVMGetVectorSize(LLVMTypeOf(vectors[0])),
            half = util_next_power_of_two(count) / 2;
   LLVMValueRef low = tf_concatenate(t, vectors, half);
   LLVMValueRef high =
      tf_slice(t, tf_concatenate(t, vectors + half, count - half), 0, 1, half * each);
   int64_t indices[count * each];
   for (unsigned i = 0; i < count * each; i++)
      indices[i] = i;
   return tf_shuffle(t, low, high, indices, count * each);
}

struct tf_fork
tf_fork(struct tf_translator *t, LLVMValueRef condition)
{
   struct tf_fork fork = {tf_new_block(t), tf_new_block(t)};
   condition = tf_call(t, "llvm.expect", condition, tf_int(t, 1, true));
   tf_go_on_if(t, condition, fork.otherwise);
   return fork;
}

void
tf_fork_otherwise(struct tf_translator *t, struct tf_fork fork)
{
   LLVMBuildBr(t->builder, fork.end);
   LLVMPositionBuilderAtEnd(t->builder, fork.otherwise);
}

void
tf_fork_end(struct tf_translator *t, struct tf_fork fork)
{
   tf_enter_block(t, fork.end);
}

bool
tf_access_is_within_margin(const struct tf_access *access)
{
   if (!access->own_memory || access->shape.level > TF_CHUNK)
      return false;
   const int64_t reach = TF_CPU_MARGIN / 2 - TF_MAX_SPAN;
   for (unsigned lane = 0; lane < tf_lane_count(access->t->lanes); lane++) {
      int64_t distance = tf_shape_offset(&access->shape, lane) - tf_shape_offset(&access->shape, 0);
      if (distance > reach || distance < -reach)
         return false;
   }
   return true;
}
