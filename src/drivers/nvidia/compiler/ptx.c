/* Instructions that LLVM lacks, written as PTX. */
#include "drivers/nvidia/compiler/backend.h"

static char
register_class(LLVMTypeRef type)
{
   LLVMValueRef sample = LLVMGetPoison(type);
   unsigned bits = tf_bit_size(sample);
   if (bits <= 16)
      return 'h';
   return (tf_is_float(sample) ? "fd" : "rl")[bits / 64];
}

static void
add_call_attribute(struct tf_translator *t, LLVMValueRef call, const char *name)
{
   unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
   LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(t->llvm, kind, 0));
}

LLVMValueRef
tf_nv_ptx(struct tf_translator *t, enum tf_nv_effect effect, LLVMTypeRef result, const char *text,
          LLVMValueRef *operands, unsigned count)
{
   char *constraints = ralloc_strdup(NULL, "");
   if (LLVMGetTypeKind(result) == LLVMStructTypeKind) {
      for (unsigned i = 0; i < LLVMCountStructElementTypes(result); i++)
         ralloc_asprintf_append(&constraints, ",=%c",
                                register_class(LLVMStructGetTypeAtIndex(result, i)));
   } else if (LLVMGetTypeKind(result) != LLVMVoidTypeKind) {
      ralloc_asprintf_append(&constraints, ",=%c", register_class(result));
   }
   for (unsigned i = 0; i < count; i++)
      ralloc_asprintf_append(&constraints, ",%c", register_class(LLVMTypeOf(operands[i])));
   if (effect == TF_NV_IN_PLACE)
      ralloc_strcat(&constraints, ",~{memory}");
   LLVMValueRef call =
      tf_nv_constrained_ptx(t, effect, result, text, constraints + 1, operands, count);
   ralloc_free(constraints);
   return call;
}

LLVMValueRef
tf_nv_constrained_ptx(struct tf_translator *t, enum tf_nv_effect effect, LLVMTypeRef result,
                      const char *text, const char *constraints, LLVMValueRef *operands,
                      unsigned count)
{
   LLVMTypeRef types[count + 1];
   for (unsigned i = 0; i < count; i++)
      types[i] = LLVMTypeOf(operands[i]);
   LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
   LLVMValueRef code =
      LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                       effect == TF_NV_IN_PLACE, false, LLVMInlineAsmDialectATT, false);
   LLVMValueRef call = LLVMBuildCall2(t->builder, type, code, operands, count, "");
   add_call_attribute(t, call, "nounwind");
   if (effect != TF_NV_PURE)
      add_call_attribute(t, call, "convergent");
   if (effect != TF_NV_IN_PLACE) {
      add_call_attribute(t, call, "willreturn");
      add_call_attribute(t, call, "memory"); /* With a value of zero: none is touched. */
   }
   return call;
}

LLVMTypeRef
tf_nv_result_type(struct tf_translator *t, LLVMTypeRef *types, unsigned count)
{
   return count > 1 ? LLVMStructTypeInContext(t->llvm, types, count, false)
          : count   ? types[0]
                    : LLVMVoidTypeInContext(t->llvm);
}

LLVMValueRef
tf_nv_result(struct tf_translator *t, LLVMValueRef results, unsigned index)
{
   return LLVMGetTypeKind(LLVMTypeOf(results)) == LLVMStructTypeKind
             ? LLVMBuildExtractValue(t->builder, results, index, "")
             : results;
}
