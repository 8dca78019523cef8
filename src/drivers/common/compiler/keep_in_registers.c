/* Takes out of a loop its accesses to places that do not change in it, as in `sum[i] += ...`. The
 * place is loaded before the loop and stored after it, and only if the loop would have done so.
 * Requires:  tf_nir_root_addresses has run, and equal offsets are one def.
 * Ensures:   the values are in variables of the function. */
#include "drivers/common/compiler/variant.h"
#include "util/u_dynarray.h"

#define MAX_DEPTH 10
/* Components. More would be spilt, which gains nothing. */
#define MAX_KEPT 24

/* Memory that no other region overlaps. A buffer's is the offset of its input. */
enum {
   ANY_GLOBAL = -1, /* Except this one, which overlaps the buffers and the images. */
   IMAGES = -2,
   LOCAL = -3,
};

/* When the first iteration comes to an access. */
enum reach {
   ALWAYS,
   PAST_TEST, /* If it passes the loop's first exit. */
   MAYBE,
};

struct access {
   nir_intrinsic_instr *intr;
   int region;
   enum reach reach;
   bool is_store, is_fixed;
   nir_def *root, *base, *data;
   int64_t start, end; /* Bytes from the base. */
};

struct survey {
   const struct tf_variant_request *request;
   nir_loop *loop;
   nir_block *before, *first;
   nir_if *exit;
   struct util_dynarray accesses;
};

/* Whether the def can be computed before the loop: for all iterations, or just for the first. */
static bool
is_known(const struct survey *s, nir_def *def, bool in_first, unsigned depth)
{
   if (nir_def_block(def)->index <= s->before->index || nir_def_is_const(def))
      return true;
   if (nir_def_is_phi(def))
      return in_first && nir_def_block(def) == s->first;
   nir_intrinsic_instr *load = nir_def_as_intrinsic_or_null(def);
   if (load)
      return load->intrinsic == nir_intrinsic_load_ubo && nir_src_is_const(load->src[0]) &&
             nir_src_is_const(load->src[1]);
   nir_alu_instr *alu = nir_def_as_alu_or_null(def);
   bool known = alu && depth < MAX_DEPTH;
   for (unsigned i = 0; known && i < nir_op_infos[alu->op].num_inputs; i++)
      known = is_known(s, alu->src[i].src.ssa, in_first, depth + 1);
   return known;
}

struct copying {
   const struct survey *survey;
   nir_builder *b;
   struct hash_table *copies;
};

static nir_def *copy_out(struct copying *c, nir_def *def);

static bool
copy_source_out(nir_src *src, void *copying)
{
   return copy_out(copying, src->ssa);
}

/* The def's value in the first iteration. */
static nir_def *
copy_out(struct copying *c, nir_def *def)
{
   const struct survey *s = c->survey;
   struct hash_entry *entry = _mesa_hash_table_search(c->copies, def);
   if (entry)
      return entry->data;
   nir_def *copy = def;
   if (nir_def_is_phi(def) && nir_def_block(def) == s->first) {
      copy = nir_phi_get_src_from_block(nir_def_as_phi(def), s->before)->src.ssa;
   } else if (nir_def_block(def)->index > s->before->index) {
      nir_foreach_src(nir_def_instr(def), copy_source_out, c);
      nir_instr *instr = nir_instr_clone_deep(c->b->shader, nir_def_instr(def), c->copies);
      nir_builder_instr_insert(c->b, instr);
      copy = nir_instr_def(instr);
   }
   _mesa_hash_table_insert(c->copies, def, copy);
   return copy;
}

static int
region_of_root(const struct tf_variant_request *request, nir_def *root)
{
   nir_intrinsic_instr *load = nir_def_as_intrinsic_or_null(root);
   if (!request->key.distinct_buffers || !load || load->intrinsic != nir_intrinsic_load_ubo)
      return ANY_GLOBAL;
   if (tf_variant_is_address(request, root))
      return (int)nir_src_as_uint(load->src[1]);
   return nir_src_as_uint(load->src[0]) ? IMAGES : ANY_GLOBAL;
}

static void
place(const struct survey *s, struct access *access)
{
   nir_intrinsic_instr *intr = access->intr;
   nir_scalar offset = nir_get_scalar(nir_get_io_offset_src(intr)->ssa, 0);
   access->is_fixed =
      is_known(s, offset.def, false, 0) && (!access->root || is_known(s, access->root, false, 0));
   while (nir_scalar_is_alu(offset) && nir_scalar_alu_op(offset) == nir_op_iadd) {
      nir_scalar terms[] = {nir_scalar_chase_alu_src(offset, 0),
                            nir_scalar_chase_alu_src(offset, 1)};
      unsigned constant = nir_scalar_is_const(terms[1]);
      if (!nir_scalar_is_const(terms[constant]) || terms[!constant].def->num_components > 1)
         break;
      access->start += nir_scalar_as_int(terms[constant]);
      offset = terms[!constant];
   }
   if (nir_scalar_is_const(offset))
      access->start += nir_scalar_as_int(offset);
   else
      access->base = offset.def;
   if (nir_intrinsic_has_base(intr))
      access->start += nir_intrinsic_base(intr);
   access->end = access->start + access->data->num_components * access->data->bit_size / 8;
}

/* Returns false for what may touch memory in any other way, or may order it. */
static bool
note(struct survey *s, nir_intrinsic_instr *intr, enum reach reach)
{
   struct access access = {intr, ANY_GLOBAL, reach, nir_intrinsic_has_write_mask(intr)};
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ssbo:
   case nir_intrinsic_store_ssbo:
      access.root = nir_get_io_index_src(intr)->ssa;
      access.region = region_of_root(s->request, access.root);
      break;
   case nir_intrinsic_load_shared:
   case nir_intrinsic_store_shared:
      access.region = LOCAL;
      break;
   /* Private memory is as cheap as a spill, and nothing else reaches it. */
   case nir_intrinsic_load_scratch:
   case nir_intrinsic_store_scratch:
      return true;
   case nir_intrinsic_load_global:
   case nir_intrinsic_store_global:
      break;
   default:
      return nir_intrinsic_can_reorder(intr);
   }
   access.data = access.is_store ? intr->src[0].ssa : &intr->def;
   place(s, &access);
   util_dynarray_append(&s->accesses, access);
   return !nir_intrinsic_has_access(intr) ||
          !(nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC));
}

static bool
only_breaks(nir_block *block)
{
   return nir_cf_node_is_last(&block->cf_node) && nir_block_ends_in_break(block) &&
          exec_list_is_singular(&block->instr_list);
}

/* Whether the block ends an iteration of the loop early. */
static bool
leaves(const struct survey *s, nir_block *block)
{
   nir_cf_node *loop = &block->cf_node;
   while (loop->type != nir_cf_node_loop)
      loop = loop->parent;
   return nir_block_ends_in_jump(block) && loop == &s->loop->cf_node;
}

static bool
is_first_exit(const struct survey *s, nir_block *block)
{
   nir_cf_node *parent = block->cf_node.parent;
   return parent->type == nir_cf_node_if && parent->parent == &s->loop->cf_node &&
          nir_cf_node_is_first(&block->cf_node) && only_breaks(block) &&
          is_known(s, nir_cf_node_as_if(parent)->condition.ssa, true, 0);
}

static bool
survey_loop(struct survey *s)
{
   enum reach reach = ALWAYS;
   nir_foreach_block_in_cf_node(block, &s->loop->cf_node) {
      bool is_in_branch = block->cf_node.parent != &s->loop->cf_node;
      nir_foreach_instr(instr, block) {
         if (instr->type == nir_instr_type_call ||
             (instr->type == nir_instr_type_intrinsic &&
              !note(s, nir_instr_as_intrinsic(instr), is_in_branch ? MAYBE : reach)))
            return false;
      }
      if (nir_block_ends_in_return_or_halt(block))
         return false;
      if (leaves(s, block)) {
         reach = reach == ALWAYS && is_first_exit(s, block) ? PAST_TEST : MAYBE;
         if (reach == PAST_TEST)
            s->exit = nir_cf_node_as_if(block->cf_node.parent);
      }
   }
   return true;
}

static bool
have_one_base(const struct access *a, const struct access *b)
{
   return a->region == b->region && a->root == b->root && a->base == b->base;
}

static bool
are_same(const struct access *a, const struct access *b)
{
   return have_one_base(a, b) && a->start == b->start && a->end == b->end &&
          a->data->bit_size == b->data->bit_size;
}

static bool
may_overlap(const struct access *a, const struct access *b)
{
   if (have_one_base(a, b))
      return a->start < b->end && b->start < a->end;
   return a->region == b->region || (MIN2(a->region, b->region) > LOCAL &&
                                     (a->region == ANY_GLOBAL || b->region == ANY_GLOBAL));
}

struct kept {
   const struct access *first, *load, *store;
   nir_variable *variable;
};

/* `first` is the loop's first access to the place. */
static bool
can_keep(const struct survey *s, const struct access *first, struct kept *kept)
{
   *kept = (struct kept){first, first->is_store ? NULL : first};
   if (!first->is_fixed || first->reach == MAYBE)
      return false;
   bool is_stored = false, is_read_otherwise = false;
   util_dynarray_foreach(&s->accesses, struct access, other) {
      if (!are_same(first, other)) {
         if (may_overlap(first, other) && other->is_store)
            return false;
         is_read_otherwise |= may_overlap(first, other);
      } else if (other < first ||
                 (other->is_store && nir_intrinsic_write_mask(other->intr) !=
                                        BITFIELD_MASK(other->data->num_components))) {
         return false;
      } else if (other->is_store) {
         is_stored = true;
         kept->store = other->reach == first->reach ? other : kept->store;
      }
   }
   return !is_stored || (kept->store && !is_read_otherwise);
}

/* Inserts a copy of the access, whose address has been copied out. */
static void
repeat_access(struct copying *c, const struct access *access, nir_variable *variable)
{
   nir_builder *b = c->b;
   nir_instr *instr = nir_instr_clone_deep(b->shader, &access->intr->instr, c->copies);
   if (access->is_store)
      nir_instr_as_intrinsic(instr)->src[0] = nir_src_for_ssa(nir_load_var(b, variable));
   nir_builder_instr_insert(b, instr);
   if (!access->is_store)
      nir_store_var(b, variable, nir_instr_def(instr), ~0);
}

static void
repeat_accesses(struct copying *c, const struct kept *kept, unsigned count, bool are_stores,
                nir_def *passes_test)
{
   for (enum reach reach = ALWAYS; reach <= PAST_TEST; reach++) {
      nir_if *branch = reach == PAST_TEST && passes_test ? nir_push_if(c->b, passes_test) : NULL;
      for (unsigned i = 0; i < count; i++) {
         const struct access *access = are_stores ? kept[i].store : kept[i].load;
         if (access && access->reach == reach)
            repeat_access(c, access, kept[i].variable);
      }
      if (branch)
         nir_pop_if(c->b, branch);
   }
}

static void
copy_address_out(struct copying *c, const struct access *access)
{
   if (access && access->root)
      copy_out(c, access->root);
   if (access)
      copy_out(c, nir_get_io_offset_src(access->intr)->ssa);
}

static void
use_variable(nir_builder *b, const struct access *access, nir_variable *variable)
{
   b->cursor = nir_before_instr(&access->intr->instr);
   if (access->is_store)
      nir_store_var(b, variable, access->intr->src[0].ssa, ~0);
   else
      nir_def_rewrite_uses(access->data, nir_load_var(b, variable));
   nir_instr_remove(&access->intr->instr);
}

static void
keep(const struct survey *s, struct kept *kept, unsigned count)
{
   nir_builder b = nir_builder_at(nir_after_block(s->before));
   struct copying c = {s, &b, _mesa_pointer_hash_table_create(s->accesses.mem_ctx)};
   nir_def *passes_test = s->exit ? copy_out(&c, s->exit->condition.ssa) : NULL;
   if (s->exit && nir_block_ends_in_break(nir_if_first_then_block(s->exit)))
      passes_test = nir_inot(&b, passes_test);
   for (unsigned i = 0; i < count; i++) {
      const nir_def *data = kept[i].first->data;
      const glsl_type *type = glsl_vector_type(
         glsl_get_base_type(glsl_uintN_t_type(data->bit_size)), data->num_components);
      kept[i].variable = nir_local_variable_create(b.impl, type, "kept");
      copy_address_out(&c, kept[i].load);
      copy_address_out(&c, kept[i].store);
   }
   repeat_accesses(&c, kept, count, false, passes_test);
   b.cursor = nir_after_cf_node_and_phis(&s->loop->cf_node);
   repeat_accesses(&c, kept, count, true, passes_test);

   for (unsigned i = 0; i < count; i++) {
      util_dynarray_foreach(&s->accesses, struct access, access) {
         if (are_same(kept[i].first, access))
            use_variable(&b, access, kept[i].variable);
      }
   }
}

static bool
keep_places(const struct tf_variant_request *request, nir_loop *loop)
{
   struct survey s = {request, loop, nir_cf_node_cf_tree_prev(&loop->cf_node),
                      nir_loop_first_block(loop)};
   util_dynarray_init(&s.accesses, ralloc_context(NULL));
   struct kept kept[MAX_KEPT];
   unsigned count = 0, components = 0;
   if (survey_loop(&s)) {
      util_dynarray_foreach(&s.accesses, struct access, access) {
         if (components + access->data->num_components <= MAX_KEPT &&
             can_keep(&s, access, &kept[count]))
            components += kept[count++].first->data->num_components;
      }
   }
   if (count)
      keep(&s, kept, count);
   ralloc_free(s.accesses.mem_ctx);
   return count;
}

bool
tf_nir_keep_in_registers(const struct tf_variant_request *request)
{
   bool progress = false;
   nir_foreach_function_impl(impl, request->nir) {
      struct util_dynarray loops = UTIL_DYNARRAY_INIT;
      nir_foreach_block(block, impl) {
         if (nir_block_get_following_loop(block))
            util_dynarray_append(&loops, nir_block_get_following_loop(block));
      }
      /* Inner loops come first. */
      util_dynarray_foreach_reverse(&loops, nir_loop *, loop) {
         nir_metadata_require(impl, nir_metadata_block_index);
         progress |= nir_progress(keep_places(request, *loop), impl, nir_metadata_none);
      }
      util_dynarray_fini(&loops);
   }
   return progress;
}
