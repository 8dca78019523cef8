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
   LLVMTypeRef types[count + 1];
   for (unsigned i = 0; i < count; i++) {
      types[i] = LLVMTypeOf(operands[i]);
      ralloc_asprintf_append(&constraints, ",%c", register_class(types[i]));
   }
   if (effect == TF_NV_IN_PLACE)
      ralloc_strcat(&constraints, ",~{memory}");

   LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
   LLVMValueRef code =
      LLVMGetInlineAsm(type, text, strlen(text), constraints + 1, strlen(constraints + 1),
                       effect == TF_NV_IN_PLACE, false, LLVMInlineAsmDialectATT, false);
   ralloc_free(constraints);
   LLVMValueRef call = LLVMBuildCall2(t->builder, type, code, operands, count, "");
   add_call_attribute(t, call, "nounwind");
   add_call_attribute(t, call, "willreturn");
   /* With a value of zero, the first says that no memory is touched. */
   add_call_attribute(t, call, effect == TF_NV_PURE ? "memory" : "convergent");
   return call;
}
