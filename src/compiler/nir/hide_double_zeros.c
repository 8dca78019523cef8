/* Works round a fault of Zink's. It types a constant by its first use, and makes invalid SPIR-V if
 * a constant typed as a double is also one of its own 64-bit array indices: zero, or a small
 * integer. Ensures:   in a shader with doubles, such constants reach only integer operands and
 * intrinsics. Other uses get the same value in a form that NIR cannot fold. Preserves: control
 * flow. */
#include "compiler/nir/tf_nir.h"

static bool
is_double(const nir_alu_instr *alu, unsigned operand)
{
   return nir_src_bit_size(alu->src[operand].src) == 64 &&
          nir_op_infos[alu->op].input_types[operand] == nir_type_float;
}

static bool
find_doubles(nir_builder *b, nir_alu_instr *alu, void *data)
{
   bool *found = data;
   *found |= is_double(alu, 0);
   return false;
}

static bool
may_be_double(nir_src *use)
{
   nir_instr *user = nir_src_parent_instr(use);
   if (user->type != nir_instr_type_alu)
      return user->type == nir_instr_type_phi;
   nir_alu_instr *alu = nir_instr_as_alu(user);
   return alu->op == nir_op_bcsel || nir_op_is_vec_or_mov(alu->op) || is_double(alu, 0);
}

static bool
hide(nir_builder *b, nir_instr *instr, void *data)
{
   if (instr->type != nir_instr_type_load_const)
      return false;
   nir_load_const_instr *constant = nir_instr_as_load_const(instr);
   if (constant->def.bit_size != 64 || constant->def.num_components > 1 ||
       constant->value[0].u64 >= b->shader->num_uniforms)
      return false;

   nir_def *hidden = NULL;
   nir_foreach_use_safe(use, &constant->def) {
      if (!may_be_double(use))
         continue;
      if (!hidden) {
         b->cursor = nir_before_instr(instr);
         nir_def *zero = nir_ushr_imm(b, nir_channel(b, nir_load_workgroup_id(b), 2), 31);
         hidden = nir_pack_64_2x32_split(b, nir_imm_int(b, constant->value[0].i32), zero);
      }
      nir_src_rewrite(use, hidden);
   }
   return hidden != NULL;
}

bool
tf_nir_hide_double_zeros(nir_shader *nir)
{
   bool has_doubles = false;
   nir_shader_alu_pass(nir, find_doubles, nir_metadata_all, &has_doubles);
   return has_doubles && nir_shader_instructions_pass(nir, hide, nir_metadata_control_flow, NULL);
}
