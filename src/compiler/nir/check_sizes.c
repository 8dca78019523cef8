/* NIR counts an array's elements and a variable's bytes in 32 bits, and lets both wrap. A kernel
 * that would seem to need less memory than it does is refused, and so is one that nests too deeply.
 */
#include "compiler/nir/tf_nir.h"
#include "compiler/program_limits.h"
#include "compiler/spirv/spirv.h"

#define HEADER_WORDS 5
#define ID_BOUND 3
#define MAX_BYTES ((double)TF_MAX_VARIABLE_MIB * (1 << 20))
/* Loops keep branches from being flattened, but so few cannot hold more than any device takes. */
#define MANY_LOOPS 12

bool
tf_spirv_check_lengths(const uint32_t *words, size_t word_count, char **log)
{
   uint32_t bound = words[ID_BOUND];
   BITSET_WORD *is_wide = rzalloc_array(NULL, BITSET_WORD, BITSET_WORDS(bound));
   bool fits = true;
   for (size_t at = HEADER_WORDS, size; is_wide && fits && at < word_count; at += size) {
      const uint32_t *op = &words[at];
      SpvOp code = op[0] & SpvOpCodeMask;
      size = op[0] >> SpvWordCountShift;
      if (code == SpvOpFunction || !size || size > word_count - at)
         break;
      if (code == SpvOpConstant && size == 5 && op[4] && op[2] < bound)
         BITSET_SET(is_wide, op[2]);
      if (code == SpvOpTypeArray && size == 4 && op[3] < bound)
         fits = !BITSET_TEST(is_wide, op[3]);
   }
   ralloc_free(is_wide);
   if (!fits)
      ralloc_asprintf_append(log, "error: an array has more elements than memory can hold\n");
   return fits;
}

static double
size_of(const glsl_type *type)
{
   if (glsl_type_is_array(type))
      return glsl_get_length(type) * size_of(glsl_get_array_element(type));
   double fields = 0;
   for (unsigned i = 0; glsl_type_is_struct(type) && i < glsl_get_length(type); i++)
      fields += size_of(glsl_get_struct_field(type, i));
   return MAX2(fields, glsl_get_cl_size(type));
}

struct nesting {
   unsigned branches, loops;
};

static struct nesting nesting_of(nir_function_impl *impl, struct hash_table *known);

static void
deepen(struct nesting *deepest, struct nesting here, struct nesting inside)
{
   deepest->branches = MAX2(deepest->branches, here.branches + inside.branches);
   deepest->loops = MAX2(deepest->loops, here.loops + inside.loops);
}

/* With a table for the functions that it meets, it counts as if those were inlined. */
static struct nesting
measure(struct exec_list *list, struct hash_table *known)
{
   struct nesting deepest = {0};
   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_loop) {
         deepen(&deepest, (struct nesting){0, 1}, measure(&nir_cf_node_as_loop(node)->body, known));
      } else if (node->type == nir_cf_node_if) {
         nir_if *branch = nir_cf_node_as_if(node);
         deepen(&deepest, (struct nesting){1, 0}, measure(&branch->then_list, known));
         deepen(&deepest, (struct nesting){1, 0}, measure(&branch->else_list, known));
      } else if (known) {
         nir_foreach_instr(instr, nir_cf_node_as_block(node)) {
            if (instr->type == nir_instr_type_call && nir_instr_as_call(instr)->callee->impl)
               deepen(&deepest, (struct nesting){0},
                      nesting_of(nir_instr_as_call(instr)->callee->impl, known));
         }
      }
   }
   return deepest;
}

static struct nesting
nesting_of(nir_function_impl *impl, struct hash_table *known)
{
   struct hash_entry *entry = known ? _mesa_hash_table_search(known, impl) : NULL;
   if (entry)
      return *(struct nesting *)entry->data;
   if (!known)
      return measure(&impl->body, NULL);
   /* It is entered first, so that recursion ends. */
   struct nesting *nesting = rzalloc(known, struct nesting);
   _mesa_hash_table_insert(known, impl, nesting);
   return *nesting = measure(&impl->body, known);
}

static struct nesting
deepest_of(nir_shader *nir, struct hash_table *known)
{
   struct nesting deepest = {0};
   nir_foreach_function_impl(impl, nir)
      deepen(&deepest, (struct nesting){0}, nesting_of(impl, known));
   return deepest;
}

bool
tf_nir_may_nest_too_deeply(nir_shader *nir)
{
   struct hash_table *known = _mesa_pointer_hash_table_create(NULL);
   struct nesting deepest = deepest_of(nir, known);
   ralloc_free(known);
   /* The rest is for the built-in functions, which are not linked yet. */
   return deepest.branches > TF_MAX_NESTING * 3 / 4 || deepest.loops > MANY_LOOPS;
}

bool
tf_nir_check_nesting(nir_shader *nir, unsigned max_branches, char **log)
{
   struct nesting deepest = deepest_of(nir, NULL);
   bool are_loops = deepest.loops > TF_MAX_LOOP_NESTING;
   if (!are_loops && deepest.branches <= max_branches)
      return true;
   ralloc_asprintf_append(log, "error: %s are nested more than the limit of %u levels\n",
                          are_loops ? "loops" : "branches and cases",
                          are_loops ? TF_MAX_LOOP_NESTING : max_branches);
   return false;
}

bool
tf_nir_check_sizes(nir_shader *nir, char **log)
{
   if (!tf_nir_check_nesting(nir, TF_MAX_NESTING, log))
      return false;
   double private_size = 0, local_size = 0;
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_function_temp_variable(var, impl)
         private_size += size_of(var->type);
   }
   nir_foreach_variable_with_modes(var, nir, nir_var_mem_shared)
      local_size += size_of(var->type);
   if (MAX2(private_size, local_size) <= MAX_BYTES)
      return true;
   ralloc_asprintf_append(log, "error: the kernel needs too much %s memory; the limit is %u MiB\n",
                          private_size > MAX_BYTES ? "private" : "local", TF_MAX_VARIABLE_MIB);
   return false;
}
