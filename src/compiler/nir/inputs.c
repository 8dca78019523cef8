/* The input block. Passes ask for its fields as load_kernel_input, whose base names the field. Only
 * after optimisation are the fields that are still read given a place. */
#include "compiler/nir/tf_nir.h"
#include "util/u_dynarray.h"

#define KIND_SHIFT 24
/* No access needs more, and the block's size is a multiple of it. */
#define MAX_ALIGNMENT 16

nir_def *
tf_nir_load_input(nir_builder *b, enum tf_input_kind kind, uint32_t argument, uint32_t offset,
                  unsigned components, unsigned bit_size)
{
   return nir_load_kernel_input(b, components, bit_size, nir_imm_int(b, (int)offset),
                                .base = (int)(kind << KIND_SHIFT | argument), .range = ~0u);
}

bool
tf_nir_loads_local_argument(const nir_intrinsic_instr *load, const struct tf_signature *kernel)
{
   uint32_t field = nir_intrinsic_base(load);
   return field >> KIND_SHIFT == TF_INPUT_ARGUMENT &&
          kernel->arguments[field & BITFIELD_MASK(KIND_SHIFT)].kind == TF_ARGUMENT_LOCAL;
}

struct layout {
   const struct tf_signature *kernel;
   struct util_dynarray inputs;
   uint32_t size;
};

static uint32_t
place(struct layout *layout, uint32_t field)
{
   struct tf_input input = {field >> KIND_SHIFT, field & BITFIELD_MASK(KIND_SHIFT)};
   util_dynarray_foreach(&layout->inputs, struct tf_input, known) {
      if (known->kind == input.kind && known->argument == input.argument)
         return known->offset;
   }
   /* A type's alignment divides its size. */
   uint32_t size = tf_input_size(&input, layout->kernel);
   input.offset = align(layout->size, 1u << (ffs((int)(size | MAX_ALIGNMENT)) - 1));
   layout->size = input.offset + size;
   util_dynarray_append_typed(&layout->inputs, struct tf_input, input);
   return input.offset;
}

static bool
pack(nir_builder *b, nir_intrinsic_instr *intr, void *layout)
{
   if (intr->intrinsic != nir_intrinsic_load_kernel_input)
      return false;
   uint32_t offset = place(layout, nir_intrinsic_base(intr)) + nir_src_as_uint(intr->src[0]);
   unsigned components = intr->def.num_components, bit_size = intr->def.bit_size;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def,
                   nir_load_ubo(b, components, bit_size, nir_imm_int(b, 0),
                                nir_imm_int(b, (int)offset),
                                .access = ACCESS_CAN_SPECULATE | ACCESS_IN_BOUNDS,
                                .align_mul = MAX_ALIGNMENT, .align_offset = offset % MAX_ALIGNMENT,
                                .range_base = offset, .range = components * bit_size / 8));
   return true;
}

/* Lays out the input block.
 * Requires:  nothing will ask for another field.
 * Ensures:   inputs are load_ubo of block 0 at constant offsets; ir lists the fields that are read,
 *            and num_uniforms is the block's size in bytes.
 * Preserves: control flow. */
bool
tf_nir_pack_inputs(nir_shader *nir, const struct tf_signature *kernel, struct tf_kernel_ir *ir)
{
   struct layout layout = {kernel};
   util_dynarray_init(&layout.inputs, nir);
   bool progress = nir_shader_intrinsics_pass(nir, pack, nir_metadata_control_flow, &layout);
   ir->inputs = layout.inputs.data;
   ir->input_count = util_dynarray_num_elements(&layout.inputs, struct tf_input);
   ir->input_size = nir->num_uniforms = align(layout.size, MAX_ALIGNMENT);
   nir->info.num_ubos = progress;
   nir->info.first_ubo_is_default_ubo = true;
   return progress;
}
