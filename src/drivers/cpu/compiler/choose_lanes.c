/* Chooses how many vectors run in step. More of them hide latency and share the scalar work, until
 * their values no longer fit in the registers or their code takes too long to compile. */
#include "drivers/cpu/compiler/backend.h"

/* Vector instructions, counted over all pieces. */
#define CODE_BUDGET 3000
/* Bytes of private memory for a chunk, beyond which it leaves the first-level cache. */
#define PRIVATE_BUDGET 16384
#define MAX_PRIVATE_PER_CHUNK (16 << 20)

static struct tf_lanes
lay_out(const uint16_t size[3], unsigned width, unsigned pieces)
{
   unsigned row = util_next_power_of_two(size[0]);
   /* A piece that stays within a row reaches memory by one address. */
   if (row >= 4)
      width = MIN2(width, row);
   unsigned count = MIN2(width * pieces, row * util_next_power_of_two(size[1]));
   struct tf_lanes lanes = {MIN2(width, count), DIV_ROUND_UP(count, width), MIN2(row, count)};
   lanes.chunks[0] = DIV_ROUND_UP(size[0], lanes.row);
   lanes.chunks[1] = DIV_ROUND_UP(size[1], count / lanes.row);
   lanes.chunks[2] = size[2];
   return lanes;
}

static nir_loop *
loop_around(const nir_cf_node *node)
{
   nir_cf_node *parent = node->parent;
   while (parent && parent->type != nir_cf_node_loop)
      parent = parent->parent;
   return parent ? nir_cf_node_as_loop(parent) : NULL;
}

struct demand {
   unsigned instructions, registers;
   unsigned looped_instructions, looped_gathers; /* In loops that lanes leave one by one. */
};

/* The registers that a def takes in each piece. */
static unsigned
weight_of(const struct tf_shapes *shapes, nir_def *def)
{
   bool is_move = nir_def_is_alu(def) && nir_op_is_vec_or_mov(nir_def_as_alu(def)->op);
   if (is_move || def->bit_size == 1 ||
       tf_shape_of(shapes, nir_get_scalar(def, 0))->level != TF_LANE)
      return 0;
   return def->num_components * (def->bit_size == 64 ? 2 : 1);
}

/* A value counts from its def to its last use, and in any loop that uses it. In the loops that it
 * only passes by, it can wait in memory. */
static void
add_lifetime(int *changes, nir_def *def, int weight)
{
   nir_instr *instr = nir_def_instr(def);
   nir_loop *home = loop_around(&instr->block->cf_node), *counted = NULL;
   unsigned end = instr->index;
   nir_foreach_use(use, def) {
      nir_instr *user = nir_src_parent_instr(use);
      nir_block *block =
         user->type == nir_instr_type_phi ? container_of(use, nir_phi_src, src)->pred : user->block;
      nir_loop *loop = loop_around(&block->cf_node);
      if (loop == home) {
         end = MAX2(end, user->type == nir_instr_type_phi ? block->end_ip : user->index);
      } else if (loop && loop != counted) {
         changes[nir_loop_first_block(loop)->start_ip] += weight;
         changes[nir_loop_last_block(loop)->end_ip] -= weight;
         counted = loop;
      }
   }
   changes[instr->index] += weight;
   changes[end] -= weight;
   for (nir_cf_node *node = &instr->block->cf_node; node; node = nir_cf_node_next(node)) {
      if (node->type != nir_cf_node_loop)
         continue;
      if (nir_loop_last_block(nir_cf_node_as_loop(node))->end_ip >= end)
         break;
      changes[nir_loop_first_block(nir_cf_node_as_loop(node))->start_ip] -= weight;
      changes[nir_loop_last_block(nir_cf_node_as_loop(node))->end_ip] += weight;
   }
}

static bool
gathers(const struct tf_shapes *shapes, nir_instr *instr)
{
   nir_intrinsic_instr *load =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (!load || load->intrinsic != nir_intrinsic_load_ssbo)
      return false;
   const struct tf_shape *offset = tf_shape_of(shapes, nir_get_scalar(load->src[1].ssa, 0));
   return offset->level == TF_LANE && !offset->is_regular;
}

static void
measure(const struct tf_shapes *shapes, struct demand *demand)
{
   unsigned count = nir_index_instrs(shapes->impl);
   int *changes = rzalloc_array(NULL, int, count + 1);
   nir_foreach_block(block, shapes->impl) {
      nir_loop *loop = loop_around(&block->cf_node);
      bool is_ragged =
         loop && shapes->merge_levels[nir_cf_node_cf_tree_next(&loop->cf_node)->index] == TF_LANE;
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         unsigned weight = def ? weight_of(shapes, def) : 0;
         demand->instructions += def ? weight : instr->type == nir_instr_type_intrinsic;
         demand->looped_instructions += is_ragged && weight && instr->type == nir_instr_type_alu;
         demand->looped_gathers += is_ragged && gathers(shapes, instr);
         if (weight && demand->instructions <= CODE_BUDGET)
            add_lifetime(changes, def, (int)weight);
      }
   }
   int live = 0;
   for (unsigned i = 0; i < count; i++) {
      live += changes[i];
      demand->registers = MAX2(demand->registers, (unsigned)MAX2(live, 0));
   }
   ralloc_free(changes);
}

struct tf_lanes
tf_cpu_choose_lanes(nir_shader *nir, enum tf_cpu_isa isa)
{
   unsigned width = tf_cpu_vector_width(isa), registers = isa >= TF_CPU_AVX512 ? 32 : 16;
   while (width > 1 && (uint64_t)nir->scratch_size * width > MAX_PRIVATE_PER_CHUNK)
      width /= 2;
   struct tf_lanes narrowest = lay_out(nir->info.workgroup_size, width, 1);
   void *mem_ctx = ralloc_context(NULL);
   struct demand demand = {0};
   for (struct tf_shapes *shapes = tf_shapes_analyze(mem_ctx, nir, &narrowest); shapes->impl;
        shapes++)
      measure(shapes, &demand);
   ralloc_free(mem_ctx);

   /* Where work-items walk lists of their own, lanes only add the cost of gathering and of waiting
    * for the longest. A search, with its one load and its chain of arithmetic, does gain. */
   if (demand.looped_gathers > 1 && demand.looped_instructions < 3 * demand.looped_gathers &&
       !nir->info.uses_control_barrier)
      return lay_out(nir->info.workgroup_size, 1, 1);

   /* Spilling a little costs less than waiting on a chain of results. */
   unsigned pieces = 4;
   while (pieces > 1 && (pieces * demand.registers > registers * 3 / 2 ||
                         pieces * demand.instructions > CODE_BUDGET ||
                         (uint64_t)pieces * width * nir->scratch_size > PRIVATE_BUDGET))
      pieces /= 2;
   return lay_out(nir->info.workgroup_size, width, pieces);
}
