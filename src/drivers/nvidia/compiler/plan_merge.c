/* Decides whether a thread can do several work-items in step, and which. They must go through every
 * loop and reach every barrier together. */
#include "drivers/nvidia/compiler/merge.h"

/* Instructions, over all the work-items of a thread. */
#define MAX_MERGED_SIZE 1000
#define ROUTINE_SIZE 50
/* Instructions that one test of ids may take. */
#define MAX_GUARD_SIZE 200

static bool
is_mergeable_intrinsic(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ssbo:
   case nir_intrinsic_store_ssbo:
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_global_constant:
   case nir_intrinsic_store_global:
   case nir_intrinsic_load_shared:
   case nir_intrinsic_store_shared:
      return !nir_intrinsic_has_access(intr) ||
             !(nir_intrinsic_access(intr) & (ACCESS_VOLATILE | ACCESS_COHERENT | ACCESS_ATOMIC));
   case nir_intrinsic_barrier:
      return nir_intrinsic_execution_scope(intr) == SCOPE_WORKGROUP;
   case nir_intrinsic_bindless_image_store:
   case nir_intrinsic_load_ubo:
   case nir_intrinsic_load_workgroup_id:
   case nir_intrinsic_load_local_invocation_id:
   case nir_intrinsic_optimization_barrier_vgpr_amd:
      return true;
   default:
      return false;
   }
}

struct census {
   unsigned size;
   bool has_obstacle, has_barrier, has_local_memory, has_loop;
};

/* A division or a root of doubles is a routine with a branch, which overlaps with nothing. */
static unsigned
size_of(const nir_instr *instr)
{
   const nir_alu_instr *alu = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr) : NULL;
   if (alu && alu->def.bit_size == 64 &&
       (alu->op == nir_op_fdiv || alu->op == nir_op_frcp || alu->op == nir_op_fsqrt))
      return ROUTINE_SIZE;
   return instr->type != nir_instr_type_load_const;
}

static void
count_instr(struct census *census, nir_instr *instr)
{
   census->size += size_of(instr);
   census->has_obstacle |= instr->type == nir_instr_type_call;
   if (instr->type == nir_instr_type_jump) {
      nir_jump_type type = nir_instr_as_jump(instr)->type;
      census->has_obstacle |= type != nir_jump_break && type != nir_jump_continue;
      census->has_loop = true;
   }
   if (instr->type != nir_instr_type_intrinsic)
      return;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   census->has_obstacle |= !is_mergeable_intrinsic(intr);
   census->has_barrier |= intr->intrinsic == nir_intrinsic_barrier;
   census->has_local_memory |= nir_is_shared_access(intr);
}

static struct census
take_census(struct exec_list *list)
{
   struct census census = {0};
   foreach_list_typed(nir_cf_node, node, node, list) {
      nir_foreach_block_in_cf_node(block, node) {
         nir_foreach_instr(instr, block)
            count_instr(&census, instr);
      }
   }
   return census;
}

static nir_intrinsic_op
op_of(const nir_instr *instr)
{
   return instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr)->intrinsic
                                                  : nir_num_intrinsics;
}

static bool
is_id(const nir_instr *instr)
{
   return op_of(instr) == nir_intrinsic_load_workgroup_id ||
          op_of(instr) == nir_intrinsic_load_local_invocation_id;
}

static bool
is_known_at_entry(nir_src *src, void *budget)
{
   nir_instr *instr = nir_def_instr(src->ssa);
   if (--*(int *)budget < 0)
      return false;
   return (instr->type == nir_instr_type_alu || instr->type == nir_instr_type_load_const ||
           is_id(instr) || op_of(instr) == nir_intrinsic_load_ubo) &&
          nir_foreach_src(instr, is_known_at_entry, budget);
}

struct search {
   struct tf_nv_differences *differences;
   unsigned axis;
   bool takes_guards, has_changed, is_stuck;
};

static void
mark(struct search *search, nir_instr *instr)
{
   search->has_changed |= !instr->pass_flags;
   instr->pass_flags = true;
}

static bool
is_shared_source(nir_src *src, void *data)
{
   return !tf_nv_differs(nir_def_instr(src->ssa));
}

static bool
is_source_of_difference(const struct search *search, nir_instr *instr)
{
   if (search->differences->are_neighbours)
      return op_of(instr) == nir_intrinsic_load_local_invocation_id;
   return op_of(instr) == nir_intrinsic_load_workgroup_id ||
          op_of(instr) == nir_intrinsic_load_shared || op_of(instr) == nir_intrinsic_store_shared;
}

static bool
computes_difference(const struct search *search, nir_instr *instr)
{
   if (instr->type != nir_instr_type_alu)
      return is_source_of_difference(search, instr) ||
             !nir_foreach_src(instr, is_shared_source, NULL);
   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      const nir_instr *source = nir_def_instr(alu->src[i].src.ssa);
      if (tf_nv_differs(source) &&
          (!is_id(source) || nir_alu_instr_src_read_mask(alu, i) & BITFIELD_BIT(search->axis)))
         return true;
   }
   return false;
}

static void
search_block(struct search *search, nir_block *block, bool have_parted)
{
   nir_foreach_instr(instr, block) {
      if (!have_parted && !computes_difference(search, instr))
         continue;
      mark(search, instr);
      search->is_stuck |=
         instr->type == nir_instr_type_jump || op_of(instr) == nir_intrinsic_barrier;
      if (op_of(instr) == nir_intrinsic_store_reg)
         mark(search, nir_def_instr(nir_instr_as_intrinsic(instr)->src[1].ssa));
   }
}

static void
consider_guard(struct search *search, nir_if *test)
{
   struct tf_nv_differences *found = search->differences;
   if (!search->takes_guards || found->guard_count == TF_NV_MAX_GUARDS ||
       tf_nv_guarded_list(found, test) ||
       !is_known_at_entry(&test->condition, &(int){MAX_GUARD_SIZE}))
      return;
   struct census yes = take_census(&test->then_list), no = take_census(&test->else_list);
   bool is_then = yes.has_loop != no.has_loop ? yes.has_loop : yes.size >= no.size;
   const struct census *larger = is_then ? &yes : &no;
   nir_block *next = nir_cf_node_cf_tree_next(&test->cf_node);
   bool is_last = nir_cf_node_is_last(&next->cf_node) && exec_list_is_empty(&next->instr_list) &&
                  (test->cf_node.parent->type == nir_cf_node_function || !MIN2(yes.size, no.size));
   if (!larger->has_loop && !is_last && 2 * larger->size < take_census(&found->impl->body).size)
      return;
   found->guards_then[found->guard_count] = is_then;
   found->guards[found->guard_count++] = test;
}

static void
search_list(struct search *search, struct exec_list *list, bool have_parted, bool is_in_loop)
{
   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         search_block(search, nir_cf_node_as_block(node), have_parted);
      } else if (node->type == nir_cf_node_loop) {
         search->is_stuck |= nir_loop_has_continue_construct(nir_cf_node_as_loop(node));
         search_list(search, &nir_cf_node_as_loop(node)->body, have_parted, true);
      } else {
         nir_if *test = nir_cf_node_as_if(node);
         bool parts = have_parted || tf_nv_differs(nir_def_instr(test->condition.ssa));
         if (parts && !have_parted && !is_in_loop)
            consider_guard(search, test);
         struct exec_list *guarded = tf_nv_guarded_list(search->differences, test);
         if (guarded && !have_parted) {
            search_list(search, guarded, have_parted, is_in_loop);
         } else {
            search_list(search, &test->then_list, parts, is_in_loop);
            search_list(search, &test->else_list, parts, is_in_loop);
         }
      }
   }
}

/* Returns whether the work-items can stay in step. */
static bool
find_differences(struct search search, bool are_neighbours)
{
   nir_function_impl *impl = search.differences->impl;
   *search.differences = (struct tf_nv_differences){impl, are_neighbours};
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block)
         instr->pass_flags = false;
   }
   do {
      search.has_changed = false;
      search_list(&search, &impl->body, false, false);
   } while (search.has_changed && !search.is_stuck);
   return !search.is_stuck;
}

static nir_function_impl *
copy_without_phis(nir_shader *nir)
{
   nir_function_impl *kernel = nir_shader_get_entrypoint(nir);
   nir_function_impl *copy = nir_function_impl_clone(nir, kernel);
   copy->function = kernel->function;
   nir_foreach_block(block, copy)
      nir_lower_phis_to_regs_block(block, true);
   nir_index_ssa_defs(copy);
   return copy;
}

struct tf_nv_differences *
tf_nv_plan_merge(void *mem_ctx, const struct tf_variant_request *request,
                 struct tf_nv_merge_plan *plan)
{
   nir_shader *nir = request->nir;
   if (plan->factor < 2 || nir->info.api_subgroup_size)
      return NULL;
   struct census census = take_census(&nir_shader_get_entrypoint(nir)->body);
   /* A group that works together must not be divided between the two copies of the kernel. */
   bool cooperates = census.has_barrier || census.has_local_memory;
   while (plan->factor * census.size > MAX_MERGED_SIZE)
      plan->factor /= 2;
   if (plan->factor < 2 || census.has_obstacle || (cooperates && !plan->fills_blocks))
      return NULL;
   unsigned useful = tf_nv_useful_factor(mem_ctx, request, plan->axis, cooperates, census.has_loop);
   plan->factor = MIN2(plan->factor, useful);
   if (plan->factor < 2)
      return NULL;

   struct tf_nv_differences *differences = rzalloc(mem_ctx, struct tf_nv_differences);
   differences->impl = copy_without_phis(nir);
   const struct search search = {differences, plan->axis, !cooperates};
   /* This also shows that all the groups of a block reach the same barriers. */
   if (!find_differences(search, false))
      return NULL;
   /* In a row, neighbours would make each thread's accesses wide and the warp's sparse. */
   return plan->axis == 0 || find_differences(search, true) ? differences : NULL;
}
