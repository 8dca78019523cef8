/* A struct that is passed by value and indexed at run time is copied to private memory word by
 * word. llvmpipe makes a loop over the lanes of each such store, and compiles a thousand of those
 * for minutes.
 * Requires: inputs are load_ubo at constant offsets.
 * Ensures:  a long run of such stores is one loop, whose load_ubo has a variable offset. */
#include "compiler/nir/tf_nir.h"
#include "util/u_dynarray.h"

#define MIN_STORES 32

struct run {
   nir_intrinsic_instr *first;
   unsigned from, to, step, count;
};

/* The count is zero unless the instruction stores one piece of the inputs. */
static struct run
run_of(nir_intrinsic_instr *store)
{
   if (store->intrinsic != nir_intrinsic_store_scratch || store->num_components != 1 ||
       !nir_src_is_const(store->src[1]))
      return (struct run){0};
   nir_intrinsic_instr *load = nir_src_as_intrinsic(store->src[0]);
   if (!load || load->intrinsic != nir_intrinsic_load_ubo || !nir_src_is_const(load->src[0]) ||
       nir_src_as_uint(load->src[0]) != 0 || !nir_src_is_const(load->src[1]))
      return (struct run){0};
   return (struct run){store, nir_src_as_uint(load->src[1]), nir_src_as_uint(store->src[1]),
                       load->def.bit_size / 8, 1};
}

static bool
continues(const struct run *run, const struct run *next)
{
   unsigned size = run->count * run->step;
   return run->count && next->count && next->step == run->step && next->from == run->from + size &&
          next->to == run->to + size;
}

static bool
is_private_access(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return instr->type == nir_instr_type_call;
   nir_intrinsic_op op = nir_instr_as_intrinsic(instr)->intrinsic;
   return op == nir_intrinsic_load_scratch || op == nir_intrinsic_store_scratch;
}

static void
find_runs(nir_block *block, struct util_dynarray *runs)
{
   struct run run = {0};
   nir_foreach_instr(instr, block) {
      if (!is_private_access(instr))
         continue;
      struct run next = instr->type == nir_instr_type_call ? (struct run){0}
                                                           : run_of(nir_instr_as_intrinsic(instr));
      if (!continues(&run, &next))
         run = next;
      else if (++run.count == MIN_STORES)
         util_dynarray_append_typed(runs, struct run, run);
      else if (run.count > MIN_STORES)
         util_dynarray_top_ptr(runs, struct run)->count++;
   }
}

static void
roll(nir_builder *b, const struct run *run)
{
   unsigned size = run->count * run->step, alignment = nir_intrinsic_align(run->first);
   unsigned offset_bits = nir_src_bit_size(run->first->src[1]);
   nir_instr *instr = &run->first->instr;
   for (unsigned left = run->count; left;) {
      nir_instr *next = nir_instr_next(instr);
      if (is_private_access(instr)) {
         b->cursor = nir_instr_remove(instr);
         left--;
      }
      instr = next;
   }
   nir_def *done = nir_decl_reg(b, 1, 32, 0);
   nir_store_reg(b, nir_imm_int(b, 0), done);
   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   nir_def *offset = nir_load_reg(b, done);
   nir_def *value =
      nir_load_ubo(b, 1, run->step * 8, nir_imm_int(b, 0), nir_iadd_imm(b, offset, run->from),
                   .align_mul = run->step, .range_base = run->from, .range = size);
   nir_store_scratch(b, value, nir_u2uN(b, nir_iadd_imm(b, offset, run->to), offset_bits),
                     .align_mul = MIN2(alignment, run->step));
   nir_store_reg(b, nir_iadd_imm(b, offset, run->step), done);
   nir_break_if(b, nir_ieq_imm(b, offset, size - run->step));
   nir_pop_loop(b, NULL);
}

bool
tf_nir_roll_input_copies(nir_shader *nir)
{
   if (!nir->scratch_size)
      return false;
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct util_dynarray runs = UTIL_DYNARRAY_INIT;
   nir_foreach_block(block, impl)
      find_runs(block, &runs);
   nir_builder b = nir_builder_create(impl);
   util_dynarray_foreach(&runs, struct run, run)
      roll(&b, run);
   bool progress = nir_progress(runs.size, impl, nir_metadata_none);
   if (progress)
      nir_lower_reg_intrinsics_to_ssa_impl(impl);
   util_dynarray_fini(&runs);
   return progress;
}
