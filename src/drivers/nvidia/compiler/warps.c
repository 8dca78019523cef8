/* A sub-group is a warp, or an aligned half or quarter of one. Each instruction names the threads
 * that take part: the whole sub-group where it is known to come, which also brings it back into
 * step, and else those that are there. It never waits for another sub-group of its warp, since that
 * one may be waiting for it. */
#include "drivers/nvidia/compiler/backend.h"

#define WARP_SIZE 32
#define FIRST_CAPABILITY_WITH_REDUX 80

static const char *const reductions[nir_num_opcodes] = {
   [nir_op_iadd] = "llvm.nvvm.redux.sync.add",  [nir_op_imin] = "llvm.nvvm.redux.sync.min",
   [nir_op_imax] = "llvm.nvvm.redux.sync.max",  [nir_op_umin] = "llvm.nvvm.redux.sync.umin",
   [nir_op_umax] = "llvm.nvvm.redux.sync.umax", [nir_op_iand] = "llvm.nvvm.redux.sync.and",
   [nir_op_ior] = "llvm.nvvm.redux.sync.or",    [nir_op_ixor] = "llvm.nvvm.redux.sync.xor",
};

static bool
needs_lowering(const nir_intrinsic_instr *intr, const void *has_redux)
{
   return intr->intrinsic != nir_intrinsic_reduce || !*(const bool *)has_redux ||
          intr->def.bit_size != 32 || nir_intrinsic_cluster_size(intr) ||
          !reductions[nir_intrinsic_reduction_op(intr)];
}

void
tf_nv_find_whole_warps(nir_shader *nir)
{
   /* The analysis knows nothing of calls. */
   if (exec_list_is_singular(&nir->functions)) {
      nir_divergence_analysis(nir);
      return;
   }
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_block(block, impl)
         block->divergent =
            !impl->function->is_entrypoint || block->cf_node.parent != &impl->cf_node;
   }
}

static bool
counts_heads(const nir_intrinsic_instr *intr)
{
   return intr && intr->intrinsic == nir_intrinsic_ballot && nir_src_is_const(intr->src[0]) &&
          nir_src_as_bool(intr->src[0]);
}

static bool
fold_head_count(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (!counts_heads(intr) || intr->instr.block->divergent)
      return false;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def,
                   nir_imm_int(b, (int)BITFIELD_MASK(b->shader->info.api_subgroup_size)));
   return true;
}

/* Turns scans, and the reductions that have no instruction, into shuffles. NIR gives each a quick
 * way for a full sub-group and a general one; the second goes where it is known to be full. */
bool
tf_nv_lower_warps(nir_shader *nir, unsigned capability)
{
   unsigned lanes = nir->info.api_subgroup_size;
   /* The parts of a warp would take turns at that instruction. */
   bool has_redux = capability >= FIRST_CAPABILITY_WITH_REDUX && lanes == WARP_SIZE;
   nir_lower_subgroups_options options = tf_nir_subgroup_lowering(lanes);
   options.filter = needs_lowering;
   options.filter_data = &has_redux;
   options.lower_reduce = true;
   options.lower_relative_shuffle = false;
   bool progress = nir_lower_subgroups(nir, &options);
   const uint16_t *size = nir->info.workgroup_size;
   if (size[0] * size[1] * size[2] % lanes == 0) {
      tf_nv_find_whole_warps(nir);
      progress |= nir_shader_intrinsics_pass(nir, fold_head_count, nir_metadata_control_flow, NULL);
   }
   return progress;
}

/* Whether the block is that quick way. */
static bool
follows_full_count(nir_block *block, unsigned lanes)
{
   nir_if *branch = block->cf_node.parent->type == nir_cf_node_if
                       ? nir_cf_node_as_if(block->cf_node.parent)
                       : NULL;
   nir_alu_instr *test = branch ? nir_def_as_alu_or_null(branch->condition.ssa) : NULL;
   return test && test->op == nir_op_ieq && block == nir_if_first_then_block(branch) &&
          counts_heads(nir_def_as_intrinsic_or_null(test->src[0].src.ssa)) &&
          nir_src_is_const(test->src[1].src) &&
          nir_alu_src_as_uint(test->src[1]) == BITFIELD_MASK(lanes);
}

static unsigned
lane_count(struct tf_translator *t)
{
   return tf_nv(t)->request->nir->info.api_subgroup_size;
}

static LLVMValueRef
warp_lane_bits(struct tf_translator *t, unsigned mask)
{
   return LLVMBuildAnd(t->builder,
                       tf_intrinsic(t, "llvm.nvvm.read.ptx.sreg.laneid", NULL, 0, NULL, 0),
                       tf_int(t, 32, mask), "");
}

static LLVMValueRef
first_lane(struct tf_translator *t)
{
   return lane_count(t) == WARP_SIZE ? tf_int(t, 32, 0)
                                     : warp_lane_bits(t, WARP_SIZE - lane_count(t));
}

LLVMValueRef
tf_nv_subgroup_threads(struct tf_translator *t)
{
   return LLVMBuildShl(t->builder, tf_int(t, 32, BITFIELD_MASK(lane_count(t))), first_lane(t), "");
}

/* The sub-group's part of a mask that has a bit for each thread of the warp. */
static LLVMValueRef
own_bits(struct tf_translator *t, LLVMValueRef mask)
{
   return LLVMBuildAnd(t->builder, LLVMBuildLShr(t->builder, mask, first_lane(t), ""),
                       tf_int(t, 32, BITFIELD_MASK(lane_count(t))), "");
}

static LLVMValueRef
members(struct tf_translator *t, const nir_intrinsic_instr *intr)
{
   nir_block *block = intr->instr.block;
   return !block->divergent || follows_full_count(block, lane_count(t))
             ? tf_nv_subgroup_threads(t)
             : tf_intrinsic(t, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
}

static LLVMValueRef
shuffle(struct tf_translator *t, const nir_intrinsic_instr *intr, LLVMValueRef value)
{
   LLVMBuilderRef b = t->builder;
   if (tf_bit_size(value) == 64) {
      LLVMValueRef half = tf_int(t, 64, 32);
      LLVMValueRef low = shuffle(t, intr, tf_resize(t, value, 32, false));
      LLVMValueRef high =
         shuffle(t, intr, tf_resize(t, LLVMBuildLShr(b, value, half, ""), 32, false));
      return LLVMBuildOr(b, tf_resize(t, low, 64, false),
                         LLVMBuildShl(b, tf_resize(t, high, 64, false), half, ""), "");
   }
   bool is_up = intr->intrinsic == nir_intrinsic_shuffle_up;
   const char *name = is_up ? "llvm.nvvm.shfl.sync.up.i32"
                      : intr->intrinsic == nir_intrinsic_shuffle_xor
                         ? "llvm.nvvm.shfl.sync.bfly.i32"
                         : "llvm.nvvm.shfl.sync.idx.i32";
   LLVMValueRef index = tf_as_int(t, tf_nv_source(t, intr->src[1], 0));
   /* The bits of a lane's number that the shuffle keeps, and the lane at which it stops. */
   unsigned bounds = (WARP_SIZE - lane_count(t)) << 8 | (is_up ? 0 : WARP_SIZE - 1);
   return tf_intrinsic(t, name, NULL, 0,
                       (LLVMValueRef[]){members(t, intr), value, index, tf_int(t, 32, bounds)}, 4);
}

static LLVMValueRef
exchange(struct tf_translator *t, const nir_intrinsic_instr *intr)
{
   LLVMValueRef value = tf_as_int(t, tf_nv_source(t, intr->src[0], 0));
   if (intr->intrinsic == nir_intrinsic_reduce)
      return tf_intrinsic(t, reductions[nir_intrinsic_reduction_op(intr)], NULL, 0,
                          (LLVMValueRef[]){value, members(t, intr)}, 2);
   if (intr->intrinsic != nir_intrinsic_ballot)
      return shuffle(t, intr, value);
   if (counts_heads(intr) && intr->instr.block->divergent)
      return own_bits(t, members(t, intr));
   return own_bits(t, tf_intrinsic(t, "llvm.nvvm.vote.ballot.sync", NULL, 0,
                                   (LLVMValueRef[]){members(t, intr), value}, 2));
}

bool
tf_nv_emit_warp_operation(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_subgroup_invocation:
      tf_nv_define(t, &intr->def, 0, warp_lane_bits(t, lane_count(t) - 1));
      return true;
   case nir_intrinsic_ballot:
   case nir_intrinsic_reduce:
   case nir_intrinsic_shuffle:
   case nir_intrinsic_shuffle_up:
   case nir_intrinsic_shuffle_xor:
   case nir_intrinsic_read_invocation:
      tf_nv_define(t, &intr->def, 0, exchange(t, intr));
      return true;
   default:
      return false;
   }
}
