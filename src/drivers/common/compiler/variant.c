#include "drivers/common/compiler/variant.h"

#define MAX_KEEPING_ROUNDS 2

static const void *
read_bytes(struct blob_reader *blob, size_t *size)
{
   *size = blob_read_uint64(blob);
   return blob_read_bytes(blob, *size);
}

void
tf_variant_read(void *mem_ctx, struct blob_reader *blob, struct tf_variant_request *request)
{
   *request = (struct tf_variant_request){0};
   blob_copy_bytes(blob, &request->target, sizeof(request->target));
   blob_copy_bytes(blob, &request->key, sizeof(request->key));
   size_t size;
   request->inputs = read_bytes(blob, &size);
   request->input_count = size / sizeof(*request->inputs);
   request->address_offsets = read_bytes(blob, &size);
   request->address_count = size / sizeof(*request->address_offsets);
   request->driver_key = read_bytes(blob, &size);
   const void *nir = read_bytes(blob, &size);
   request->nir = tf_nir_deserialize(mem_ctx, &request->target.nir_options, nir, size);
}

static bool
loads_input(nir_def *def, uint32_t offset)
{
   nir_intrinsic_instr *load = nir_def_as_intrinsic_or_null(def);
   return load && load->intrinsic == nir_intrinsic_load_ubo && def->num_components == 1 &&
          nir_src_as_uint(load->src[0]) == 0 && nir_src_as_uint(load->src[1]) == offset;
}

bool
tf_variant_is_address(const struct tf_variant_request *request, nir_def *def)
{
   for (unsigned i = 0; def->bit_size == 64 && i < request->address_count; i++) {
      if (loads_input(def, request->address_offsets[i]))
         return true;
   }
   return false;
}

static bool
fold_constant(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   const struct tf_variant_key *key = data;
   for (unsigned i = 0; i < key->constant_count; i++) {
      if (load->intrinsic == nir_intrinsic_load_ubo &&
          loads_input(&load->def, key->constants[i].offset) &&
          load->def.bit_size == key->constants[i].size * 8) {
         b->cursor = nir_before_instr(&load->instr);
         nir_def_replace(&load->def,
                         nir_imm_intN_t(b, key->constants[i].value, load->def.bit_size));
         return true;
      }
   }
   return false;
}

void
tf_variant_fold(struct tf_variant_request *request, struct blob *reply)
{
   nir_shader *nir = request->nir;
   /* Its expansion depends on which operands are constants, and must be the same in all variants.
    */
   NIR_PASS(_, nir, nir_lower_flrp, 16 | 32 | 64, true);
   NIR_PASS(_, nir, nir_shader_intrinsics_pass, fold_constant, nir_metadata_control_flow,
            &request->key);
   NIR_PASS(_, nir, tf_nir_fold_launch_facts, &request->key.facts, request->inputs,
            request->input_count);
   tf_nir_optimize(nir);
   NIR_PASS(_, nir, tf_nir_flatten_nesting, TF_FLAT_NESTING);
   struct tf_candidates candidates = tf_nir_find_candidates(request);
   blob_write_bytes(reply, &candidates, sizeof(candidates));
}

void
tf_variant_find_buffers(struct tf_variant_request *request)
{
   if (request->key.small_buffers || request->wide_offsets)
      tf_nir_root_addresses(request);
   if (request->key.distinct_buffers)
      tf_nir_infer_access(request);
   tf_nir_tidy(request->nir);
   /* What leaves a loop under a test that folds can then leave the loop around it. */
   for (unsigned i = 0; i < MAX_KEEPING_ROUNDS && tf_nir_keep_in_registers(request); i++)
      tf_nir_tidy(request->nir);
}

static bool
is_partial_store(const nir_intrinsic_instr *intr, const void *data)
{
   return nir_intrinsic_has_write_mask(intr) &&
          nir_intrinsic_write_mask(intr) != BITFIELD_MASK(intr->num_components);
}

/* Into scalars, as nir_lower_wrmasks makes vectors of lengths that NIR does not have. */
bool
tf_nir_split_partial_stores(nir_shader *nir)
{
   return nir_lower_io_to_scalar(nir, nir_var_mem_ssbo | nir_var_mem_global | nir_var_mem_shared,
                                 is_partial_store, NULL);
}
