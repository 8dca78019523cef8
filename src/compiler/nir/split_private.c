/* Splits private variables that are reached through casts, as unions, memcpy and pointer arithmetic
 * make them. nir_lower_vars_to_ssa gives up on those.
 * Requires:  types have explicit layouts.
 * Ensures:   a variable that is only loaded and stored, at constant offsets, is replaced by scalar
 *            variables, one for each run of bytes that no access divides.
 * Preserves: control flow. */
#include "compiler/nir/tf_nir.h"
#include "util/u_dynarray.h"

/* Larger variables would not fit into registers anyway. */
#define MAX_SIZE 4096

struct access {
   nir_intrinsic_instr *intr;
   unsigned offset;
};

struct candidate {
   unsigned size;
   bool escapes;
   struct util_dynarray accesses;
   bool *cuts;            /* Whether a component starts or ends at each offset. */
   nir_variable **pieces; /* By offset. */
};

static nir_def *
value_of(nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_load_deref ? &intr->def : intr->src[1].ssa;
}

static bool
add_access(struct candidate *candidate, nir_intrinsic_instr *intr, const nir_src *use,
           int64_t offset)
{
   if ((intr->intrinsic != nir_intrinsic_load_deref &&
        intr->intrinsic != nir_intrinsic_store_deref) ||
       use != &intr->src[0] || nir_intrinsic_access(intr) & ACCESS_VOLATILE)
      return false;
   const nir_def *value = value_of(intr);
   int64_t step = value->bit_size / 8;
   if (!step || offset < 0 || offset + step * value->num_components > candidate->size)
      return false;
   for (unsigned i = 0; i <= value->num_components; i++)
      candidate->cuts[offset + i * step] = true;
   util_dynarray_append_typed(&candidate->accesses, struct access, ((struct access){intr, offset}));
   return true;
}

static bool
gather(struct candidate *candidate, nir_deref_instr *deref, int64_t offset)
{
   nir_foreach_use_including_if(use, &deref->def) {
      nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      if (user && user->type == nir_instr_type_deref) {
         nir_deref_instr *child = nir_instr_as_deref(user);
         int64_t child_offset = offset;
         if (!tf_nir_add_deref_step(child, &child_offset) ||
             !gather(candidate, child, child_offset))
            return false;
      } else if (!user || user->type != nir_instr_type_intrinsic ||
                 !add_access(candidate, nir_instr_as_intrinsic(user), use, offset)) {
         return false;
      }
   }
   return true;
}

/* The piece that starts at the offset: the longest that has an integer type and spans no cut. */
static nir_variable *
piece_at(nir_builder *b, struct candidate *candidate, unsigned offset)
{
   if (!candidate->pieces[offset]) {
      unsigned size = 1;
      while (!candidate->cuts[offset + size])
         size++;
      candidate->pieces[offset] =
         nir_local_variable_create(b->impl, glsl_uintN_t_type(8u << util_logbase2(size)), NULL);
   }
   return candidate->pieces[offset];
}

static nir_def *
load_component(nir_builder *b, struct candidate *candidate, unsigned offset, unsigned bit_size)
{
   nir_def *parts[sizeof(uint64_t)];
   unsigned count = 0;
   for (unsigned bit = 0; bit < bit_size; bit += parts[count++]->bit_size)
      parts[count] = nir_load_var(b, piece_at(b, candidate, offset + bit / 8));
   return nir_extract_bits(b, parts, count, 0, 1, bit_size);
}

static void
store_component(nir_builder *b, struct candidate *candidate, unsigned offset, nir_def *value)
{
   for (unsigned bit = 0, piece_bits; bit < value->bit_size; bit += piece_bits) {
      nir_variable *piece = piece_at(b, candidate, offset + bit / 8);
      piece_bits = glsl_get_bit_size(piece->type);
      nir_store_var(b, piece, nir_extract_bits(b, &value, 1, bit, 1, piece_bits), 1);
   }
}

static void
rewrite(struct candidate *candidate, const struct access *access)
{
   nir_intrinsic_instr *intr = access->intr;
   nir_builder b = nir_builder_at(nir_before_instr(&intr->instr));
   nir_def *value = value_of(intr);
   unsigned step = value->bit_size / 8;
   if (intr->intrinsic == nir_intrinsic_store_deref) {
      u_foreach_bit(i, nir_intrinsic_write_mask(intr))
         store_component(&b, candidate, access->offset + i * step, nir_channel(&b, value, i));
      nir_instr_remove(&intr->instr);
      return;
   }
   nir_def *components[NIR_MAX_VEC_COMPONENTS];
   for (unsigned i = 0; i < value->num_components; i++)
      components[i] = load_component(&b, candidate, access->offset + i * step, value->bit_size);
   nir_def_replace(value, nir_vec(&b, components, value->num_components));
}

static struct candidate *
candidate_for(struct hash_table *candidates, struct util_dynarray *order, nir_variable *var)
{
   struct hash_entry *entry = _mesa_hash_table_search(candidates, var);
   if (entry)
      return entry->data;
   struct candidate *candidate = rzalloc(candidates, struct candidate);
   candidate->size = glsl_get_cl_size(var->type);
   candidate->escapes = candidate->size > MAX_SIZE;
   if (!candidate->escapes) {
      candidate->cuts = rzalloc_array(candidate, bool, candidate->size + 1);
      candidate->pieces = rzalloc_array(candidate, nir_variable *, candidate->size);
   }
   util_dynarray_init(&candidate->accesses, candidate);
   _mesa_hash_table_insert(candidates, var, candidate);
   util_dynarray_append_typed(order, struct candidate *, candidate);
   return candidate;
}

static bool
split_in_function(nir_function_impl *impl)
{
   struct hash_table *candidates = _mesa_pointer_hash_table_create(NULL);
   struct util_dynarray order;
   util_dynarray_init(&order, candidates);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_deref_instr *deref =
            instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
         if (!deref || deref->deref_type != nir_deref_type_var ||
             deref->var->data.mode != nir_var_function_temp)
            continue;
         struct candidate *candidate = candidate_for(candidates, &order, deref->var);
         candidate->escapes = candidate->escapes || !gather(candidate, deref, 0);
      }
   }

   bool progress = false;
   util_dynarray_foreach(&order, struct candidate *, candidate) {
      if ((*candidate)->escapes)
         continue;
      util_dynarray_foreach(&(*candidate)->accesses, struct access, access) {
         rewrite(*candidate, access);
         progress = true;
      }
   }
   ralloc_free(candidates);
   return nir_progress(progress, impl, nir_metadata_control_flow);
}

bool
tf_nir_split_private(nir_shader *nir)
{
   bool progress = false;
   nir_foreach_function_impl(impl, nir)
      progress |= split_in_function(impl);
   return progress;
}
