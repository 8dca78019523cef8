/* Lanes that stand for work-items must transpose each vector that they load or store, which costs
 * more than a little arithmetic on it. Here each work-item gets a lane for each component instead.
 * Instructions that treat the components alike are bundled into one. All of a work-item's lanes
 * compute the others, and agree.
 * Requires:  scalar ALU instructions and phis; tf_cpu_has_only_plain_effects. Nothing may reorder
 *            accesses afterwards, since a work-item's lanes see each other's stores.
 * Ensures:   the group is wider by the number of components. */
#include "compiler/nir/strides.h"
#include "drivers/cpu/compiler/backend.h"
#include "util/tf_debug.h"
#include "util/u_dynarray.h"

#define MIN_COMPONENTS 4
#define MAX_DEPTH 64
#define BITS_PER_PICK 4

/* What each lane of a work-item is to hold. */
struct tuple {
   nir_scalar of[TF_MAX_WIDTH];
};

/* Just before an instruction that the pass found, or else at the block's end. */
struct place {
   nir_block *block;
   unsigned index;
};

struct bundle {
   struct tuple members;
   nir_def *def;
   struct place place;
};

struct spreading {
   unsigned count; /* Lanes for each work-item. */
   nir_def *first_lane, *component;
   unsigned def_count, instr_count;
   nir_instr **originals;     /* By their indices, which have gaps between blocks. */
   struct bundle **bundles;   /* By the index of a member. */
   struct util_dynarray phis; /* Their bundles get sources last, as those may lead back to them. */
};

static struct place
place_of(const nir_instr *instr)
{
   return (struct place){instr->block, instr->index};
}

static bool
precedes(struct place early, struct place late)
{
   return early.block == late.block ? early.index <= late.index
                                    : nir_block_dominates(early.block, late.block);
}

/* New code goes after what has been added there before. */
static nir_builder
builder_at(const struct spreading *s, struct place place)
{
   nir_instr *next = place.index < s->instr_count ? s->originals[place.index] : NULL;
   return nir_builder_at(next ? nir_before_instr(next) : nir_after_block_before_jump(place.block));
}

static struct bundle *
bundle_of(const struct spreading *s, nir_scalar value)
{
   return value.def->index < s->def_count ? s->bundles[value.def->index] : NULL;
}

static nir_intrinsic_instr *
as_load(nir_def *def)
{
   nir_intrinsic_instr *intr = nir_def_as_intrinsic_or_null(def);
   return intr && intr->intrinsic == nir_intrinsic_load_ssbo ? intr : NULL;
}

static bool
are_alike(const nir_alu_instr *a, const nir_alu_instr *b)
{
   bool alike = a->op == b->op && a->def.num_components == 1 &&
                a->fp_math_ctrl == b->fp_math_ctrl && a->no_signed_wrap == b->no_signed_wrap &&
                a->no_unsigned_wrap == b->no_unsigned_wrap;
   for (unsigned i = 0; alike && i < nir_op_infos[a->op].num_inputs; i++)
      alike = nir_op_infos[a->op].input_sizes[i] <= 1 &&
              nir_src_bit_size(a->src[i].src) == nir_src_bit_size(b->src[i].src);
   return alike;
}

/* Whether one instruction can give both values at that place. */
static bool
are_kin(const struct spreading *s, nir_scalar a, nir_scalar b, struct place place, unsigned depth)
{
   if (a.def == b.def)
      return a.comp == b.comp || as_load(a.def);
   const struct bundle *bundle = bundle_of(s, a);
   if (bundle || bundle_of(s, b))
      return bundle == bundle_of(s, b) && bundle->def && precedes(bundle->place, place);
   if (depth == MAX_DEPTH || nir_def_block(a.def) != nir_def_block(b.def) ||
       a.def->bit_size != b.def->bit_size)
      return false;
   return nir_scalar_is_alu(a) && nir_scalar_is_alu(b)
             ? are_alike(nir_def_as_alu(a.def), nir_def_as_alu(b.def))
             : nir_def_is_phi(a.def) && nir_def_is_phi(b.def);
}

/* A small number for each lane, which the translator knows. */
static nir_def *
picked(const struct spreading *s, nir_builder *b, uint64_t picks)
{
   nir_def *shift = nir_imul_imm(b, s->component, BITS_PER_PICK);
   return nir_iand_imm(b, nir_u2u32(b, nir_ushr(b, nir_imm_int64(b, (int64_t)picks), shift)),
                       BITFIELD_MASK(BITS_PER_PICK));
}

static nir_def *
permute(const struct spreading *s, nir_builder *b, const struct bundle *bundle,
        const struct tuple *wanted)
{
   uint64_t picks = 0;
   bool moves = false;
   for (unsigned c = 0; c < s->count; c++) {
      unsigned from = c;
      while (!nir_scalar_equal(bundle->members.of[from], wanted->of[c]))
         from = (from + 1) % s->count;
      picks |= (uint64_t)from << c * BITS_PER_PICK;
      moves |= from != c;
   }
   return moves ? nir_shuffle(b, bundle->def, nir_iadd(b, s->first_lane, picked(s, b, picks)))
                : bundle->def;
}

/* A copy of the access, for one component in each lane. It is not yet inserted. */
static nir_intrinsic_instr *
narrow_access(const struct spreading *s, nir_builder *b, nir_intrinsic_instr *access,
              uint64_t picks, unsigned bit_size)
{
   nir_intrinsic_instr *copy = nir_instr_as_intrinsic(nir_instr_clone(b->shader, &access->instr));
   nir_def *offset = nir_get_io_offset_src(access)->ssa;
   nir_def *within =
      nir_u2uN(b, nir_imul_imm(b, picked(s, b, picks), bit_size / 8), offset->bit_size);
   *nir_get_io_offset_src(copy) = nir_src_for_ssa(nir_iadd(b, offset, within));
   copy->num_components = 1;
   nir_intrinsic_set_align(copy, MIN2(nir_intrinsic_align(access), bit_size / 8), 0);
   return copy;
}

static nir_def *
load_components(const struct spreading *s, nir_intrinsic_instr *load, const struct tuple *wanted)
{
   uint64_t picks = 0;
   for (unsigned c = 0; c < s->count; c++)
      picks |= (uint64_t)wanted->of[c].comp << c * BITS_PER_PICK;
   nir_builder b = nir_builder_at(nir_before_instr(&load->instr));
   nir_intrinsic_instr *copy = narrow_access(s, &b, load, picks, load->def.bit_size);
   copy->def.num_components = 1;
   nir_builder_instr_insert(&b, &copy->instr);
   return &copy->def;
}

static nir_def *gather(struct spreading *s, const struct tuple *wanted, struct place place,
                       unsigned depth);

/* It goes where it is wanted, if that is in its block, and else after the last of its members. */
static nir_def *
make_bundle(struct spreading *s, const struct tuple *members, struct place wanted, unsigned depth)
{
   nir_instr *last = nir_def_instr(members->of[0].def);
   struct bundle *bundle = rzalloc(s->bundles, struct bundle);
   for (unsigned c = 0; c < s->count; c++) {
      nir_instr *instr = nir_def_instr(members->of[c].def);
      last = instr->index > last->index ? instr : last;
      s->bundles[members->of[c].def->index] = bundle;
   }
   *bundle = (struct bundle){*members, NULL, place_of(last)};
   if (last->type == nir_instr_type_phi) {
      nir_builder b = nir_builder_at(nir_before_instr(last));
      nir_phi_instr *phi = nir_phi_instr_create(b.shader);
      nir_def_init(&phi->instr, &phi->def, 1, members->of[0].def->bit_size);
      util_dynarray_append(&s->phis, bundle);
      nir_builder_instr_insert(&b, &phi->instr);
      return bundle->def = &phi->def;
   }
   bundle->place.index = wanted.block == last->block ? wanted.index : last->index + 1;
   nir_builder b = builder_at(s, bundle->place);
   nir_alu_instr *alu = nir_alu_instr_clone(b.shader, nir_instr_as_alu(last));
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      struct tuple operands;
      for (unsigned c = 0; c < s->count; c++)
         operands.of[c] = tf_nir_operand(members->of[c], i);
      alu->src[i] = (nir_alu_src){nir_src_for_ssa(gather(s, &operands, bundle->place, depth + 1))};
   }
   b = builder_at(s, bundle->place);
   nir_builder_instr_insert(&b, &alu->instr);
   return bundle->def = &alu->def;
}

static nir_def *
blend(const struct spreading *s, nir_builder *b, uint32_t lanes, nir_def *chosen, nir_def *other)
{
   nir_def *bit = nir_iand_imm(b, nir_ushr(b, nir_imm_int(b, (int)lanes), s->component), 1);
   return nir_bcsel(b, nir_ine_imm(b, bit, 0), chosen, other);
}

/* Returns the lanes that had one. Complex arithmetic negates every second component. */
static uint32_t
strip_negations(const struct spreading *s, struct tuple *tuple)
{
   uint32_t lanes = 0;
   for (unsigned c = 0; c < s->count; c++) {
      nir_scalar *value = &tuple->of[c];
      if (nir_scalar_is_alu(*value) && nir_scalar_alu_op(*value) == nir_op_fneg &&
          !bundle_of(s, *value)) {
         *value = tf_nir_operand(*value, 0);
         lanes |= BITFIELD_BIT(c);
      }
   }
   return lanes;
}

/* Each family of values is made whole, with its first in the others' lanes, and then blended in. */
static nir_def *
gather(struct spreading *s, const struct tuple *wanted, struct place place, unsigned depth)
{
   struct tuple plain = *wanted;
   uint32_t negated = strip_negations(s, &plain);
   if (negated && negated != BITFIELD_MASK(s->count) && depth < MAX_DEPTH) {
      nir_def *values = gather(s, &plain, place, depth + 1);
      nir_builder b = builder_at(s, place);
      return blend(s, &b, negated, nir_fneg(&b, values), values);
   }
   nir_def *result = NULL;
   for (uint32_t left = BITFIELD_MASK(s->count), lanes; left; left &= ~lanes) {
      nir_scalar first = wanted->of[ffs((int)left) - 1];
      struct tuple family;
      bool differs = false;
      lanes = 0;
      for (unsigned c = 0; c < s->count; c++) {
         bool belongs = left >> c & 1 && are_kin(s, first, wanted->of[c], place, depth);
         family.of[c] = belongs ? wanted->of[c] : first;
         lanes |= (uint32_t)belongs << c;
         differs |= !nir_scalar_equal(family.of[c], first);
      }
      nir_builder b = builder_at(s, place);
      nir_def *part = !differs              ? nir_mov_scalar(&b, first)
                      : as_load(first.def)  ? load_components(s, as_load(first.def), &family)
                      : bundle_of(s, first) ? permute(s, &b, bundle_of(s, first), &family)
                                            : make_bundle(s, &family, place, depth);
      b = builder_at(s, place);
      result = result ? blend(s, &b, lanes, part, result) : part;
   }
   return result;
}

/* The first instruction that is still free, and does to the value what the model does. */
static nir_alu_instr *
find_sibling(const struct spreading *s, nir_alu_instr *model, unsigned operand, nir_scalar value)
{
   nir_alu_instr *sibling = NULL;
   nir_foreach_use(use, value.def) {
      nir_instr *user = nir_src_parent_instr(use);
      nir_alu_instr *alu = user->type == nir_instr_type_alu ? nir_instr_as_alu(user) : NULL;
      if (alu && alu->def.index < s->def_count && !s->bundles[alu->def.index] &&
          user->block == model->instr.block && are_alike(model, alu) &&
          alu->def.bit_size == model->def.bit_size && use == &alu->src[operand].src &&
          alu->src[operand].swizzle[0] == value.comp &&
          (!sibling || user->index < sibling->instr.index))
         sibling = alu;
   }
   return sibling;
}

/* Works forward from loads, for what ends in a sum of components and not in a store of them. */
static void
follow(struct spreading *s, nir_alu_instr *alu)
{
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs && !s->bundles[alu->def.index]; i++) {
      nir_scalar value = {alu->src[i].src.ssa, alu->src[i].swizzle[0]};
      const struct bundle *bundle = bundle_of(s, value);
      if (bundle ? bundle->members.of[0].def != value.def
                 : !as_load(value.def) || value.comp % s->count ||
                      value.comp + s->count > value.def->num_components)
         continue;
      struct tuple members;
      unsigned found = 0;
      for (nir_alu_instr *sibling; found < s->count; found++) {
         sibling = find_sibling(s, alu, i,
                                bundle ? bundle->members.of[found]
                                       : nir_get_scalar(value.def, value.comp + found));
         if (!sibling)
            break;
         members.of[found] = nir_get_scalar(&sibling->def, 0);
      }
      if (found == s->count)
         make_bundle(s, &members, (struct place){0}, 0);
   }
}

/* The lanes beyond a short vector write its components again. */
static void
spread_store(struct spreading *s, nir_intrinsic_instr *store)
{
   nir_def *data = store->src[0].ssa;
   unsigned length = util_last_bit(nir_intrinsic_write_mask(store));
   nir_def *parts[NIR_MAX_VEC_COMPONENTS];
   uint64_t picks[NIR_MAX_VEC_COMPONENTS] = {0};
   for (unsigned start = 0; start < length; start += s->count) {
      struct tuple wanted;
      for (unsigned c = 0; c < s->count; c++) {
         unsigned component = start + c % (length - start);
         wanted.of[c] = nir_scalar_resolved(data, component);
         picks[start] |= (uint64_t)component << c * BITS_PER_PICK;
      }
      parts[start] = gather(s, &wanted, place_of(&store->instr), 0);
   }
   nir_builder b = builder_at(s, place_of(&store->instr));
   for (unsigned start = 0; start < length; start += s->count) {
      nir_intrinsic_instr *copy = narrow_access(s, &b, store, picks[start], data->bit_size);
      copy->src[0] = nir_src_for_ssa(parts[start]);
      nir_intrinsic_set_write_mask(copy, 1);
      nir_builder_instr_insert(&b, &copy->instr);
   }
}

static void
give_sources(struct spreading *s, const struct bundle *bundle)
{
   nir_phi_instr *phi = nir_def_as_phi(bundle->def);
   nir_foreach_phi_src(model, nir_def_as_phi(bundle->members.of[0].def)) {
      struct tuple sources;
      for (unsigned c = 0; c < s->count; c++) {
         nir_phi_instr *member = nir_def_as_phi(bundle->members.of[c].def);
         sources.of[c] =
            nir_scalar_resolved(nir_phi_get_src_from_block(member, model->pred)->src.ssa, 0);
      }
      nir_def *source = gather(s, &sources, (struct place){model->pred, UINT_MAX}, 0);
      nir_phi_src *added = nir_phi_instr_add_src(phi, model->pred, source);
      list_addtail(&added->src.use_link, &source->uses);
   }
}

/* What still wants one component takes it from its bundle, so that the members can go. */
static void
replace_member(const struct spreading *s, const struct bundle *bundle, nir_scalar member)
{
   struct tuple wanted;
   for (unsigned c = 0; c < s->count; c++)
      wanted.of[c] = member;
   const nir_instr *instr = nir_def_instr(bundle->def);
   nir_foreach_use_including_if_safe(use, member.def)
   {
      struct place place = {nir_src_get_block(use), UINT_MAX};
      nir_builder b = nir_builder_at(nir_after_block_before_jump(place.block));
      if (!nir_src_is_if(use) && nir_src_parent_instr(use)->type != nir_instr_type_phi) {
         place = place_of(nir_src_parent_instr(use));
         b.cursor = nir_before_instr(nir_src_parent_instr(use));
      }
      if (precedes((struct place){instr->block, instr->index + 1}, place))
         nir_src_rewrite(use, permute(s, &b, bundle, &wanted));
   }
}

static bool
restore_id(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct spreading *s = data;
   if (intr->intrinsic != nir_intrinsic_load_local_invocation_id)
      return false;
   b->cursor = nir_after_instr(&intr->instr);
   nir_def *x = nir_udiv_imm(b, nir_channel(b, &intr->def, 0), s->count);
   nir_def_rewrite_uses_after(&intr->def, nir_vector_insert_imm(b, &intr->def, x, 0));
   return true;
}

static bool
is_store(const nir_instr *instr)
{
   return instr && instr->type == nir_instr_type_intrinsic &&
          nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_store_ssbo;
}

static void
make_bundles(struct spreading *s, nir_function_impl *impl)
{
   s->originals = rzalloc_array(s->bundles, nir_instr *, s->instr_count);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block)
         s->originals[instr->index] = instr;
   }
   for (unsigned i = 0; i < s->instr_count; i++) {
      nir_instr *instr = s->originals[i];
      if (is_store(instr))
         spread_store(s, nir_instr_as_intrinsic(instr));
      else if (instr && instr->type == nir_instr_type_alu)
         follow(s, nir_instr_as_alu(instr));
   }
   while (s->phis.size)
      give_sources(s, util_dynarray_pop(&s->phis, struct bundle *));
   for (unsigned i = 0; i < s->instr_count; i++) {
      if (is_store(s->originals[i]))
         nir_instr_remove(s->originals[i]);
   }
}

bool
tf_cpu_spread_vectors(nir_shader *nir, unsigned components)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_opt_remove_phis(nir);
   nir_opt_copy_prop(nir);
   nir_builder b = nir_builder_at(nir_before_impl(impl));
   nir_def *lane = nir_load_subgroup_invocation(&b);
   struct spreading s = {components, nir_iand_imm(&b, lane, -(uint64_t)components),
                         nir_iand_imm(&b, lane, components - 1)};
   nir_index_ssa_defs(impl);
   s.instr_count = nir_index_instrs(impl);
   nir_metadata_require(impl, nir_metadata_dominance);
   s.def_count = impl->ssa_alloc;
   s.bundles = rzalloc_array(NULL, struct bundle *, s.def_count);
   util_dynarray_init(&s.phis, s.bundles);
   make_bundles(&s, impl);

   nir_index_instrs(impl);
   for (unsigned i = 0; i < s.def_count; i++) {
      for (unsigned c = 0; s.bundles[i] && c < components; c++) {
         if (s.bundles[i]->members.of[c].def->index == i)
            replace_member(&s, s.bundles[i], s.bundles[i]->members.of[c]);
      }
   }
   ralloc_free(s.bundles);
   nir_progress(true, impl, nir_metadata_none);
   nir_shader_intrinsics_pass(nir, restore_id, nir_metadata_none, &s);
   nir->info.workgroup_size[0] *= components;
   return true;
}

unsigned
tf_cpu_usual_components(nir_shader *nir, unsigned width)
{
   double weights[TF_MAX_WIDTH + 1] = {0};
   unsigned usual = tf_debug(TF_DEBUG_SPREAD) ? MIN_COMPONENTS : 0;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         nir_def *address = tf_nir_global_address(instr), *def = nir_instr_def(instr);
         if (!address || !def || def->num_components < MIN_COMPONENTS ||
             !util_is_power_of_two_nonzero(def->num_components))
            continue;
         unsigned components = MIN2(def->num_components, width);
         weights[components] += tf_nir_block_frequency(block) * def->num_components;
         usual = weights[components] > weights[usual] ? components : usual;
      }
   }
   return usual;
}
