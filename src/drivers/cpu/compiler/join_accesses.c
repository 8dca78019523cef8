/* Joins a work-item's neighbouring accesses where the lanes lie apart. One wide access is then
 * shuffled once, where each narrow one would have fetched the whole block or gathered. Where the
 * lanes lie side by side, as in a stencil, narrow accesses are plain vectors and stay as they are.
 * Requires:  scalar ALU instructions; constants stand last in offsets.
 * Preserves: control flow. */
#include "drivers/cpu/compiler/backend.h"
#include "util/u_dynarray.h"

struct member {
   nir_intrinsic_instr *intr;
   nir_def *data;
   nir_def *root;
   nir_scalar variable;
   int64_t constant;
   unsigned order;
};

static bool
is_store(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_store_ssbo ||
          intr->intrinsic == nir_intrinsic_store_shared;
}

static bool
is_load(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_load_ssbo ||
          intr->intrinsic == nir_intrinsic_load_shared;
}

static bool
describe(const struct tf_shapes *shapes, nir_intrinsic_instr *intr, struct member *member)
{
   if ((!is_load(intr) && !is_store(intr)) ||
       nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC))
      return false;
   nir_src *root = nir_get_io_index_src(intr);
   nir_scalar offset = nir_scalar_resolved(nir_get_io_offset_src(intr)->ssa, 0);
   *member = (struct member){intr,
                             is_store(intr) ? intr->src[0].ssa : &intr->def,
                             root ? root->ssa : NULL,
                             offset,
                             0,
                             intr->instr.index};
   if (nir_scalar_is_alu(offset) && nir_scalar_alu_op(offset) == nir_op_iadd &&
       nir_scalar_is_const(nir_scalar_chase_alu_src(offset, 1))) {
      member->variable = nir_scalar_chase_movs(nir_scalar_chase_alu_src(offset, 0));
      member->constant = nir_scalar_as_int(nir_scalar_chase_alu_src(offset, 1));
   }
   /* What the analysis has not seen was made by an earlier join. */
   if (member->variable.def->index >= shapes->def_count)
      return false;
   const struct tf_shape *shape = tf_shape_of(shapes, member->variable);
   if (shape->level == TF_LANE)
      return !shape->is_regular || member->data->num_components > 1;
   int64_t stride = tf_shape_offset(shape, 1) - tf_shape_offset(shape, 0);
   return stride != 0 && llabs(stride) != member->data->num_components * member->data->bit_size / 8;
}

static int
compare_keys(const struct member *a, const struct member *b)
{
   const int64_t keys[2][5] = {
      {a->intr->intrinsic, a->root ? a->root->index : 0, a->variable.def->index, a->variable.comp,
       a->data->bit_size},
      {b->intr->intrinsic, b->root ? b->root->index : 0, b->variable.def->index, b->variable.comp,
       b->data->bit_size},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(keys[0]); i++) {
      if (keys[0][i] != keys[1][i])
         return keys[0][i] < keys[1][i] ? -1 : 1;
   }
   return 0;
}

static int
compare(const void *left, const void *right)
{
   const struct member *a = left, *b = right;
   int by_key = compare_keys(a, b);
   return by_key ? by_key : (a->constant > b->constant) - (a->constant < b->constant);
}

/* Loads move up to the first of them, and stores down to the last. */
static void
join(const struct member *members, unsigned count, unsigned components)
{
   const struct member *anchor = members;
   for (unsigned i = 1; i < count; i++) {
      if ((members[i].order > anchor->order) == is_store(anchor->intr))
         anchor = &members[i];
   }
   nir_builder b = nir_builder_at(nir_before_instr(&anchor->intr->instr));
   nir_intrinsic_instr *wide =
      nir_instr_as_intrinsic(nir_instr_clone(b.shader, &members->intr->instr));
   wide->num_components = nir_round_up_components(components);
   /* From the anchor's own source, since an earlier join may have replaced the variable part. */
   nir_def *offset = nir_iadd_imm(&b, nir_get_io_offset_src(anchor->intr)->ssa,
                                  members->constant - anchor->constant);
   *nir_get_io_offset_src(wide) = nir_src_for_ssa(offset);
   if (is_store(wide)) {
      nir_scalar values[NIR_MAX_VEC_COMPONENTS], *next = values;
      for (unsigned i = 0; i < count; i++) {
         for (unsigned c = 0; c < members[i].data->num_components; c++)
            *next++ = nir_get_scalar(members[i].intr->src[0].ssa, c);
      }
      while (next < values + wide->num_components)
         *next++ = values[0];
      wide->src[0] = nir_src_for_ssa(nir_vec_scalars(&b, values, wide->num_components));
      nir_intrinsic_set_write_mask(wide, BITFIELD_MASK(components));
   } else {
      wide->def.num_components = wide->num_components;
   }
   nir_builder_instr_insert(&b, &wide->instr);
   for (unsigned i = 0, first = 0; !is_store(wide) && i < count;
        first += members[i++].data->num_components)
      nir_def_rewrite_uses(
         members[i].data,
         nir_channels(&b, &wide->def, BITFIELD_RANGE(first, members[i].data->num_components)));
   for (unsigned i = 0; i < count; i++)
      nir_instr_remove(&members[i].intr->instr);
}

static bool
join_runs(struct util_dynarray *list)
{
   struct member *members = list->data;
   unsigned total = util_dynarray_num_elements(list, struct member);
   if (total > 1)
      qsort(members, total, sizeof(*members), compare);
   bool progress = false;
   for (unsigned first = 0, count; first < total; first += count) {
      unsigned components = members[first].data->num_components, sum = components;
      count = 1;
      for (unsigned i = first + 1;
           i < total && compare_keys(&members[first], &members[i]) == 0 &&
           members[i].constant == members[first].constant + sum * members[i].data->bit_size / 8;
           i++) {
         sum += members[i].data->num_components;
         if (sum <= NIR_MAX_VEC_COMPONENTS) {
            components = sum;
            count = i - first + 1;
         }
      }
      if (count > 1)
         join(members + first, count, components);
      progress |= count > 1;
   }
   util_dynarray_clear(list);
   return progress;
}

/* Whether the store could touch what one of the pending stores does. */
static bool
conflicts(const struct util_dynarray *stores, const struct member *store)
{
   util_dynarray_foreach(stores, struct member, other) {
      int64_t size = store->data->num_components * store->data->bit_size / 8,
              other_size = other->data->num_components * other->data->bit_size / 8;
      if (compare_keys(store, other) != 0 || (store->constant < other->constant + other_size &&
                                              other->constant < store->constant + size))
         return true;
   }
   return false;
}

static bool
join_block(const struct tf_shapes *shapes, nir_block *block)
{
   /* Loads from memory that nothing writes can pass anything. */
   struct util_dynarray constant_loads = {0}, loads = {0}, stores = {0};
   bool progress = false;
   nir_foreach_instr_safe(instr, block) {
      if (instr->type != nir_instr_type_intrinsic && instr->type != nir_instr_type_call)
         continue;
      nir_intrinsic_instr *intr =
         instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
      struct member member;
      bool is_member = intr && describe(shapes, intr, &member);
      if (intr && nir_intrinsic_can_reorder(intr)) {
         if (is_member)
            util_dynarray_append(&constant_loads, member);
         continue;
      }
      if (!intr || !is_load(intr))
         progress |= join_runs(&loads);
      if (intr && intr->intrinsic == nir_intrinsic_barrier)
         progress |= join_runs(&constant_loads);
      if (!is_member || is_load(intr) || conflicts(&stores, &member))
         progress |= join_runs(&stores);
      if (is_member)
         util_dynarray_append(is_load(intr) ? &loads : &stores, member);
   }
   struct util_dynarray *lists[] = {&stores, &loads, &constant_loads};
   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
      progress |= join_runs(lists[i]);
      util_dynarray_fini(lists[i]);
   }
   return progress;
}

bool
tf_cpu_join_accesses(nir_shader *nir, const struct tf_lanes *lanes)
{
   void *mem_ctx = ralloc_context(NULL);
   bool progress = false;
   for (struct tf_shapes *shapes = tf_shapes_analyze(mem_ctx, nir, lanes); shapes->impl; shapes++) {
      bool changed = false;
      nir_index_instrs(shapes->impl);
      nir_foreach_block(block, shapes->impl)
         changed |= join_block(shapes, block);
      progress |= nir_progress(changed, shapes->impl, nir_metadata_control_flow);
   }
   ralloc_free(mem_ctx);
   return progress;
}
