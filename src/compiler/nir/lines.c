/* Source lines, which a shader has if its program was built with -g. */
#include "compiler/nir/saved_lines.h"
#include "compiler/nir/tf_nir.h"

/* How far to look through the sources of phis and of other instructions without a line. */
#define SEARCH_DEPTH 4

struct search {
   unsigned depth;
   const nir_instr_debug_info *found;
};

static bool search_source(nir_src *src, void *data);

static const nir_instr_debug_info *
find_line(nir_instr *instr, unsigned depth)
{
   const nir_instr_debug_info *own = nir_instr_get_debug_info(instr);
   if (own->filename && own->line && instr->type != nir_instr_type_load_const)
      return own;
   struct search search = {depth};
   if (depth)
      nir_foreach_src(instr, search_source, &search);
   return search.found;
}

static bool
search_source(nir_src *src, void *data)
{
   struct search *search = data;
   search->found = find_line(nir_def_instr(src->ssa), search->depth - 1);
   return !search->found;
}

struct tf_line
tf_nir_line_of(nir_instr *instr)
{
   const nir_instr_debug_info *found =
      instr->has_debug_info ? find_line(instr, SEARCH_DEPTH) : NULL;
   if (!found)
      return (struct tf_line){0};
   /* Clang puts this in front of relative paths. */
   size_t prefix = strncmp(found->filename, "./", 2) == 0 ? 2 : 0;
   return (struct tf_line){found->filename + prefix, found->line};
}

static bool
is_from_program(nir_function_impl *impl)
{
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (nir_instr_get_debug_info(instr)->spirv_offset)
            return true;
      }
   }
   return false;
}

void
tf_nir_lend_line(nir_call_instr *call)
{
   if (!call->instr.has_debug_info || is_from_program(call->callee->impl))
      return;
   const nir_instr_debug_info *line = nir_instr_get_debug_info(&call->instr);
   nir_foreach_block(block, call->callee->impl) {
      nir_foreach_instr(instr, block) {
         nir_instr_get_debug_info(instr)->filename = line->filename;
         nir_instr_get_debug_info(instr)->line = line->line;
      }
   }
}

/* For each ALU instruction its line, doubled, plus one if another file's name follows. */
void
tf_nir_write_lines(struct blob *blob, nir_shader *nir)
{
   const char *file = NULL;
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            if (instr->type != nir_instr_type_alu)
               continue;
            const nir_instr_debug_info *info = nir_instr_get_debug_info(instr);
            bool changes = info->filename && info->filename != file;
            blob_write_uint32(blob, info->filename ? info->line << 1 | changes : 0);
            if (changes)
               blob_write_string(blob, file = info->filename);
         }
      }
   }
}

void
tf_nir_read_lines(struct blob_reader *reader, nir_shader *nir)
{
   char *file = NULL;
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            uint32_t word = instr->type == nir_instr_type_alu ? blob_read_uint32(reader) : 0;
            if (word & 1)
               file = ralloc_strdup(nir, blob_read_string(reader));
            if (word) {
               nir_instr_get_debug_info(instr)->filename = file;
               nir_instr_get_debug_info(instr)->line = word >> 1;
            }
         }
      }
   }
}
