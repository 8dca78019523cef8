/* The second stage: a lowered kernel and the facts of a launch become what Mesa's drivers expect.
 */
#include "compile_server/protocol.h"
#include "compiler/nir/tf_nir.h"
#include "nir_serialize.h"

/* Mesa's drivers move one component at a time, aligned to its size, so global memory is reached in
 * the widest units that fit. Other memory keeps its sizes: Zink has an array for each. */
static nir_mem_access_size_align
access_shape(nir_intrinsic_op op, uint8_t bytes, uint8_t bit_size, uint32_t align_mul,
             uint32_t align_offset, bool offset_is_const, enum gl_access_qualifier access,
             const void *data)
{
   bool is_global = op == nir_intrinsic_load_global || op == nir_intrinsic_load_global_constant ||
                    op == nir_intrinsic_store_global;
   unsigned widest = MIN2(is_global ? sizeof(uint64_t) : bit_size / 8u, 1u << util_logbase2(bytes));
   unsigned size = MIN2(nir_combined_align(align_mul, align_offset), widest);
   return (nir_mem_access_size_align){
      .num_components = MIN2(MIN2(bytes, 16) / size, 4),
      .bit_size = size * 8,
      .align = size,
   };
}

static void
lower_accesses(nir_shader *nir)
{
   static const nir_lower_mem_access_bit_sizes_options options = {
      .callback = access_shape,
      .modes = nir_var_mem_ubo | nir_var_mem_global | nir_var_mem_constant | nir_var_mem_shared |
               nir_var_function_temp,
   };
   NIR_PASS(_, nir, nir_lower_mem_access_bit_sizes, &options);
}

static void
lower_arithmetic(nir_shader *nir, const struct tf_target *target)
{
   /* A GPU divides by multiplying with a reciprocal, which underflows for a huge divisor. */
   if (!target->host_lanes)
      NIR_PASS(_, nir, nir_scale_fdiv);
   NIR_PASS(_, nir, nir_lower_fp16_casts, nir_lower_fp16_all);
   NIR_PASS(_, nir, nir_lower_flrp, 16 | 32 | 64, true);
   NIR_PASS(_, nir, nir_lower_alu);
   NIR_PASS(_, nir, nir_lower_pack);
   if (!nir->options->late_lower_int64)
      NIR_PASS(_, nir, nir_lower_int64);
}

/* Drivers size their bindings by the variables and by these counts. */
static void
declare_bindings(nir_shader *nir, const struct tf_target *target)
{
   shader_info *info = &nir->info;
   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
   info->num_textures = info->num_images = 0;
   nir_foreach_variable_with_modes(var, nir, nir_var_uniform | nir_var_image) {
      unsigned slot = var->data.driver_location;
      if (glsl_type_is_sampler(var->type)) {
         BITSET_SET(info->samplers_used, slot);
      } else if (glsl_type_is_texture(var->type)) {
         BITSET_SET(info->textures_used, slot);
         info->num_textures++;
      } else {
         BITSET_SET(info->images_used, slot);
         info->num_images++;
         if (glsl_get_sampler_dim(var->type) == GLSL_SAMPLER_DIM_BUF)
            BITSET_SET(info->image_buffers, slot);
      }
   }
   NIR_PASS(_, nir, tf_nir_restore_image_derefs, target->images_as_deref,
            target->samplers_as_deref);

   if (nir->num_uniforms) {
      const glsl_type *type = glsl_array_type(glsl_vec4_type(), nir->num_uniforms / 16, 16);
      const glsl_struct_field field = {.type = type, .name = "inputs", .location = -1};
      nir_variable *block = nir_variable_create(nir, nir_var_mem_ubo, type, "inputs");
      block->data.explicit_binding = true;
      block->interface_type =
         glsl_interface_type(&field, 1, GLSL_INTERFACE_PACKING_STD430, false, "inputs");
   }
}

static void
specialize(nir_shader *nir, const struct tf_target *target)
{
   tf_nir_optimize(nir);
   if (target->host_lanes)
      NIR_PASS(_, nir, tf_nir_derive_local_ids, target->host_lanes);
   NIR_PASS(_, nir, nir_opt_idiv_const, 8);
   lower_accesses(nir);
   NIR_PASS(_, nir, tf_nir_split_offsets);
   lower_arithmetic(nir, target);
   tf_nir_tidy(nir);
   if (target->host_lanes) {
      NIR_PASS(_, nir, tf_nir_hoist_invariants);
      NIR_PASS(_, nir, tf_nir_guard_uniform_loads);
      NIR_PASS(_, nir, tf_nir_drop_group_fences);
   } else {
      NIR_PASS(_, nir, tf_nir_hide_double_zeros);
   }
   declare_bindings(nir, target);
}

bool
tf_serve_specialize_kernel(void *mem_ctx, struct blob_reader *request, struct blob *reply,
                           char **log)
{
   struct tf_target target;
   struct tf_launch_facts facts;
   blob_copy_bytes(request, &target, sizeof(target));
   blob_copy_bytes(request, &facts, sizeof(facts));
   uint32_t input_count = blob_read_uint32(request);
   const struct tf_input *inputs = blob_read_bytes(request, input_count * sizeof(*inputs));
   size_t size = blob_read_uint64(request);
   const void *lowered = blob_read_bytes(request, size);

   glsl_type_singleton_init_or_ref();
   nir_shader *nir = tf_nir_deserialize(mem_ctx, &target.nir_options, lowered, size);
   NIR_PASS(_, nir, tf_nir_fold_launch_facts, &facts, inputs, input_count);
   specialize(nir, &target);
   tf_nir_dump(nir, "specialised");
   nir_serialize(reply, nir, true);
   glsl_type_singleton_decref();
   return true;
}
