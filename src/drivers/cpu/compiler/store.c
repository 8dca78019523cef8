/* Stores, by the same ways as loads. Where lanes write to one place, any of them may win. */
#include "drivers/cpu/compiler/access.h"

struct store {
   struct tf_access access;
   unsigned piece;
   LLVMValueRef components[NIR_MAX_VEC_COMPONENTS];
};

/* The reverse of a load's unzip: component c of lane l goes to l * stride + c. */
static LLVMValueRef
zip(const struct store *store, unsigned stride, unsigned component, unsigned step)
{
   const struct tf_access *access = &store->access;
   unsigned length = access->width * stride;
   if (component >= access->components)
      return LLVMGetPoison(LLVMVectorType(access->element, length));
   if (stride == 1)
      return store->components[component];
   int64_t indices[TF_MAX_SPAN];
   for (unsigned i = 0; i < length; i++)
      indices[i] = i / 2 + i % 2 * (length / 2);
   LLVMValueRef evens = zip(store, stride / 2, component, 2 * step);
   return tf_shuffle(access->t, evens, zip(store, stride / 2, component + step, 2 * step), indices,
                     length);
}

/* The reverse of a load's split_rows. */
static LLVMValueRef
join_rows(const struct store *store, unsigned stride)
{
   const struct tf_access *access = &store->access;
   struct tf_translator *t = access->t;
   unsigned per_word = tf_access_per_word(access, stride);
   if (per_word == 1)
      return zip(store, stride, 0, 1);
   struct store words = {tf_access_as_words(access)};
   for (unsigned c = 0; c < access->components; c++) {
      /* One undefined component must not spoil the others in its word. */
      LLVMValueRef part =
         tf_resize(t, LLVMBuildFreeze(t->builder, store->components[c], ""), 32, false);
      part = LLVMBuildShl(t->builder, part,
                          tf_int_like(part, (uint64_t)c % per_word * access->size * 8), "");
      LLVMValueRef *word = &words.components[c / per_word];
      *word = *word ? LLVMBuildOr(t->builder, *word, part, "") : part;
   }
   return LLVMBuildBitCast(t->builder, zip(&words, stride / per_word, 0, 1),
                           LLVMVectorType(access->element, access->width * stride), "");
}

static LLVMValueRef
assemble(const struct store *store, const struct tf_span *span)
{
   const struct tf_access *access = &store->access;
   if (span->length == span->stride * access->width && util_is_power_of_two_nonzero(span->stride))
      return join_rows(store, span->stride);
   return tf_shuffle(access->t, tf_concatenate(access->t, store->components, access->components),
                     NULL, span->owners, span->length);
}

static void
store_masked(const struct tf_access *access, LLVMValueRef block, LLVMValueRef start,
             LLVMValueRef mask)
{
   tf_intrinsic(access->t, "llvm.masked.store",
                (LLVMTypeRef[]){LLVMTypeOf(block), LLVMTypeOf(start)}, 2,
                (LLVMValueRef[]){block, start, tf_access_alignment(access), mask}, 4);
}

/* Lines that nothing will read while they are cached need not be fetched before they are written.
 */
static bool
may_stream(const struct tf_access *access, const struct tf_span *span)
{
   return tf_cpu(access->t)->key->streams && access->root.def &&
          nir_intrinsic_access(access->intr) & ACCESS_NON_READABLE && !span->has_gaps &&
          span->length * access->size % TF_CPU_CACHE_LINE == 0;
}

static void
store_whole(const struct tf_access *access, const struct tf_span *span, LLVMValueRef block)
{
   struct tf_translator *t = access->t;
   if (!may_stream(access, span)) {
      tf_access_finish(access, LLVMBuildStore(t->builder, block, span->start));
      return;
   }
   LLVMValueRef address = LLVMBuildPtrToInt(t->builder, span->start, tf_int_type(t, 32), "");
   struct tf_fork fork = tf_fork(
      t, LLVMBuildIsNull(
            t->builder, LLVMBuildAnd(t->builder, address, tf_int(t, 32, TF_CPU_CACHE_LINE - 1), ""),
            ""));
   LLVMValueRef streaming = LLVMBuildStore(t->builder, block, span->start);
   LLVMSetAlignment(streaming, TF_CPU_CACHE_LINE);
   LLVMMetadataRef one = LLVMValueAsMetadata(tf_int(t, 32, 1));
   LLVMSetMetadata(streaming,
                   LLVMGetMDKindIDInContext(t->llvm, "nontemporal", strlen("nontemporal")),
                   LLVMMetadataAsValue(t->llvm, LLVMMDNodeInContext2(t->llvm, &one, 1)));
   tf_cpu(t)->has_streamed = true;
   tf_fork_otherwise(t, fork);
   /* Volatile, or LLVM would merge the two stores into a plain one. */
   LLVMSetVolatile(tf_access_finish(access, LLVMBuildStore(t->builder, block, span->start)), true);
   tf_fork_end(t, fork);
}

static void
store_active_lanes(const struct store *store)
{
   const struct tf_access *access = &store->access;
   struct tf_translator *t = access->t;
   LLVMValueRef values[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < access->components; c++)
      values[c] = tf_lane_table(t, store->components[c]);
   struct tf_lane_loop loop = tf_lane_loop_begin(access, store->piece);
   for (unsigned c = 0; c < access->components; c++) {
      LLVMValueRef field =
         tf_offset_pointer(t, loop.pointer, tf_int(t, 64, (uint64_t)c * access->size));
      tf_access_finish(access,
                       LLVMBuildStore(t->builder, tf_lane_entry(t, values[c], loop.lane), field));
   }
   tf_lane_loop_end(t, &loop);
}

/* Needs all lanes active. */
static void
store_rows(const struct store *store)
{
   const struct tf_access *access = &store->access;
   struct tf_translator *t = access->t;
   unsigned stride = util_next_power_of_two(access->components);
   LLVMValueRef rows = join_rows(store, stride), memory = NULL;
   for (unsigned lane = 0; lane < access->width; lane++) {
      LLVMValueRef row = stride > 1
                            ? tf_slice(t, rows, lane * stride, 1, access->components)
                            : LLVMBuildExtractElement(t->builder, rows, tf_int(t, 32, lane), "");
      tf_access_finish(access,
                       LLVMBuildStore(t->builder, row,
                                      tf_access_lane_pointer(access, store->piece, lane, &memory)));
   }
}

/* Scatter instructions are slower than either. */
static void
store_scattered(const struct store *store)
{
   if (store->access.t->mask.count || store->access.t->is_terse)
      store_active_lanes(store);
   else
      store_rows(store);
}

static void
store_span(const struct store *store, const struct tf_span *span, bool is_within_margin)
{
   const struct tf_access *access = &store->access;
   struct tf_translator *t = access->t;
   bool has_masks = tf_cpu(t)->key->isa >= TF_CPU_AVX512;
   if (span->has_gaps && !has_masks && !is_within_margin) {
      tf_note(t, TF_FOUND_SCATTER);
      store_scattered(store);
      return;
   }
   LLVMValueRef block = assemble(store, span), lanes = tf_access_mask(access, store->piece);
   if (!t->mask.count && !span->has_gaps) {
      store_whole(access, span, block);
   } else if (is_within_margin) {
      /* A later load can take its bytes straight from a whole store, but waits for a masked one. */
      LLVMValueRef old =
         tf_access_finish(access, LLVMBuildLoad2(t->builder, LLVMTypeOf(block), span->start, ""));
      store_whole(access, span,
                  LLVMBuildSelect(t->builder, tf_span_mask(access, span, lanes), block, old, ""));
   } else if (span->has_gaps ||
              (has_masks && access->components == 1 && !may_stream(access, span))) {
      store_masked(access, block, span->start, tf_span_mask(access, span, lanes));
   } else {
      struct tf_fork fork = tf_fork(t, tf_all(t, tf_single(lanes)));
      store_whole(access, span, block);
      tf_fork_otherwise(t, fork);
      if (has_masks)
         store_masked(access, block, span->start, tf_span_mask(access, span, lanes));
      else
         store_active_lanes(store);
      tf_fork_end(t, fork);
   }
}

static void
store_to_private_rows(const struct store *store)
{
   const struct tf_access *access = &store->access;
   LLVMBuilderRef b = access->t->builder;
   for (unsigned i = 0; i < tf_access_private_rows(access); i++) {
      LLVMValueRef start, picks = tf_access_picks_row(access, store->piece, i, &start);
      picks = LLVMBuildAnd(b, picks, tf_access_mask(access, store->piece), "");
      LLVMValueRef row =
         tf_access_finish(access, LLVMBuildLoad2(b, LLVMTypeOf(store->components[0]), start, ""));
      row = LLVMBuildSelect(b, picks, store->components[0], row, "");
      tf_access_finish(access, LLVMBuildStore(b, row, start));
   }
}

static void
store_piece(const struct store *store)
{
   const struct tf_access *access = &store->access;
   struct tf_translator *t = access->t;
   struct tf_span span;
   bool is_span = tf_access_span(access, store->piece, &span);
   if (is_span && span.has_gaps)
      span = tf_span_pad(access, &span);
   if (is_span && (!span.has_repeats || !t->mask.count)) {
      store_span(store, &span, tf_access_is_within_margin(access));
   } else if (is_span && tf_cpu(t)->components > 1) {
      /* Of the lanes that share a place, the one that writes it must be active. */
      struct tf_fork fork = tf_fork(t, tf_all(t, tf_single(t->mask.parts[store->piece])));
      store_span(store, &span, false);
      tf_fork_otherwise(t, fork);
      store_active_lanes(store);
      tf_fork_end(t, fork);
   } else if (tf_access_private_rows(access)) {
      store_to_private_rows(store);
   } else if (access->shape.level == TF_LANE && access->shape.is_regular && !t->is_terse) {
      tf_note(t, TF_FOUND_TESTED_SCATTER);
      struct tf_fork fork = tf_fork(t, tf_access_test_packed(access, store->piece, &span));
      store_span(store, &span, false);
      tf_fork_otherwise(t, fork);
      store_scattered(store);
      tf_fork_end(t, fork);
   } else {
      tf_note(t, TF_FOUND_SCATTER);
      tf_cpu(t)->has_scattered_access = true;
      store_scattered(store);
   }
}

/* The lanes of a piece agree on the address, so the first that is active writes for all. */
static void
store_once(const struct tf_access *access, nir_def *data, unsigned piece, bool may_be_empty)
{
   struct tf_translator *t = access->t;
   LLVMBasicBlockRef end = tf_new_block(t);
   LLVMValueRef lane =
      may_be_empty ? tf_first_lane(t, t->mask.parts[piece], end) : tf_int(t, 32, 0);
   LLVMValueRef pointer = tf_access_lane_pointer(access, piece, 0, NULL);
   for (unsigned c = 0; c < access->components; c++) {
      nir_scalar component = nir_get_scalar(data, c);
      LLVMValueRef value =
         tf_shape_sharing(t->lanes, tf_shape_of(t->shapes, component)) == TF_LANE
            ? LLVMBuildExtractElement(t->builder, tf_vector(t, component, piece), lane, "")
            : tf_scalar(t, component, piece);
      tf_access_finish(
         access,
         LLVMBuildStore(t->builder, value,
                        tf_offset_pointer(t, pointer, tf_int(t, 64, (uint64_t)c * access->size))));
   }
   tf_enter_block(t, end);
}

void
tf_cpu_emit_store(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   nir_def *data = intr->src[0].ssa;
   struct store store = {tf_access_of(t, intr, data)};
   enum tf_level level = tf_shape_sharing(t->lanes, &store.access.shape), data_level = TF_GROUP;
   for (unsigned c = 0; c < store.access.components; c++) {
      data_level = MAX2(
         data_level, tf_shape_sharing(t->lanes, tf_shape_of(t->shapes, nir_get_scalar(data, c))));
      /* Brought into scope before any fork. */
      tf_base(t, nir_get_scalar(data, c), 0);
   }
   if (level <= TF_CHUNK && (data_level <= TF_CHUNK || !t->mask.count)) {
      store_once(&store.access, data, 0, false);
      return;
   }
   for (store.piece = 0; store.piece < t->lanes->pieces; store.piece++) {
      if (level != TF_LANE) {
         store_once(&store.access, data, store.piece, t->mask.count);
         continue;
      }
      for (unsigned c = 0; c < store.access.components; c++)
         store.components[c] = tf_as_int(t, tf_vector(t, nir_get_scalar(data, c), store.piece));
      store_piece(&store);
   }
}
