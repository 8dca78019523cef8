/* Guesses at the instructions that a layout spends on each lane, to compare ways to run a kernel.
 */
#include "compiler/nir/strides.h"
#include "drivers/cpu/compiler/backend.h"

/* Scalar integers have ports of their own. A shuffle of two vectors mostly needs a copy too. */
#define SCALAR_COST 0.2
#define UNZIP_COST 2
#define MAX_SPARSENESS 4

static bool
is_marked(nir_src *source, void *data)
{
   return nir_def_instr(source->ssa)->pass_flags;
}

/* LLVM folds what depends on the lane's number alone. Needs the same of earlier instructions. */
static bool
mark_if_constant(nir_instr *instr)
{
   instr->pass_flags =
      instr->type == nir_instr_type_intrinsic
         ? nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_subgroup_invocation
         : instr->type == nir_instr_type_load_const ||
              (instr->type == nir_instr_type_alu && nir_foreach_src(instr, is_marked, NULL));
   return instr->pass_flags;
}

static double
weigh_access(const struct tf_shapes *shapes, nir_intrinsic_instr *access, const nir_def *data)
{
   const struct tf_shape *offset =
      tf_shape_of(shapes, nir_get_scalar(nir_get_io_offset_src(access)->ssa, 0));
   unsigned width = shapes->lanes->width, components = data->num_components;
   enum tf_level level = tf_shape_sharing(shapes->lanes, offset);
   if (level != TF_LANE)
      return level == TF_PIECE ? SCALAR_COST * components : 0;

   unsigned size = data->bit_size / 8, vector = width * size;
   uint64_t reach = 0;
   bool is_packed = offset->level != TF_LANE;
   for (unsigned lane = 1; lane < width; lane++) {
      int64_t place = tf_shape_offset(offset, lane) - tf_shape_offset(offset, 0);
      reach = MAX2(reach, (uint64_t)llabs(place));
      is_packed &= place == (int64_t)lane * components * size;
   }
   double unzipping = UNZIP_COST * components * util_logbase2_ceil(components);
   if (is_packed)
      return components + unzipping;
   uint64_t vectors = reach / vector + 1;
   bool is_block = offset->level != TF_LANE && vectors <= (uint64_t)MAX_SPARSENESS * components;
   return unzipping + 2 * (is_block ? (double)vectors : width);
}

static void
weigh(const struct tf_shapes *shapes, nir_instr *instr, double frequency, struct tf_cpu_cost *cost)
{
   nir_def *def = nir_instr_def(instr);
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (intr && nir_get_io_index_src(intr)) {
      double access = frequency * weigh_access(shapes, intr, def ? def : intr->src[0].ssa);
      cost->accesses += access;
      cost->all += access;
   }
   bool computes = intr ? intr->intrinsic == nir_intrinsic_shuffle
                        : instr->type == nir_instr_type_alu &&
                             !nir_op_is_vec_or_mov(nir_instr_as_alu(instr)->op);
   if (!computes)
      return;
   enum tf_level level = tf_shape_of(shapes, nir_get_scalar(def, 0))->level;
   bool is_scalar_integer =
      !intr && level == TF_PIECE &&
      nir_alu_type_get_base_type(nir_op_infos[nir_instr_as_alu(instr)->op].output_type) !=
         nir_type_float;
   if (level >= TF_PIECE)
      cost->all += frequency * (is_scalar_integer ? SCALAR_COST : 1);
}

struct tf_cpu_cost
tf_cpu_weigh_layout(nir_shader *nir, unsigned width)
{
   /* One piece would make the chunk's values and its own the same. */
   struct tf_lanes lanes = tf_cpu_lay_out(nir->info.workgroup_size, 0, width, 2);
   void *mem_ctx = ralloc_context(NULL);
   const struct tf_shapes *shapes = tf_shapes_analyze(mem_ctx, nir, &lanes);
   nir_shader_clear_pass_flags(nir);
   struct tf_cpu_cost cost = {0};
   nir_foreach_block(block, shapes->impl) {
      double frequency = tf_is_rarely_run(&block->cf_node) ? 0 : tf_nir_block_frequency(block);
      nir_foreach_instr(instr, block) {
         if (!mark_if_constant(instr))
            weigh(shapes, instr, frequency / lanes.width, &cost);
      }
   }
   ralloc_free(mem_ctx);
   return cost;
}
