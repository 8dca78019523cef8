/* Links valid SPIR-V modules.
 *
 * SPIRV-Tools' linker cannot stand in. LLVM's pointers have no types, so the translator guesses
 * them in each module alone, and that linker reconciles the guesses only for arguments, not for
 * results or variables. It also keeps dead functions, which every kernel would then pay to parse.
 */
#pragma once

#include "compiler/frontend/spirv_index.h"

/* An executable keeps what its kernels use; a library, what it exports too. An import with no
 * definition stays an import. The words belong to mem_ctx, and are NULL after a failure. */
struct tf_words tf_spirv_link(void *mem_ctx, const struct tf_words *modules, unsigned count,
                              bool is_library, char **log);

/* What link.c has worked out, for link_output.c. */
struct tf_linkage {
   /* All the inputs' instructions, one input after another, with ids that do not clash. */
   struct tf_spirv_index *index;
   const bool *is_id; /* For each of the index's words. */
   /* For each id, the one that takes its place: an import's definition, or an equal type. */
   uint32_t *stand_in;
};

struct tf_words tf_linkage_write(void *mem_ctx, const struct tf_linkage *linkage, bool is_library);

static inline bool
tf_linkage_is_id(const struct tf_linkage *linkage, const uint32_t *word)
{
   return linkage->is_id[word - linkage->index->words.data];
}

/* The OpTypeFunction of a function: its words from 2 on are the types of result and parameters. */
static inline const uint32_t *
tf_linkage_function_type(const struct tf_linkage *linkage, uint32_t function)
{
   return linkage->index->ids[linkage->index->ids[function].definition[4]].definition;
}
