/* NIR to LLVM IR, for any layout of lanes (lanes.h). This part knows values, arithmetic, control
 * flow and calls. A back end adds the kernel's entry, memory, ids and all other intrinsics.
 *
 * Code only runs while at least one lane of its chunk is active. Inactive lanes hold rubbish. */
#pragma once

#include <llvm-c/Core.h>

#include "drivers/common/compiler/findings.h"
#include "drivers/common/compiler/shapes.h"

#define TF_MAX_CONTEXT 12

/* One part for each piece, or a single one if the chunk shares it. */
struct tf_value {
   unsigned count;
   LLVMValueRef parts[TF_MAX_PIECES];
};

struct tf_translator;

struct tf_backend {
   /* Intrinsics, texture instructions and any calls that are its own; returns false for one that it
    * does not know. It sees a control barrier only if the group is a single chunk. */
   bool (*emit)(struct tf_translator *t, nir_instr *instr);
   /* A better way to compute an ALU instruction, or NULL. The operands are all scalars or all
    * vectors, typed as the operation reads them. Optional. */
   LLVMValueRef (*compute)(struct tf_translator *t, nir_alu_instr *alu, LLVMValueRef *operands);
   /* The lanes of the current chunk that are work-items, or no parts if all are. Optional. */
   struct tf_value (*present_lanes)(struct tf_translator *t);
   /* Sets the attributes of a function that the kernel calls. Optional. */
   void (*prepare_function)(struct tf_translator *t, LLVMValueRef function);
   /* Makes a scalar condition safe to branch on even if it is undefined. NULL if LLVM's `freeze`
    * will do. Optional. */
   LLVMValueRef (*freeze)(struct tf_translator *t, nir_if *branch, LLVMValueRef condition);
};

struct tf_translator {
   /* The back end sets these. */
   const struct tf_backend *backend;
   const struct tf_lanes *lanes;
   LLVMContextRef llvm;
   LLVMModuleRef module;
   LLVMBuilderRef builder;
   char **log;
   /* Values that every function needs. Each gets its own in here while it is translated. */
   LLVMValueRef context[TF_MAX_CONTEXT];
   unsigned context_count;
   LLVMValueRef saved_values; /* Memory for what lives across barriers; needless with one chunk. */
   bool keeps_lines;          /* The machine code gets a line table, if the shader has lines. */
   bool cuts_long_functions;
   bool is_terse;                /* Each thing is done one way, with no faster one beside it. */
   struct tf_findings *findings; /* NULL unless a report is wanted. */

   /* It may read these. */
   size_t saved_size;
   unsigned mask_depth, max_mask_depth; /* Of the branches that run under masks. */
   struct tf_shapes *shapes;            /* Of the current function. */
   LLVMValueRef chunk;   /* The index of the current chunk, or NULL between stretches. */
   struct tf_value mask; /* The active lanes; no parts if that is all of them. */
   nir_instr *instr;     /* The one that is being emitted, or NULL. */
   bool has_long_function, failed;

   struct tf_shapes *all_shapes;
   LLVMValueRef *functions;
   struct tf_record *records;
   struct hash_table *bounds;
   struct tf_scope *scope;
   struct tf_flow *flow;
   LLVMDIBuilderRef lines;
};

/* Brings a shader into the form that tf_shapes_analyze and the translator need. */
void tf_nir_prepare_translation(nir_shader *nir);

/* Emits the kernel's body for one group where the builder stands, and leaves the builder after it.
 */
bool tf_translate_kernel(struct tf_translator *t, struct tf_shapes *shapes);

/* What is built from now on gets the source line of t->instr. */
void tf_lines_mark(struct tf_translator *t);
/* For a new function that has taken over code of the other. */
void tf_lines_adopt(struct tf_translator *t, LLVMValueRef function, LLVMValueRef from);
/* Once the module is whole. */
void tf_lines_finish(struct tf_translator *t);

/* How the name of a block begins at which a long function is cut. */
#define TF_CUT_NAME "cut"

static inline bool
tf_is_cut(LLVMBasicBlockRef block)
{
   return strncmp(LLVMGetBasicBlockName(block), TF_CUT_NAME, strlen(TF_CUT_NAME)) == 0;
}

/* Notes something slow about t->instr, for the report. */
static inline void
tf_note(struct tf_translator *t, enum tf_finding finding)
{
   tf_findings_add(t->findings, finding, t->instr, 0);
}

/* Values. Floats and integers of one size stand for each other; tf_as_* picks. */

/* The base, or the vector, as the value's shape has it. */
LLVMValueRef tf_base(struct tf_translator *t, nir_scalar value, unsigned piece);
/* The value, if the piece shares it. */
LLVMValueRef tf_scalar(struct tf_translator *t, nir_scalar value, unsigned piece);
LLVMValueRef tf_vector(struct tf_translator *t, nir_scalar value, unsigned piece);
/* The value in a shape that can hold it. */
struct tf_value tf_reshape(struct tf_translator *t, nir_scalar value, const struct tf_shape *shape);
void tf_define(struct tf_translator *t, nir_scalar value, struct tf_value parts);

/* As an unsigned integer of at most 32 bits. */
uint32_t tf_upper_bound(struct tf_translator *t, nir_scalar value);

/* Defines the two words of a shader_clock. */
void tf_define_clock(struct tf_translator *t, nir_def *words, LLVMValueRef ticks);

static inline struct tf_value
tf_single(LLVMValueRef value)
{
   return (struct tf_value){1, {value}};
}

static inline unsigned
tf_part_count(const struct tf_translator *t, const struct tf_shape *shape)
{
   return shape->level >= TF_PIECE ? t->lanes->pieces : 1;
}

/* Shorthand for LLVM's builder. */

LLVMTypeRef tf_int_type(struct tf_translator *t, unsigned bits);
LLVMTypeRef tf_float_type(struct tf_translator *t, unsigned bits);
/* The element type, as a vector if the model is one. */
LLVMTypeRef tf_type_like(LLVMValueRef model, LLVMTypeRef element);
unsigned tf_bit_size(LLVMValueRef value);
bool tf_is_vector(LLVMValueRef value);
bool tf_is_float(LLVMValueRef value);
LLVMValueRef tf_as_int(struct tf_translator *t, LLVMValueRef value);
LLVMValueRef tf_as_float(struct tf_translator *t, LLVMValueRef value);
LLVMValueRef tf_int(struct tf_translator *t, unsigned bits, uint64_t value);
LLVMValueRef tf_int_like(LLVMValueRef model, uint64_t value);
LLVMValueRef tf_float_like(LLVMValueRef model, double value);
LLVMValueRef tf_int_vector(struct tf_translator *t, unsigned bits, const int64_t *values,
                           unsigned count);
LLVMValueRef tf_splat(struct tf_translator *t, LLVMValueRef scalar, unsigned count);
LLVMValueRef tf_resize(struct tf_translator *t, LLVMValueRef value, unsigned bits, bool is_signed);
/* An index below zero gives an undefined element. `second` may be NULL. */
LLVMValueRef tf_shuffle(struct tf_translator *t, LLVMValueRef first, LLVMValueRef second,
                        const int64_t *indices, unsigned count);
LLVMValueRef tf_offset_pointer(struct tf_translator *t, LLVMValueRef pointer, LLVMValueRef bytes);
/* Calls an intrinsic, given the types by which it is overloaded. */
LLVMValueRef tf_intrinsic(struct tf_translator *t, const char *name, LLVMTypeRef *overloads,
                          unsigned overload_count, LLVMValueRef *arguments, unsigned count);
/* Likewise, for one that is overloaded by the type of its first argument. */
#define tf_call(t, name, ...)                                                                      \
   tf_call_overloaded(t, name, (LLVMValueRef[]){__VA_ARGS__},                                      \
                      sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))
LLVMValueRef tf_call_overloaded(struct tf_translator *t, const char *name, LLVMValueRef *arguments,
                                unsigned count);
/* An operation that LLVM has too, as it has all that reductions use. */
LLVMValueRef tf_build_direct(struct tf_translator *t, nir_op op, LLVMValueRef *operands);

LLVMBasicBlockRef tf_new_block(struct tf_translator *t);
/* Branches to the block, and goes on in it. */
void tf_enter_block(struct tf_translator *t, LLVMBasicBlockRef block);
/* Goes on in a new block if the condition holds, and else branches to `otherwise`. */
void tf_go_on_if(struct tf_translator *t, LLVMValueRef condition, LLVMBasicBlockRef otherwise);
LLVMValueRef tf_variable(struct tf_translator *t, LLVMTypeRef type);
LLVMValueRef tf_read_variable(struct tf_translator *t, LLVMValueRef variable);
void tf_add_number_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                             uint64_t number);
#define tf_add_attribute(function, index, name) tf_add_number_attribute(function, index, name, 0)
/* Whether any, or every, element of the parts is set. */
LLVMValueRef tf_any(struct tf_translator *t, struct tf_value mask);
LLVMValueRef tf_all(struct tf_translator *t, struct tf_value mask);

/* Whether the node is an if without an else that the built-in library expects to be skipped. */
static inline bool
tf_is_rare_branch(const nir_cf_node *node)
{
   return node->type == nir_cf_node_if &&
          nir_cf_node_as_if(node)->control == nir_selection_control_dont_flatten &&
          nir_cf_list_is_empty_block(&nir_cf_node_as_if(node)->else_list);
}

/* Whether it lies in such a branch, where spills and gathers cost nothing. */
static inline bool
tf_is_rarely_run(const nir_cf_node *node)
{
   while (node && !tf_is_rare_branch(node))
      node = node->parent;
   return node != NULL;
}
