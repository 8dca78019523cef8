#include "shader.h"

nir_builder *
tf_new_kernel(void)
{
   static const nir_shader_compiler_options options = {
      .lower_to_scalar = true,
      .max_unroll_iterations = 4,
   };
   static void *mem_ctx;
   static nir_builder builder;
   if (!mem_ctx)
      glsl_type_singleton_init_or_ref();
   ralloc_free(mem_ctx);
   mem_ctx = ralloc_context(NULL);

   builder = nir_builder_init_simple_shader(MESA_SHADER_KERNEL, &options, "test");
   builder.fp_math_ctrl = nir_fp_no_fast_math;
   ralloc_steal(mem_ctx, builder.shader);
   shader_info *info = &builder.shader->info;
   info->cs.ptr_size = 64;
   info->workgroup_size_variable = true;
   memset(info->workgroup_size, 0, sizeof(info->workgroup_size));
   return &builder;
}

nir_def *
tf_unknown(nir_builder *b, unsigned components, unsigned bit_size)
{
   return nir_load_global(b, components, bit_size, nir_imm_int64(b, 0), .access = ACCESS_VOLATILE);
}

nir_src *
tf_keep(nir_builder *b, nir_def *value)
{
   return &nir_store_global(b, value, nir_imm_int64(b, 0))->src[0];
}

nir_def *
tf_call_stub(nir_builder *b, const char *stub, const glsl_type *result_type,
             nir_def *const *arguments, unsigned count)
{
   nir_function *function = nir_function_create(b->shader, stub);
   nir_def **values = ralloc_array(b->shader, nir_def *, count + 1);
   function->params = rzalloc_array(b->shader, nir_parameter, count + 1);
   nir_deref_instr *result = NULL;
   if (result_type) {
      result = nir_build_deref_var(b, nir_local_variable_create(b->impl, result_type, NULL));
      function->params[0].is_return = true;
      values[function->num_params++] = &result->def;
   }
   for (unsigned i = 0; i < count; i++)
      values[function->num_params++] = arguments[i];
   for (unsigned i = 0; i < function->num_params; i++) {
      function->params[i].num_components = values[i]->num_components;
      function->params[i].bit_size = values[i]->bit_size;
   }
   nir_build_call(b, function, function->num_params, values);
   return result ? nir_load_deref(b, result) : NULL;
}

struct search {
   nir_instr_type type;
   int op; /* Negative for any. */
   unsigned count;
   nir_instr *first;
};

static bool
visit(nir_builder *b, nir_instr *instr, void *data)
{
   struct search *search = data;
   int op = instr->type == nir_instr_type_alu ? (int)nir_instr_as_alu(instr)->op
            : instr->type == nir_instr_type_intrinsic
               ? (int)nir_instr_as_intrinsic(instr)->intrinsic
               : -1;
   if (instr->type == search->type && (search->op < 0 || search->op == op) && !search->count++)
      search->first = instr;
   return false;
}

static struct search
find(nir_shader *nir, nir_instr_type type, int op)
{
   struct search search = {type, op};
   nir_shader_instructions_pass(nir, visit, nir_metadata_all, &search);
   return search;
}

unsigned
tf_count_alu(nir_shader *nir, nir_op op)
{
   return find(nir, nir_instr_type_alu, op).count;
}

unsigned
tf_count_intrinsics(nir_shader *nir, nir_intrinsic_op op)
{
   return find(nir, nir_instr_type_intrinsic, op).count;
}

unsigned
tf_count_instructions(nir_shader *nir, nir_instr_type type)
{
   return find(nir, type, -1).count;
}

nir_intrinsic_instr *
tf_find_intrinsic(nir_shader *nir, nir_intrinsic_op op)
{
   nir_instr *first = find(nir, nir_instr_type_intrinsic, op).first;
   TF_CHECK_MSG(first, "the shader has no %s", nir_intrinsic_infos[op].name);
   return nir_instr_as_intrinsic(first);
}

uint64_t
tf_constant(const nir_src *src)
{
   TF_CHECK(nir_src_is_const(*src));
   return nir_src_as_uint(*src);
}
