/* The kernel and the functions that it calls. A function runs for one chunk. It takes the back
 * end's context, the chunk's index, the mask, and each argument in the shape that suits all calls.
 */
#include "drivers/common/compiler/translator_private.h"
#include "util/u_dynarray.h"

void
tf_emit_instr(struct tf_translator *t, nir_instr *instr)
{
   nir_instr *outer = t->instr;
   t->instr = instr;
   tf_lines_mark(t);
   bool is_known = true;
   if (instr->type == nir_instr_type_alu)
      is_known = tf_emit_alu(t, nir_instr_as_alu(instr));
   else if (instr->type == nir_instr_type_call)
      tf_emit_call(t, nir_instr_as_call(instr));
   else if (instr->type == nir_instr_type_intrinsic &&
            nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_param)
      tf_emit_parameter(t, nir_instr_as_intrinsic(instr));
   else
      is_known = t->backend->emit(t, instr);
   if (!is_known && !t->failed)
      ralloc_asprintf_append(t->log, "error: no code for '%s'\n",
                             nir_instr_as_str(instr, t->records));
   t->failed |= !is_known;
   t->instr = outer;
   tf_lines_mark(t);
}

static unsigned
mask_parts(const struct tf_translator *t)
{
   return tf_lane_count(t->lanes) * tf_chunk_count(t->lanes) > 1 ? t->lanes->pieces : 0;
}

static LLVMValueRef
declare(struct tf_translator *t, LLVMValueRef *arguments, unsigned count)
{
   LLVMTypeRef types[count];
   for (unsigned i = 0; i < count; i++)
      types[i] = LLVMTypeOf(arguments[i]);
   LLVMValueRef function = LLVMAddFunction(
      t->module, "function", LLVMFunctionType(LLVMVoidTypeInContext(t->llvm), types, count, false));
   LLVMSetLinkage(function, LLVMInternalLinkage);
   tf_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
   tf_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
   if (t->backend->prepare_function)
      t->backend->prepare_function(t, function);
   return function;
}

void
tf_emit_call(struct tf_translator *t, nir_call_instr *call)
{
   if (t->backend->emit(t, &call->instr))
      return;
   struct tf_shapes *callee = tf_shapes_of_function(t->all_shapes, call->callee);
   struct util_dynarray list;
   util_dynarray_init(&list, t->records);
   util_dynarray_append_array(&list, LLVMValueRef, t->context, t->context_count);
   util_dynarray_append_typed(&list, LLVMValueRef, t->chunk);
   for (unsigned i = 0; i < mask_parts(t); i++) {
      LLVMValueRef part =
         t->mask.count ? t->mask.parts[i] : tf_splat(t, tf_int(t, 1, true), t->lanes->width);
      util_dynarray_append_typed(&list, LLVMValueRef, part);
   }
   for (unsigned i = 0; i < call->num_params; i++) {
      for (unsigned c = 0; c < call->params[i].ssa->num_components; c++) {
         struct tf_value value =
            tf_reshape(t, nir_get_scalar(call->params[i].ssa, c), &callee->parameters[i]);
         for (unsigned p = 0; p < value.count; p++)
            util_dynarray_append_typed(&list, LLVMValueRef, tf_as_int(t, value.parts[p]));
      }
   }
   unsigned count = util_dynarray_num_elements(&list, LLVMValueRef);
   LLVMValueRef *function = &t->functions[callee - t->all_shapes];
   if (!*function)
      *function = declare(t, list.data, count);
   LLVMBuildCall2(t->builder, LLVMGlobalGetValueType(*function), *function, list.data, count, "");
}

void
tf_emit_parameter(struct tf_translator *t, nir_intrinsic_instr *intr)
{
   unsigned index = nir_intrinsic_param_idx(intr), next = t->context_count + 1 + mask_parts(t);
   for (unsigned i = 0; i < index; i++)
      next += t->shapes->impl->function->params[i].num_components *
              tf_part_count(t, &t->shapes->parameters[i]);
   for (unsigned c = 0; c < intr->def.num_components; c++) {
      struct tf_value value = {tf_part_count(t, &t->shapes->parameters[index])};
      for (unsigned p = 0; p < value.count; p++)
         value.parts[p] = LLVMGetParam(t->functions[t->shapes - t->all_shapes], next++);
      tf_define(t, nir_get_scalar(&intr->def, c), value);
   }
}

static void
emit_function(struct tf_translator *t, LLVMValueRef function)
{
   LLVMPositionBuilderAtEnd(t->builder, LLVMAppendBasicBlockInContext(t->llvm, function, ""));
   for (unsigned i = 0; i < t->context_count; i++)
      t->context[i] = LLVMGetParam(function, i);
   t->chunk = LLVMGetParam(function, t->context_count);
   t->mask.count = mask_parts(t);
   for (unsigned i = 0; i < t->mask.count; i++)
      t->mask.parts[i] = LLVMGetParam(function, t->context_count + 1 + i);
   tf_emit_body(t);
   LLVMBuildRetVoid(t->builder);
}

bool
tf_translate_kernel(struct tf_translator *t, struct tf_shapes *shapes)
{
   unsigned count = 0;
   while (shapes[count].impl)
      count++;
   t->all_shapes = t->shapes = shapes;
   t->functions = rzalloc_array(shapes, LLVMValueRef, count);
   tf_emit_body(t);

   LLVMBasicBlockRef end = LLVMGetInsertBlock(t->builder);
   for (unsigned i = 1; i < count; i++) {
      t->shapes = &shapes[i];
      if (t->functions[i])
         emit_function(t, t->functions[i]);
   }
   LLVMPositionBuilderAtEnd(t->builder, end);
   return !t->failed;
}

void
tf_nir_prepare_translation(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_lower_alu);
   NIR_PASS(_, nir, nir_lower_alu_to_scalar, NULL, NULL);
   NIR_PASS(_, nir, nir_lower_pack);
   NIR_PASS(_, nir, nir_lower_alu_to_scalar, NULL, NULL);
   NIR_PASS(_, nir, nir_opt_copy_prop);
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_opt_dead_cf);
   NIR_PASS(_, nir, nir_opt_licm);
   NIR_PASS(_, nir, nir_convert_to_lcssa, false, false);
   NIR_PASS(_, nir, nir_lower_all_phis_to_scalar);
   NIR_PASS(_, nir, tf_nir_restore_constants);
}
