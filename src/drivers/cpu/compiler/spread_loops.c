/* Kernels written for processors give each work-item a long run of memory to loop over. Lanes
 * across work-items would have to gather. If the iterations are independent, they become the lanes
 * instead, and a group's work-items take turns.
 * Requires:  tf_variant_find_buffers has run; what is invariant has left the loops.
 * Ensures:   on progress, local id x counts iterations, and y the work-items of a former layer. */
#include "compiler/nir/strides.h"
#include "drivers/cpu/compiler/backend.h"
#include "nir_control_flow.h"
#include "util/u_dynarray.h"

#define MAX_DEPTH 8
#define NOT_LINEAR INT64_MIN

/* One that counts up by one to a bound, and carries only other counters along. */
struct counted_loop {
   nir_loop *loop;
   nir_phi_instr *counter;
   nir_if *exit;
   nir_scalar bound;
   bool is_signed, breaks_if_true;
};

static bool
is_inside(const nir_block *block, nir_loop *loop)
{
   return block->index >= nir_loop_first_block(loop)->index &&
          block->index <= nir_loop_last_block(loop)->index;
}

static bool
is_invariant(nir_scalar value, nir_loop *loop)
{
   return nir_scalar_is_const(value) || !is_inside(nir_def_block(value.def), loop);
}

static bool
is_used_only_inside(nir_def *def, void *loop)
{
   nir_foreach_use_including_if(use, def) {
      if (!is_inside(nir_src_get_block(use), loop) && !nir_def_is_const(def))
         return false;
   }
   return true;
}

static bool
only_computes(nir_block *block)
{
   nir_foreach_instr(instr, block) {
      if (instr->type != nir_instr_type_alu && instr->type != nir_instr_type_load_const &&
          instr->type != nir_instr_type_phi)
         return false;
   }
   return true;
}

static nir_src *
start_of(const struct counted_loop *counted)
{
   return &nir_phi_get_src_from_block(counted->counter,
                                      nir_cf_node_cf_tree_prev(&counted->loop->cf_node))
              ->src;
}

/* NIR moves the test to the end of a loop that is sure to run. */
static bool
tests_at_end(const struct counted_loop *counted, nir_def *tested)
{
   nir_block *latch = nir_loop_last_block(counted->loop);
   nir_src start = *start_of(counted);
   return nir_cf_node_cf_tree_next(&counted->exit->cf_node) == latch && only_computes(latch) &&
          tested == nir_phi_get_src_from_block(counted->counter, latch)->src.ssa &&
          nir_src_is_const(start) && nir_scalar_is_const(counted->bound) &&
          nir_src_as_int(start) >= 0 && nir_src_as_int(start) < nir_scalar_as_int(counted->bound);
}

/* The phi that is tested, before or after its step. NULL if any phi is not a counter. */
static nir_phi_instr *
find_counter(nir_loop *loop, nir_def *tested)
{
   nir_phi_instr *counter = NULL;
   nir_foreach_phi(phi, nir_loop_first_block(loop)) {
      if (phi->def.num_components > 1 || phi->def.bit_size < 32 ||
          !tf_stride_is_near(tf_nir_counter_step(phi)))
         return NULL;
      nir_phi_src *next = nir_phi_get_src_from_block(phi, nir_loop_last_block(loop));
      if (next && (tested == &phi->def || tested == next->src.ssa))
         counter = phi;
   }
   return counter && tf_nir_counter_step(counter) == 1 ? counter : NULL;
}

static bool
find_count(nir_loop *loop, struct counted_loop *counted)
{
   nir_block *head = nir_loop_first_block(loop), *after = nir_cf_node_cf_tree_next(&loop->cf_node);
   if (nir_block_num_preds(head) != 2 || nir_block_num_preds(after) != 1 ||
       nir_first_phi_in_block(after))
      return false;
   nir_block *leaving = *util_dynarray_element(&after->predecessors, nir_block *, 0);
   nir_cf_node *parent = leaving->cf_node.parent;
   if (parent->type != nir_cf_node_if || parent->parent != &loop->cf_node ||
       !exec_list_is_singular(&leaving->instr_list))
      return false;
   nir_if *exit = nir_cf_node_as_if(parent);
   nir_alu_instr *test = nir_def_as_alu_or_null(exit->condition.ssa);
   bool breaks_if_true = leaving == nir_if_first_then_block(exit);
   bool is_signed = test && test->op == (breaks_if_true ? nir_op_ige : nir_op_ilt);
   if (!test || (!is_signed && test->op != (breaks_if_true ? nir_op_uge : nir_op_ult)) ||
       (!breaks_if_true && leaving != nir_if_first_else_block(exit)))
      return false;
   nir_phi_instr *counter = find_counter(loop, test->src[0].src.ssa);
   if (!counter)
      return false;
   *counted = (struct counted_loop){loop,      counter,
                                    exit,      tf_nir_operand(nir_get_scalar(&test->def, 0), 1),
                                    is_signed, breaks_if_true};
   if (test->src[0].src.ssa != &counter->def)
      return nir_cf_list_is_empty_block(breaks_if_true ? &exit->else_list : &exit->then_list) &&
             tests_at_end(counted, test->src[0].src.ssa);
   return nir_block_get_following_if(head) == exit && only_computes(head) &&
          is_invariant(counted->bound, loop);
}

/* By exactly how much the low 32 bits of a value grow in each iteration. */
static int64_t
step_of(const struct counted_loop *counted, nir_scalar value, unsigned depth)
{
   if (is_invariant(value, counted->loop))
      return 0;
   if (nir_def_is_phi(value.def) && nir_def_block(value.def) == counted->counter->instr.block)
      return tf_nir_counter_step(nir_def_as_phi(value.def));
   if (!nir_scalar_is_alu(value) || depth == MAX_DEPTH || value.def->bit_size < 32)
      return NOT_LINEAR;
   nir_op op = nir_scalar_alu_op(value);
   bool is_resize = op == nir_op_u2u32 || op == nir_op_u2u64 || op == nir_op_i2i64;
   if (!is_resize && op != nir_op_ineg && op != nir_op_iadd && op != nir_op_imul &&
       op != nir_op_ishl)
      return NOT_LINEAR;
   int64_t left = step_of(counted, tf_nir_operand(value, 0), depth + 1);
   if (is_resize || left == NOT_LINEAR)
      return left;
   if (op == nir_op_ineg)
      return -left;
   nir_scalar other = tf_nir_operand(value, 1);
   int64_t right = step_of(counted, other, depth + 1);
   if (right == NOT_LINEAR || op == nir_op_iadd)
      return right == NOT_LINEAR ? right : (int32_t)(left + right);
   if (!nir_scalar_is_const(other))
      return left || right ? NOT_LINEAR : 0;
   uint64_t factor = nir_scalar_as_uint(other);
   return (int32_t)((uint64_t)left *
                    (op == nir_op_imul ? factor : 1ull << factor % value.def->bit_size));
}

struct place {
   nir_def *root;
   nir_scalar variable;
   int64_t begin, end; /* Bytes, from the variable part of the offset. */
   bool is_written;
};

static struct place
place_of(nir_intrinsic_instr *access)
{
   bool is_written = access->intrinsic == nir_intrinsic_store_ssbo;
   nir_def *data = is_written ? access->src[0].ssa : &access->def;
   struct place place = {nir_get_io_index_src(access)->ssa,
                         nir_scalar_resolved(nir_get_io_offset_src(access)->ssa, 0),
                         .is_written = is_written};
   if (nir_scalar_is_alu(place.variable) && nir_scalar_alu_op(place.variable) == nir_op_iadd &&
       nir_scalar_is_const(tf_nir_operand(place.variable, 1))) {
      place.begin = nir_scalar_as_int(tf_nir_operand(place.variable, 1));
      place.variable = tf_nir_operand(place.variable, 0);
   }
   place.end = place.begin + data->num_components * data->bit_size / 8;
   return place;
}

static uint64_t
argument_of(const struct place *place)
{
   return nir_src_as_uint(nir_def_as_intrinsic(place->root)->src[1]);
}

/* Whether all that an iteration reaches in the store's buffer lies within its own step. */
static bool
is_own(const struct counted_loop *counted, const struct place *store,
       const struct util_dynarray *places)
{
   int64_t step = step_of(counted, store->variable, 0);
   bool is_own = step > 0 && tf_stride_is_near(step);
   util_dynarray_foreach(places, struct place, other) {
      is_own &= argument_of(other) != argument_of(store) ||
                (nir_scalar_equal(other->variable, store->variable) &&
                 MAX2(other->end, store->end) - MIN2(other->begin, store->begin) <= step);
   }
   return is_own;
}

static bool
is_worth_spreading(const struct tf_variant_request *request, struct tf_strides *across,
                   const struct counted_loop *counted)
{
   struct util_dynarray places;
   util_dynarray_init(&places, across->known);
   nir_foreach_block_in_cf_node(block, &counted->loop->cf_node) {
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         if (def && !is_used_only_inside(def, counted->loop))
            return false;
         nir_intrinsic_instr *intr =
            instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
         if (!intr || (intr->intrinsic != nir_intrinsic_load_ssbo &&
                       intr->intrinsic != nir_intrinsic_store_ssbo)) {
            if (intr && !nir_intrinsic_can_reorder(intr))
               return false;
            continue;
         }
         struct place place = place_of(intr);
         if (!tf_variant_is_address(request, place.root) ||
             tf_stride_is_near(tf_stride_of(across, place.variable)))
            return false;
         util_dynarray_append(&places, place);
      }
   }
   bool writes = false;
   util_dynarray_foreach(&places, struct place, place) {
      if (place->is_written && !is_own(counted, place, &places))
         return false;
      writes |= place->is_written;
   }
   return writes;
}

/* The count of iterations that are left cannot wrap, as a counter that is far ahead could. */
static void
spread(nir_builder *b, const struct counted_loop *counted, nir_def *lane, unsigned lane_count)
{
   nir_block *before = nir_cf_node_cf_tree_prev(&counted->loop->cf_node);
   nir_block *latch = nir_loop_last_block(counted->loop);
   nir_src *start = start_of(counted);
   unsigned bits = start->ssa->bit_size;
   b->cursor = nir_after_block(before);
   nir_def *bound = nir_scalar_is_const(counted->bound)
                       ? nir_imm_intN_t(b, nir_scalar_as_uint(counted->bound), bits)
                       : nir_mov_scalar(b, counted->bound);
   nir_def *end = (counted->is_signed ? nir_imax : nir_umax)(b, bound, start->ssa);
   nir_def *total = nir_isub(b, end, start->ssa);
   nir_foreach_phi(phi, counted->counter->instr.block) {
      int64_t step = tf_nir_counter_step(phi);
      nir_src *first = &nir_phi_get_src_from_block(phi, before)->src;
      b->cursor = nir_after_block(before);
      nir_def *ahead = nir_imul_imm(b, nir_u2uN(b, lane, phi->def.bit_size), step);
      nir_src_rewrite(first, nir_iadd(b, first->ssa, ahead));
      b->cursor = nir_after_block(latch);
      nir_src_rewrite(&nir_phi_get_src_from_block(phi, latch)->src,
                      nir_iadd_imm(b, &phi->def, step * lane_count));
   }

   nir_phi_instr *left = nir_phi_instr_create(b->shader);
   nir_def_init(&left->instr, &left->def, 1, bits);
   b->cursor = nir_after_block(latch);
   nir_def *stride = nir_imm_intN_t(b, lane_count, bits);
   nir_phi_instr_add_src(left, before, total);
   nir_phi_instr_add_src(left, latch, nir_usub_sat(b, &left->def, stride));
   nir_instr_insert_before(&counted->counter->instr, &left->instr);

   b->cursor = nir_after_phis(counted->counter->instr.block);
   nir_src_rewrite(&counted->exit->condition, nir_imm_bool(b, !counted->breaks_if_true));
   nir_def *here = nir_umin(b, &left->def, nir_imm_intN_t(b, lane_count, bits));
   nir_break_if(b, nir_uge(b, lane, nir_u2u32(b, here)));
}

static bool
restore_id(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_local_invocation_id)
      return false;
   unsigned row = b->shader->info.workgroup_size[0];
   b->cursor = nir_after_instr(&intr->instr);
   nir_def *turn = nir_channel(b, &intr->def, 1);
   nir_def_rewrite_uses_after(&intr->def,
                              nir_vec3(b, nir_umod_imm(b, turn, row), nir_udiv_imm(b, turn, row),
                                       nir_channel(b, &intr->def, 2)));
   return true;
}

/* All lanes run what lies outside the loops as one, which suits only plain accesses to buffers. */
bool
tf_cpu_has_only_plain_effects(nir_function_impl *impl)
{
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_intrinsic_instr *intr =
            instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
         bool is_access = intr && (intr->intrinsic == nir_intrinsic_load_ssbo ||
                                   intr->intrinsic == nir_intrinsic_store_ssbo);
         if (is_access
                ? nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC)
                : instr->type == nir_instr_type_call || (intr && !nir_intrinsic_can_reorder(intr)))
            return false;
      }
   }
   return true;
}

static bool
find_loops(const struct tf_variant_request *request, struct util_dynarray *loops)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(request->nir);
   struct tf_strides across;
   tf_strides_init(&across, loops->mem_ctx, impl, NULL, 0);
   for (nir_block *block = nir_start_block(impl); block; block = nir_block_cf_tree_next(block)) {
      nir_loop *loop = nir_block_get_following_loop(block);
      struct counted_loop counted;
      if (!loop)
         continue;
      if (!find_count(loop, &counted) || !is_worth_spreading(request, &across, &counted))
         return false;
      util_dynarray_append(loops, counted);
      block = nir_loop_last_block(loop);
   }
   return loops->size;
}

/* Lanes no longer stand for work-items, so no mask leaves out those beyond the range. */
static void
skip_overhang(nir_builder *b, const struct tf_cpu_key *key)
{
   nir_cf_list body;
   nir_cf_extract(&body, nir_before_impl(b->impl), nir_after_impl(b->impl));
   b->cursor = nir_before_impl(b->impl);
   nir_def *is_present = nir_imm_true(b);
   for (unsigned i = 0; i < ARRAY_SIZE(key->overhangs); i++) {
      if (!key->overhangs[i])
         continue;
      nir_def *first = nir_imul_imm(b, nir_channel(b, nir_load_workgroup_id(b), i),
                                    b->shader->info.workgroup_size[i]);
      nir_def *id = nir_iadd(b, first, nir_channel(b, nir_load_local_invocation_id(b), i));
      nir_def *offset = nir_imm_int(b, offsetof(struct tf_cpu_launch, size) + i * sizeof(uint32_t));
      nir_def *end = nir_load_ubo(b, 1, 32, nir_imm_int(b, 1), offset, .range = UINT32_MAX);
      is_present = nir_iand(b, is_present, nir_ult(b, id, end));
   }
   nir_push_if(b, is_present);
   nir_cf_reinsert(&body, b->cursor);
   nir_progress(true, b->impl, nir_metadata_none);
}

bool
tf_cpu_spread_loops(const struct tf_variant_request *request, unsigned lane_count)
{
   nir_shader *nir = request->nir;
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct util_dynarray loops;
   util_dynarray_init(&loops, ralloc_context(NULL));
   bool fits = request->key.distinct_buffers && tf_cpu_has_only_plain_effects(impl) &&
               find_loops(request, &loops);
   if (fits) {
      nir_builder b = nir_builder_create(impl);
      skip_overhang(&b, request->driver_key);
      nir_shader_intrinsics_pass(nir, restore_id, nir_metadata_none, NULL);
      nir->info.workgroup_size[1] *= nir->info.workgroup_size[0];
      nir->info.workgroup_size[0] = lane_count;
      b.cursor = nir_before_impl(impl);
      nir_def *lane = nir_channel(&b, nir_load_local_invocation_id(&b), 0);
      util_dynarray_foreach(&loops, struct counted_loop, counted)
         spread(&b, counted, lane, lane_count);
      nir_progress(true, impl, nir_metadata_none);
      tf_nir_tidy(nir);
   }
   ralloc_free(loops.mem_ctx);
   return fits;
}
