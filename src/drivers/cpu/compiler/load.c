/* Loads, by the cheapest way that the lanes' addresses allow: one scalar, a block of memory that is
 * then shuffled, a row from each lane, or a gather. What is not known now is tested at run time. */
#include "compiler/nir/strides.h"
#include "drivers/cpu/compiler/access.h"

#define PAGE 4096
#define PREFETCH_DISTANCE 1024
/* Bytes that one permutation picks from, and the most for which several still beat a gather. */
#define WINDOW (2 * TF_MAX_WIDTH * 4)
#define MAX_TABLE (4 * WINDOW)
#define MAX_SAMENESS_DEPTH 8

/* Each way leaves a piece's components in these variables. */
struct load {
   struct tf_access access;
   unsigned piece;
   LLVMValueRef results[NIR_MAX_VEC_COMPONENTS];
};

static void
set_result(const struct load *load, unsigned component, LLVMValueRef vector)
{
   LLVMBuildStore(load->access.t->builder, vector, load->results[component]);
}

/* Every second element of a block. Left to itself, LLVM merges several rounds of this into
 * shuffles of twice the cost. */
static LLVMValueRef
every_second(const struct tf_access *access, LLVMValueRef block, unsigned first, unsigned stride,
             bool is_deep)
{
   struct tf_translator *t = access->t;
   if (!is_deep || access->width != TF_MAX_WIDTH || access->size != 4)
      return tf_slice(t, block, first, 2, access->width * stride / 2);
   int64_t indices[TF_MAX_WIDTH];
   for (unsigned i = 0; i < TF_MAX_WIDTH; i++)
      indices[i] = first + 2 * i;
   LLVMValueRef halves[NIR_MAX_VEC_COMPONENTS / 2];
   for (unsigned i = 0; i < stride / 2; i++) {
      LLVMValueRef arguments[] = {tf_slice(t, block, 2 * i * TF_MAX_WIDTH, 1, TF_MAX_WIDTH),
                                  tf_int_vector(t, 32, indices, TF_MAX_WIDTH),
                                  tf_slice(t, block, (2 * i + 1) * TF_MAX_WIDTH, 1, TF_MAX_WIDTH)};
      halves[i] = tf_intrinsic(t, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, arguments, 3);
   }
   return tf_concatenate(t, halves, stride / 2);
}

/* Splits evens from odds until each component stands alone. For a power-of-two stride that takes
 * far fewer shuffles than picking each component out of the whole. */
static void
unzip(const struct load *load, LLVMValueRef block, unsigned stride, unsigned component,
      unsigned step)
{
   const struct tf_access *access = &load->access;
   if (component >= access->components)
      return;
   if (stride == 1) {
      set_result(load, component, block);
      return;
   }
   for (unsigned i = 0; i < 2; i++)
      unzip(load, every_second(access, block, i, stride, stride * step >= 8), stride / 2,
            component + i * step, 2 * step);
}

/* Words are the cheapest elements to shuffle, and bytes and shorts come out of them by shifts. */
static void
split_rows(const struct load *load, LLVMValueRef block, unsigned stride)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   unsigned per_word = tf_access_per_word(access, stride);
   if (per_word == 1) {
      unzip(load, block, stride, 0, 1);
      return;
   }
   struct load words = {tf_access_as_words(access)};
   for (unsigned i = 0; i < words.access.components; i++)
      words.results[i] = tf_variable(t, LLVMVectorType(words.access.element, access->width));
   unsigned length = access->width * stride;
   block = LLVMBuildBitCast(t->builder, tf_slice(t, block, 0, 1, length),
                            LLVMVectorType(words.access.element, length / per_word), "");
   unzip(&words, block, stride / per_word, 0, 1);
   for (unsigned c = 0; c < access->components; c++) {
      LLVMValueRef word = tf_read_variable(t, words.results[c / per_word]);
      word = LLVMBuildLShr(t->builder, word,
                           tf_int_like(word, (uint64_t)c % per_word * access->size * 8), "");
      set_result(load, c, tf_resize(t, word, access->size * 8, false));
   }
}

static void
distribute(const struct load *load, const struct tf_span *span, LLVMValueRef block)
{
   const struct tf_access *access = &load->access;
   if (util_is_power_of_two_nonzero(span->stride) && !span->has_repeats) {
      split_rows(load, block, span->stride);
      return;
   }
   for (unsigned c = 0; c < access->components; c++) {
      int64_t indices[TF_MAX_WIDTH];
      for (unsigned lane = 0; lane < access->width; lane++)
         indices[lane] = span->places[lane] + c;
      set_result(load, c, tf_shuffle(access->t, block, NULL, indices, access->width));
   }
}

/* The mask, if any, is the span's. */
static void
load_span(const struct load *load, const struct tf_span *span, LLVMValueRef mask)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMTypeRef type = LLVMVectorType(access->element, span->length);
   LLVMValueRef block;
   if (mask) {
      block = tf_intrinsic(
         t, "llvm.masked.load", (LLVMTypeRef[]){type, LLVMTypeOf(span->start)}, 2,
         (LLVMValueRef[]){span->start, tf_access_alignment(access), mask, LLVMConstNull(type)}, 4);
   } else {
      block = tf_access_finish(access, LLVMBuildLoad2(t->builder, type, span->start, ""));
   }
   distribute(load, span, block);
}

/* Needs all lanes active. */
static void
load_whole_span(const struct load *load, const struct tf_span *span, const struct tf_span *padded)
{
   struct tf_translator *t = load->access.t;
   if (padded->length == span->length || tf_cpu(t)->key->isa < TF_CPU_AVX512) {
      load_span(load, span, NULL);
      return;
   }
   int64_t is_inside[TF_MAX_SPAN];
   for (unsigned i = 0; i < padded->length; i++)
      is_inside[i] = i < span->length;
   load_span(load, padded, tf_int_vector(t, 1, is_inside, padded->length));
}

/* So does this, unless it is given offsets at which all lanes may read. */
static void
load_rows(const struct load *load, LLVMValueRef offsets)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   unsigned stride = util_next_power_of_two(access->components);
   LLVMValueRef rows[TF_MAX_WIDTH], memory = offsets ? tf_spill_offsets(t, offsets) : NULL;
   LLVMValueRef column = LLVMGetPoison(LLVMVectorType(access->element, access->width));
   for (unsigned lane = 0; lane < access->width; lane++) {
      LLVMValueRef pointer = tf_access_lane_pointer(access, load->piece, lane, &memory);
      LLVMTypeRef type =
         stride > 1 ? LLVMVectorType(access->element, access->components) : access->element;
      LLVMValueRef row = tf_access_finish(access, LLVMBuildLoad2(t->builder, type, pointer, ""));
      if (stride > 1)
         rows[lane] = tf_slice(t, row, 0, 1, stride);
      else
         column = LLVMBuildInsertElement(t->builder, column, row, tf_int(t, 32, lane), "");
   }
   split_rows(load, stride > 1 ? tf_concatenate(t, rows, access->width) : column, stride);
}

static LLVMValueRef
gather_elements(const struct load *load, LLVMTypeRef element, LLVMValueRef pointers)
{
   const struct tf_access *access = &load->access;
   LLVMTypeRef type = LLVMVectorType(element, access->width);
   LLVMValueRef arguments[] = {pointers, tf_access_alignment(access),
                               tf_access_mask(access, load->piece), LLVMConstNull(type)};
   return tf_intrinsic(access->t, "llvm.masked.gather", (LLVMTypeRef[]){type, LLVMTypeOf(pointers)},
                       2, arguments, 4);
}

/* The bytes or shorts that the low bits of the offsets pick. */
static LLVMValueRef
part_of_words(const struct tf_access *access, LLVMValueRef words, LLVMValueRef offsets)
{
   struct tf_translator *t = access->t;
   LLVMValueRef shift =
      LLVMBuildShl(t->builder, tf_resize(t, offsets, 32, false), tf_int_like(words, 3), "");
   shift = LLVMBuildAnd(t->builder, shift, tf_int_like(words, 24), "");
   return tf_resize(t, LLVMBuildLShr(t->builder, words, shift, ""), access->size * 8, false);
}

/* Processors gather only words. The aligned word around a byte lies in the same page. */
static LLVMValueRef
gather_small(const struct load *load, unsigned component)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   int64_t bytes = (int64_t)component * access->size;
   LLVMValueRef offsets = tf_as_int(t, tf_vector(t, access->offset, load->piece));
   LLVMValueRef origin =
      tf_access_pointer(access, load->piece, tf_int(t, tf_bit_size(offsets), 0), bytes);
   origin = LLVMBuildPtrToInt(b, origin,
                              tf_type_like(origin, LLVMGetElementType(LLVMTypeOf(offsets))), "");
   LLVMValueRef address = LLVMBuildAdd(
      b, offsets, tf_is_vector(origin) ? origin : tf_splat(t, origin, access->width), "");
   LLVMValueRef within = LLVMBuildAnd(b, address, tf_int_like(address, 3), "");
   LLVMValueRef pointers =
      tf_access_pointer(access, load->piece, LLVMBuildSub(b, offsets, within, ""), bytes);
   return part_of_words(access, gather_elements(load, tf_int_type(t, 32), pointers), within);
}

static void
gather(const struct load *load)
{
   const struct tf_access *access = &load->access;
   bool is_small = access->size < 4 && nir_intrinsic_align(access->intr) >= access->size;
   for (unsigned c = 0; c < access->components; c++)
      set_result(load, c,
                 is_small ? gather_small(load, c)
                          : gather_elements(load, access->element,
                                            tf_access_pointers(access, load->piece, c)));
}

static void
gather_pairs(const struct load *load)
{
   const struct tf_access *access = &load->access;
   LLVMValueRef pairs =
      gather_elements(load, tf_int_type(access->t, 64), tf_access_pointers(access, load->piece, 0));
   LLVMTypeRef words = LLVMVectorType(access->element, 2 * access->width);
   unzip(load, LLVMBuildBitCast(access->t->builder, pairs, words, ""), 2, 0, 1);
}

/* Inactive lanes read the row of an active one. That beats a gather for each component. */
static void
load_active_rows(const struct load *load)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMValueRef lanes = t->mask.parts[load->piece];
   LLVMValueRef offsets = tf_as_int(t, tf_vector(t, access->offset, load->piece));
   LLVMBasicBlockRef end = tf_new_block(t);
   for (unsigned c = 0; c < access->components; c++)
      set_result(load, c, LLVMConstNull(LLVMVectorType(access->element, access->width)));
   LLVMValueRef sound =
      LLVMBuildExtractElement(t->builder, offsets, tf_first_lane(t, lanes, end), "");
   load_rows(load,
             LLVMBuildSelect(t->builder, lanes, offsets, tf_splat(t, sound, access->width), ""));
   tf_enter_block(t, end);
}

static void
load_scattered(const struct load *load)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   /* A gather is no faster than its loads one by one, but far less code. */
   bool prefers_rows = tf_cpu(t)->key->isa == TF_CPU_BASELINE ||
                       (!t->is_terse && (access->components > 1 || access->shape.level != TF_LANE));
   bool has_pairs = access->components == 2 && access->size == 4 &&
                    access->shape.level == TF_LANE && tf_cpu(t)->key->isa >= TF_CPU_AVX512;
   if (!prefers_rows) {
      gather(load);
   } else if (!t->mask.count) {
      load_rows(load, NULL);
   } else if (!has_pairs && access->components > 1 && access->shape.level == TF_LANE &&
              !tf_access_has_root_per_lane(access)) {
      load_active_rows(load);
   } else {
      struct tf_fork fork = tf_fork(t, tf_all(t, tf_single(t->mask.parts[load->piece])));
      load_rows(load, NULL);
      tf_fork_otherwise(t, fork);
      (has_pairs ? gather_pairs : gather)(load);
      tf_fork_end(t, fork);
   }
}

static void
load_known_span(const struct load *load, const struct tf_span *span, bool is_within_margin)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   struct tf_span padded = tf_span_pad(access, span);
   if (is_within_margin) {
      load_span(load, &padded, NULL);
      return;
   }
   if (!t->mask.count) {
      load_whole_span(load, span, &padded);
      return;
   }
   LLVMValueRef lanes = t->mask.parts[load->piece];
   if (span->stride == 1 && access->components == 1 &&
       (tf_cpu(t)->key->isa >= TF_CPU_AVX512 ||
        (tf_cpu(t)->key->isa == TF_CPU_AVX2 && access->size >= 4))) {
      load_span(load, span, lanes);
      return;
   }
   struct tf_fork fork = tf_fork(t, tf_all(t, tf_single(lanes)));
   load_whole_span(load, span, &padded);
   tf_fork_otherwise(t, fork);
   if (span->has_repeats || tf_cpu(t)->key->isa < TF_CPU_AVX512)
      gather(load);
   else
      load_span(load, &padded, tf_span_mask(access, &padded, lanes));
   tf_fork_end(t, fork);
}

/* A block may reach past its buffer, but not into the next page. */
static LLVMValueRef
is_safe_to_read(const struct tf_access *access, LLVMValueRef start, unsigned size)
{
   struct tf_translator *t = access->t;
   LLVMValueRef address = LLVMBuildPtrToInt(t->builder, start, tf_int_type(t, 32), "");
   LLVMValueRef in_page = LLVMBuildAnd(t->builder, address, tf_int(t, 32, PAGE - 1), "");
   return LLVMBuildICmp(t->builder, LLVMIntULE, in_page,
                        tf_int(t, 32, access->own_memory ? PAGE : PAGE - size), "");
}

/* Picks words out of a block of a power-of-two size, by the bits of their offsets that lie in it.
 */
static LLVMValueRef
pick_words(const struct tf_access *access, LLVMValueRef start, unsigned size, LLVMValueRef offsets)
{
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   if (size > WINDOW) {
      LLVMValueRef in_low =
         LLVMBuildIsNull(b, LLVMBuildAnd(b, offsets, tf_int_like(offsets, size / 2), ""), "");
      LLVMValueRef low = pick_words(access, start, size / 2, offsets);
      return LLVMBuildSelect(b, in_low, low,
                             pick_words(access,
                                        tf_offset_pointer(t, start, tf_int(t, 64, size / 2)),
                                        size / 2, offsets),
                             "");
   }
   LLVMValueRef block = tf_access_finish(
      access, LLVMBuildLoad2(b, LLVMVectorType(tf_int_type(t, 32), size / 4), start, ""));
   LLVMValueRef indices =
      tf_resize(t, LLVMBuildLShr(b, offsets, tf_int_like(offsets, 2), ""), 32, false);
   LLVMValueRef arguments[] = {tf_slice(t, block, 0, 1, TF_MAX_WIDTH), indices,
                               tf_slice(t, block, TF_MAX_WIDTH, 1, TF_MAX_WIDTH)};
   return tf_intrinsic(t, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, arguments, 3);
}

static LLVMValueRef
pick_elements(const struct tf_access *access, LLVMValueRef start, unsigned size,
              LLVMValueRef offsets)
{
   LLVMValueRef words = pick_words(access, start, size, offsets);
   return access->size == 4 ? words : part_of_words(access, words, offsets);
}

static bool
can_pick(const struct tf_access *access)
{
   return access->width == TF_MAX_WIDTH && access->size <= 4 && access->components == 1 &&
          nir_intrinsic_align(access->intr) >= access->size && !tf_access_has_root_per_lane(access);
}

/* For words that are likely to lie just after the first lane's. */
static void
load_from_window(const struct load *load)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMBuilderRef b = t->builder;
   LLVMValueRef offsets =
      LLVMBuildFreeze(b, tf_as_int(t, tf_vector(t, access->offset, load->piece)), "");
   LLVMValueRef first = LLVMBuildExtractElement(b, offsets, tf_int(t, 32, 0), "");
   LLVMValueRef places = LLVMBuildSub(b, offsets, tf_splat(t, first, access->width), "");
   LLVMValueRef inside = LLVMBuildIsNull(
      b, LLVMBuildAnd(b, places, tf_int_like(places, ~(uint64_t)(WINDOW - access->size)), ""), "");
   inside = LLVMBuildAnd(b, inside, tf_access_mask(access, load->piece), "");
   LLVMValueRef start = tf_access_pointer(access, load->piece, first, 0);

   struct tf_fork fork = tf_fork(
      t, LLVMBuildAnd(b, tf_all(t, tf_single(inside)), is_safe_to_read(access, start, WINDOW), ""));
   set_result(load, 0, pick_elements(access, start, WINDOW, places));
   tf_fork_otherwise(t, fork);
   gather(load);
   tf_fork_end(t, fork);
}

/* The size of a small block from offset 0 that holds every lane's word, or 0. */
static unsigned
table_size(const struct tf_access *access)
{
   if (!can_pick(access) || access->offset.def->bit_size != 32 || access->shape.level != TF_LANE ||
       access->constant % access->size ||
       (access->root.def && tf_shape_of(access->t->shapes, access->root)->level > TF_CHUNK))
      return 0;
   uint32_t last = tf_upper_bound(access->t, access->offset);
   return last <= MAX_TABLE - access->size
             ? MAX2(util_next_power_of_two(last + access->size), WINDOW / 2)
             : 0;
}

/* An active lane reads within the block, so if the block is in one page, all of it can be read. */
static void
load_from_table(const struct load *load, unsigned size)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMValueRef start = tf_access_pointer(access, load->piece, tf_int(t, 32, 0), 0);
   struct tf_fork fork = tf_fork(t, is_safe_to_read(access, start, size));
   set_result(
      load, 0,
      pick_elements(access, start, size, tf_as_int(t, tf_vector(t, access->offset, load->piece))));
   tf_fork_otherwise(t, fork);
   gather(load);
   tf_fork_end(t, fork);
}

/* A loop that hops between places hides from the processor that the next chunks will go on where
 * this one has been. */
static void
prefetch_for_later_chunks(const struct tf_access *access, const struct tf_span *span)
{
   struct tf_translator *t = access->t;
   if (!tf_cpu(t)->key->prefetches || access->own_memory ||
       tf_nir_block_frequency(access->intr->instr.block) == 1)
      return;
   for (unsigned line = 0; line + TF_CPU_CACHE_LINE / 2 <= span->length * access->size;
        line += TF_CPU_CACHE_LINE) {
      LLVMValueRef ahead =
         tf_offset_pointer(t, span->start, tf_int(t, 64, line + PREFETCH_DISTANCE));
      tf_call(t, "llvm.prefetch", ahead, tf_int(t, 32, 0), tf_int(t, 32, 3), tf_int(t, 32, 1));
   }
}

static void
load_from_private_rows(const struct load *load)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   LLVMTypeRef type = LLVMVectorType(access->element, access->width);
   LLVMValueRef result = LLVMConstNull(type);
   for (unsigned i = 0; i < tf_access_private_rows(access); i++) {
      LLVMValueRef start, picks = tf_access_picks_row(access, load->piece, i, &start);
      LLVMValueRef row = tf_access_finish(access, LLVMBuildLoad2(t->builder, type, start, ""));
      result = LLVMBuildSelect(t->builder, picks, row, result, "");
   }
   set_result(load, 0, result);
}

/* Whether each piece has a list of its own, and so waits for the longest. */
static bool
walks_list_by_piece(const struct tf_access *access)
{
   nir_cf_node *loop = access->intr->instr.block->cf_node.parent;
   return access->shape.level == TF_PIECE && loop->type == nir_cf_node_loop &&
          access->t->shapes->merge_levels[nir_cf_node_cf_tree_next(loop)->index] == TF_LANE;
}

static void
load_piece(const struct load *load, bool is_within_margin)
{
   const struct tf_access *access = &load->access;
   struct tf_translator *t = access->t;
   struct tf_span span;
   if (tf_access_span(access, load->piece, &span)) {
      prefetch_for_later_chunks(access, &span);
      /* Past its list's end a piece has a wild address, which makes even an empty load slow. */
      if (walks_list_by_piece(access) && t->mask.count && !is_within_margin)
         span.start = LLVMBuildSelect(t->builder, tf_any(t, tf_single(t->mask.parts[load->piece])),
                                      span.start, t->context[TF_CPU_LOCAL], "");
      load_known_span(load, &span, is_within_margin);
   } else if (tf_access_private_rows(access)) {
      load_from_private_rows(load);
   } else if (table_size(access) &&
              (!access->shape.is_regular || table_size(access) <= 2 * WINDOW)) {
      load_from_table(load, table_size(access));
   } else if (access->shape.level == TF_LANE && access->shape.is_regular && !t->is_terse) {
      tf_note(t, TF_FOUND_TESTED_GATHER);
      tf_cpu(t)->has_scattered_access |= tf_nir_block_frequency(access->intr->instr.block) > 1;
      struct tf_fork fork = tf_fork(t, tf_access_test_packed(access, load->piece, &span));
      load_known_span(load, &span, false);
      tf_fork_otherwise(t, fork);
      if (can_pick(access))
         load_from_window(load);
      else
         load_scattered(load);
      tf_fork_end(t, fork);
   } else {
      tf_note(t, TF_FOUND_GATHER);
      tf_cpu(t)->has_scattered_access |= !tf_is_rarely_run(&access->intr->instr.block->cf_node);
      load_scattered(load);
   }
}

/* A piece without active lanes may have any address, so it reads the thread's own memory instead.
 */
static void
load_shared_by_piece(const struct tf_access *access, const struct tf_shape *result)
{
   struct tf_translator *t = access->t;
   struct tf_value values[NIR_MAX_VEC_COMPONENTS] = {0};
   for (unsigned piece = 0; piece < tf_part_count(t, result); piece++) {
      LLVMValueRef pointer = tf_access_lane_pointer(access, piece, 0, NULL);
      if (t->mask.count && result->level == TF_PIECE && !tf_access_is_within_margin(access))
         pointer = LLVMBuildSelect(t->builder, tf_any(t, tf_single(t->mask.parts[piece])), pointer,
                                   t->context[TF_CPU_LOCAL], "");
      LLVMValueRef whole = NULL;
      if (tf_lane_count(t->lanes) == 1 && access->components >= TF_CPU_WIDE_VECTOR)
         whole = tf_access_finish(
            access, LLVMBuildLoad2(t->builder, LLVMVectorType(access->element, access->components),
                                   pointer, ""));
      for (unsigned c = 0; c < access->components; c++) {
         LLVMValueRef field =
            tf_offset_pointer(t, pointer, tf_int(t, 64, (uint64_t)c * access->size));
         values[c].parts[piece] =
            whole
               ? LLVMBuildExtractElement(t->builder, whole, tf_int(t, 32, c), "")
               : tf_access_finish(access, LLVMBuildLoad2(t->builder, access->element, field, ""));
         values[c].count = piece + 1;
      }
   }
   for (unsigned c = 0; c < access->components; c++)
      tf_define(t, nir_get_scalar(&access->intr->def, c), values[c]);
}

/* Whether all pieces have the same vector, as rows of a group do in what depends on x alone. */
static bool
is_same_in_pieces(struct tf_translator *t, nir_scalar value, unsigned depth)
{
   value = nir_scalar_chase_movs(value);
   const struct tf_shape *shape = tf_shape_of(t->shapes, value);
   bool is_same = shape->level <= TF_CHUNK;
   for (unsigned i = t->lanes->width; is_same && i < tf_lane_count(t->lanes); i++)
      is_same = tf_shape_offset(shape, i) == tf_shape_offset(shape, i - t->lanes->width);
   if (shape->level != TF_LANE || !nir_scalar_is_alu(value) || depth == MAX_SAMENESS_DEPTH)
      return is_same;
   const nir_op_info *info = &nir_op_infos[nir_scalar_alu_op(value)];
   is_same = !info->output_size;
   for (unsigned i = 0; is_same && i < info->num_inputs; i++)
      is_same = is_same_in_pieces(t, nir_scalar_chase_alu_src(value, i), depth + 1);
   return is_same;
}

void
tf_cpu_emit_load(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   struct load load = {tf_access_of(t, intr, &intr->def)};
   const struct tf_access *access = &load.access;
   const struct tf_shape *result = tf_shape_of(t->shapes, nir_get_scalar(&intr->def, 0));
   if (result->level != TF_LANE) {
      load_shared_by_piece(access, result);
      return;
   }
   tf_cpu(t)->has_scattered_access |=
      access->components >= TF_CPU_WIDE_VECTOR || walks_list_by_piece(access);
   bool is_shared = !t->mask.count && intr->intrinsic != nir_intrinsic_load_scratch &&
                    is_same_in_pieces(t, access->offset, 0) &&
                    (!access->root.def || is_same_in_pieces(t, access->root, 0));
   struct tf_value values[NIR_MAX_VEC_COMPONENTS] = {0};
   for (load.piece = 0; load.piece < t->lanes->pieces; load.piece++) {
      if (!load.piece || !is_shared) {
         for (unsigned c = 0; c < access->components; c++)
            load.results[c] = tf_variable(t, LLVMVectorType(access->element, access->width));
         load_piece(&load, tf_access_is_within_margin(access));
      }
      for (unsigned c = 0; c < access->components; c++) {
         values[c].parts[load.piece] = tf_read_variable(t, load.results[c]);
         values[c].count = load.piece + 1;
      }
   }
   for (unsigned c = 0; c < access->components; c++)
      tf_define(t, nir_get_scalar(&intr->def, c), values[c]);
}
