/* Chooses how many vectors run in step. More of them hide latency and share the scalar work, until
 * their values no longer fit in the registers or their code takes too long to compile. */
#include "compiler/nir/strides.h"
#include "drivers/cpu/compiler/backend.h"

/* Vector instructions, counted over all pieces. */
#define CODE_BUDGET 3000
#define BRISK_CODE_BUDGET 600
/* What a scattered access counts for in that, and how many get their fastest code. */
#define SCATTERED_WEIGHT 30
#define BRISK_SCATTERED_BUDGET 16
/* Bytes of private memory for a chunk, beyond which it leaves the first-level cache. */
#define PRIVATE_BUDGET 16384
#define VECTOR_PORTS 2
#define MAX_PRIVATE_PER_CHUNK (16 << 20)

struct tf_lanes
tf_cpu_lay_out(const uint16_t size[3], unsigned subgroup, unsigned width, unsigned pieces)
{
   unsigned row = util_next_power_of_two(size[0]);
   /* A piece that stays within a row reaches memory by one address. */
   if (subgroup || row >= 4)
      width = MIN2(width, subgroup ? subgroup : row);
   unsigned count = MIN2(width * pieces, row * util_next_power_of_two(size[1]));
   count = MAX2(count, subgroup);
   struct tf_lanes lanes = {MIN2(width, count), DIV_ROUND_UP(count, width), MIN2(row, count)};
   lanes.chunks[0] = DIV_ROUND_UP(size[0], lanes.row);
   lanes.chunks[1] = DIV_ROUND_UP(size[1], count / lanes.row);
   lanes.chunks[2] = size[2];
   lanes.subgroup = subgroup;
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
   unsigned instructions, wide_instructions, registers;
   unsigned scattered_accesses;
   unsigned ragged_gathers;      /* In loops that lanes leave one by one. */
   double arithmetic, gathering; /* Weighed by how deep in loops they lie. */
   double wide_gathering;        /* Likewise, the components of wide vectors at scattered places. */
   unsigned chains;              /* Pieces that would keep the processor busy. */
   bool has_even_loop;
   struct tf_strides *along_y; /* If set, what the rows share is left out. */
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
   bool is_private = load && (load->intrinsic == nir_intrinsic_load_scratch ||
                              load->intrinsic == nir_intrinsic_store_scratch);
   if (is_private
          ? tf_cpu_picks_private_rows(shapes->impl->function->shader, load, shapes->lanes->width)
          : !load || load->intrinsic != nir_intrinsic_load_ssbo)
      return false;
   const struct tf_shape *offset =
      tf_shape_of(shapes, nir_get_scalar(nir_get_io_offset_src(load)->ssa, 0));
   return offset->level == TF_LANE && !offset->is_regular;
}

static bool
is_scattered(const struct tf_shapes *shapes, nir_instr *instr)
{
   nir_src *offset = instr->type == nir_instr_type_intrinsic
                        ? nir_get_io_offset_src(nir_instr_as_intrinsic(instr))
                        : NULL;
   return offset && tf_shape_of(shapes, nir_get_scalar(offset->ssa, 0))->level == TF_LANE;
}

static unsigned
latency_of(const nir_alu_instr *alu)
{
   switch (alu->op) {
   case nir_op_fdiv:
   case nir_op_frcp:
   case nir_op_fsqrt:
   case nir_op_frsq:
      return 12;
   case nir_op_imul:
      return 4;
   default:
      return nir_alu_type_get_base_type(nir_op_infos[alu->op].input_types[0]) == nir_type_float ? 4
                                                                                                : 2;
   }
}

/* The longest chain of results in the blocks, against the cycles that issuing them takes. */
static unsigned
chains_wanted(const struct tf_shapes *shapes, nir_block *first, nir_block *last)
{
   unsigned *ready = rzalloc_array(NULL, unsigned, shapes->def_count), longest = 0, issued = 0;
   for (nir_block *block = first; block && block->index <= last->index;
        block = nir_block_cf_tree_next(block)) {
      nir_foreach_instr(instr, block) {
         nir_alu_instr *alu = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr) : NULL;
         if (!alu || tf_shape_of(shapes, nir_get_scalar(&alu->def, 0))->level != TF_LANE)
            continue;
         unsigned start = 0;
         for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++)
            start = MAX2(start, ready[alu->src[i].src.ssa->index]);
         ready[alu->def.index] = start + latency_of(alu);
         longest = MAX2(longest, ready[alu->def.index]);
         issued += MAX2(weight_of(shapes, &alu->def), 1);
      }
   }
   ralloc_free(ready);
   /* Just enough chains are too few: each result that goes to a busy port delays all that follow.
    */
   return DIV_ROUND_UP(longest * VECTOR_PORTS * 9 / 8, MAX2(issued, 1));
}

static bool
is_ragged(const struct tf_shapes *shapes, nir_loop *loop)
{
   return loop && shapes->merge_levels[nir_cf_node_cf_tree_next(&loop->cf_node)->index] == TF_LANE;
}

static void
measure(const struct tf_shapes *shapes, struct demand *demand)
{
   unsigned count = nir_index_instrs(shapes->impl);
   int *changes = rzalloc_array(NULL, int, count + 1);
   nir_loop *newest_loop = NULL;
   nir_foreach_block(block, shapes->impl) {
      nir_loop *loop = loop_around(&block->cf_node);
      if (loop && block == nir_loop_first_block(loop))
         newest_loop = loop;
      if (loop && loop == newest_loop && block == nir_loop_last_block(loop)) {
         demand->chains =
            MAX2(demand->chains, chains_wanted(shapes, nir_loop_first_block(loop), block));
         demand->has_even_loop |= !is_ragged(shapes, loop);
      }
      double frequency = tf_is_rarely_run(&block->cf_node) ? 0 : tf_nir_block_frequency(block);
      /* A built-in with a rare branch is one long chain. */
      if (tf_is_rarely_run(&block->cf_node))
         demand->chains = MAX2(demand->chains, 4);
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         unsigned weight = def ? weight_of(shapes, def) : 0;
         if (weight && demand->along_y && !tf_stride_of(demand->along_y, nir_get_scalar(def, 0)))
            weight = 0;
         demand->instructions += def ? weight : instr->type == nir_instr_type_intrinsic;
         demand->wide_instructions += def && def->bit_size == 64 ? weight : 0;
         demand->scattered_accesses += is_scattered(shapes, instr);
         bool is_ragged_gather = is_ragged(shapes, loop) && gathers(shapes, instr);
         demand->ragged_gathers += is_ragged_gather;
         demand->gathering += frequency * is_ragged_gather;
         if (def && def->num_components >= TF_CPU_WIDE_VECTOR && gathers(shapes, instr))
            demand->wide_gathering += frequency * def->num_components;
         demand->arithmetic += weight && instr->type == nir_instr_type_alu ? frequency : 0;
         if (weight && demand->instructions <= CODE_BUDGET && !tf_is_rarely_run(&block->cf_node))
            add_lifetime(changes, def, (int)weight);
      }
   }
   if (!newest_loop)
      demand->chains = MAX2(demand->chains, chains_wanted(shapes, nir_start_block(shapes->impl),
                                                          nir_impl_last_block(shapes->impl)));
   int live = 0;
   for (unsigned i = 0; i < count; i++) {
      live += changes[i];
      demand->registers = MAX2(demand->registers, (unsigned)MAX2(live, 0));
   }
   ralloc_free(changes);
}

/* `own` is the part of the demand that each further piece adds. */
static bool
is_too_many(const struct demand *demand, const struct demand *own, unsigned pieces,
            unsigned registers)
{
   /* Spilling a little costs less than waiting on a chain of results. */
   bool is_needed = demand->chains > pieces / 2;
   if (pieces == TF_MAX_PIECES && !(is_needed && demand->has_even_loop))
      return true;
   unsigned allowed = is_needed && pieces < TF_MAX_PIECES ? registers * 3 / 2 : registers - 2;
   return demand->registers + (pieces - 1) * own->registers > allowed ||
          demand->instructions + (pieces - 1) * own->instructions > CODE_BUDGET;
}

static unsigned
register_count(enum tf_cpu_isa isa)
{
   return isa >= TF_CPU_AVX512 ? 32 : 16;
}

static struct tf_shapes *
measure_one_piece(void *mem_ctx, nir_shader *nir, const struct tf_lanes *lanes,
                  struct demand *demand)
{
   *demand = (struct demand){0};
   struct tf_shapes *all = tf_shapes_analyze(mem_ctx, nir, lanes);
   for (struct tf_shapes *shapes = all; shapes->impl; shapes++)
      measure(shapes, demand);
   return all;
}

/* Returns the pieces that suit that demand. */
static unsigned
survey(nir_shader *nir, unsigned subgroup, unsigned width, enum tf_cpu_isa isa,
       struct demand *demand)
{
   const uint16_t *size = nir->info.workgroup_size;
   struct tf_lanes narrowest = tf_cpu_lay_out(size, subgroup, width, 1);
   void *mem_ctx = ralloc_context(NULL);
   struct tf_shapes *all = measure_one_piece(mem_ctx, nir, &narrowest, demand);
   struct demand own = *demand;
   /* Where each piece is a row, what does not depend on y is loaded and computed once for all. */
   if (size[0] <= width && size[1] > 1 && demand->has_even_loop && !all[1].impl) {
      struct tf_strides along_y;
      tf_strides_init(&along_y, mem_ctx, all->impl, NULL, 1);
      own = (struct demand){.along_y = &along_y};
      measure(all, &own);
   }
   ralloc_free(mem_ctx);

   unsigned pieces = TF_MAX_PIECES;
   while (pieces > 1 && (is_too_many(demand, &own, pieces, register_count(isa)) ||
                         (uint64_t)pieces * width * nir->scratch_size > PRIVATE_BUDGET))
      pieces /= 2;
   return pieces;
}

struct tf_lanes
tf_cpu_choose_pieces(nir_shader *nir, unsigned width, enum tf_cpu_isa isa)
{
   struct demand demand;
   return tf_cpu_lay_out(nir->info.workgroup_size, 0, width, survey(nir, 0, width, isa, &demand));
}

struct tf_lanes
tf_cpu_choose_lanes(nir_shader *nir, unsigned subgroup, enum tf_cpu_isa isa, bool *walks_lists)
{
   const uint16_t *size = nir->info.workgroup_size;
   unsigned width = tf_cpu_vector_width(isa);
   while (!subgroup && width > 1 && (uint64_t)nir->scratch_size * width > MAX_PRIVATE_PER_CHUNK)
      width /= 2;
   struct demand demand;
   unsigned pieces = survey(nir, subgroup, width, isa, &demand);

   /* Where work-items walk lists of their own, lanes only add the cost of gathering and of waiting
    * for the longest. A search, with its one load and its chain of arithmetic, does gain. */
   bool may_be_scalar = !subgroup && !nir->info.uses_control_barrier;
   *walks_lists =
      may_be_scalar && demand.ragged_gathers > 1 && demand.arithmetic < 4 * demand.gathering;
   if (*walks_lists)
      return tf_cpu_lay_out(size, 0, 1, 1);
   /* Transposing wide vectors into lanes costs more than a little arithmetic on them whole, unless
    * that is one long chain. */
   if (may_be_scalar && demand.arithmetic < 4 * demand.wide_gathering && demand.chains <= 2)
      return tf_cpu_lay_out(size, 0, 1, 1);
   /* 64-bit values fill a register with half the lanes. */
   if (!subgroup && demand.registers >= register_count(isa) &&
       4 * demand.wide_instructions > 3 * demand.instructions)
      return tf_cpu_lay_out(size, 0, MAX2(width / 2, 1), 1);
   return tf_cpu_lay_out(size, subgroup, width, pieces);
}

void
tf_cpu_economize(nir_shader *nir, struct tf_cpu_plan *plan)
{
   const uint16_t *group = nir->info.workgroup_size;
   const struct tf_lanes best = plan->lanes;
   const struct tf_lanes narrowest = tf_cpu_lay_out(group, best.subgroup, best.width, 1);
   void *mem_ctx = ralloc_context(NULL);
   struct demand demand;
   measure_one_piece(mem_ctx, nir, &narrowest, &demand);
   ralloc_free(mem_ctx);

   unsigned size = demand.instructions + SCATTERED_WEIGHT * demand.scattered_accesses;
   unsigned pieces = best.pieces;
   while (pieces > 1 && pieces * size > BRISK_CODE_BUDGET)
      pieces /= 2;
   if (pieces < best.pieces && !plan->spreads_loops)
      plan->lanes = tf_cpu_lay_out(group, best.subgroup, best.width, pieces);
   plan->is_terse = demand.scattered_accesses > BRISK_SCATTERED_BUDGET;
}
