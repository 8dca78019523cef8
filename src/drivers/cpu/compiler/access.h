/* What loads, stores and atomics share: where each lane's bytes are. */
#pragma once

#include "drivers/cpu/compiler/backend.h"

/* Elements that one piece may read or write as a block, gaps included. */
#define TF_MAX_SPAN (TF_MAX_WIDTH * NIR_MAX_VEC_COMPONENTS)

/* An address is the root, plus the offset, plus the constant. */
struct tf_access {
   struct tf_translator *t;
   nir_intrinsic_instr *intr;
   unsigned width, size, components; /* Lanes; bytes of a component; components. */
   LLVMTypeRef element;

   LLVMValueRef own_memory; /* The root, of local or private memory: no other thread sees that. */
   nir_scalar root;         /* Otherwise. Without a def, the offset is a whole address. */
   nir_scalar offset;
   int64_t constant;
   struct tf_shape shape; /* Of the sum. */
};

struct tf_access tf_access_of(struct tf_translator *t, nir_intrinsic_instr *intr,
                              const nir_def *data);

bool tf_access_has_root_per_lane(const struct tf_access *access);

/* The address that an offset, a scalar or a vector, gives in a piece, plus some bytes. */
LLVMValueRef tf_access_pointer(const struct tf_access *access, unsigned piece, LLVMValueRef offset,
                               int64_t bytes);

/* Each lane's address of a component. */
LLVMValueRef tf_access_pointers(const struct tf_access *access, unsigned piece, unsigned component);

/* The address of one lane. Vectors of offsets pass through `memory`, which starts as NULL. */
LLVMValueRef tf_access_lane_pointer(const struct tf_access *access, unsigned piece, unsigned lane,
                                    LLVMValueRef *memory);
/* Such memory, with other offsets than the access's own. */
LLVMValueRef tf_spill_offsets(struct tf_translator *t, LLVMValueRef offsets);

/* The piece's mask; all ones if there is none. */
LLVMValueRef tf_access_mask(const struct tf_access *access, unsigned piece);

/* Whether even inactive lanes point into the thread's own memory, as they are near an active one.
 */
bool tf_access_is_within_margin(const struct tf_access *access);

/* If the access is to a word of so little private memory that visiting each of its rows beats a
 * gather, their number; else 0. */
unsigned tf_access_private_rows(const struct tf_access *access);

/* The lanes that reach a row, and where the piece's part of it starts. */
LLVMValueRef tf_access_picks_row(const struct tf_access *access, unsigned piece, unsigned row,
                                 LLVMValueRef *start);

/* How many components to shuffle as one word, in rows of so many elements; 1 for each alone. */
unsigned tf_access_per_word(const struct tf_access *access, unsigned stride);
/* The same bytes as whole words, for shuffling alone. */
struct tf_access tf_access_as_words(const struct tf_access *access);

/* A run of elements that holds all that a piece reaches. */
struct tf_span {
   LLVMValueRef start;
   unsigned length;
   int64_t places[TF_MAX_WIDTH]; /* Of each lane's first component. */
   int64_t owners[TF_MAX_SPAN];  /* Of each element: component * width + lane, or -1. */
   bool has_gaps, has_repeats;
   unsigned stride; /* Between neighbouring lanes' places, if that is constant and positive. */
};

/* Returns false if the lanes' offsets are not constants, or lie too far apart. */
bool tf_access_span(const struct tf_access *access, unsigned piece, struct tf_span *span);

/* Lengthens it to whole machine vectors; an odd length would be moved in many small parts. */
struct tf_span tf_span_pad(const struct tf_access *access, const struct tf_span *span);

/* Whether, at run time, each lane starts where the one before ends. The span holds if so. */
LLVMValueRef tf_access_test_packed(const struct tf_access *access, unsigned piece,
                                   struct tf_span *span);

/* Which of a span's elements belong to active lanes. It must have no repeats. */
LLVMValueRef tf_span_mask(const struct tf_access *access, const struct tf_span *span,
                          LLVMValueRef lanes);

/* Gives a load or a store the alignment that is known, and keeps it volatile if it must be. */
LLVMValueRef tf_access_finish(const struct tf_access *access, LLVMValueRef instruction);
LLVMValueRef tf_access_alignment(const struct tf_access *access);

/* Joins vectors of one type, end to end. */
LLVMValueRef tf_concatenate(struct tf_translator *t, const LLVMValueRef *vectors, unsigned count);
/* Elements first, first + stride, and so on. */
LLVMValueRef tf_slice(struct tf_translator *t, LLVMValueRef vector, unsigned first, unsigned stride,
                      unsigned count);

/* Two ways through the code, of which the first is likely. */
struct tf_fork {
   LLVMBasicBlockRef otherwise, end;
};
struct tf_fork tf_fork(struct tf_translator *t, LLVMValueRef condition);
void tf_fork_otherwise(struct tf_translator *t, struct tf_fork fork);
void tf_fork_end(struct tf_translator *t, struct tf_fork fork);

/* The index of the first lane that is set. If none is, the code goes to `otherwise`. */
LLVMValueRef tf_first_lane(struct tf_translator *t, LLVMValueRef lanes,
                           LLVMBasicBlockRef otherwise);

/* A loop over the active lanes of a piece. */
struct tf_lane_loop {
   LLVMValueRef lane, pointer;
   LLVMValueRef remaining;
   LLVMBasicBlockRef body, end;
};
struct tf_lane_loop tf_lane_loop_begin(const struct tf_access *access, unsigned piece);
void tf_lane_loop_end(struct tf_translator *t, const struct tf_lane_loop *loop);

/* A vector, put where the loop can reach its elements. */
LLVMValueRef tf_lane_table(struct tf_translator *t, LLVMValueRef vector);
LLVMValueRef tf_lane_entry_pointer(struct tf_translator *t, LLVMValueRef table, LLVMValueRef lane);
LLVMValueRef tf_lane_entry(struct tf_translator *t, LLVMValueRef table, LLVMValueRef lane);
