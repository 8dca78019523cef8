#include "compiler/frontend/odd_layouts.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "compiler/frontend/tidy.h"
#include "util/ralloc.h"

bool
tf_llvm_is_long_long(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 128;
}

/* A builder folds constants, even with nowhere to put instructions. */
void
tf_llvm_halves_of(LLVMValueRef constant, LLVMValueRef halves[2])
{
   LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(constant));
   LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef shift = LLVMConstInt(LLVMTypeOf(constant), 64ull * i, false);
      halves[i] = LLVMConstTrunc(LLVMBuildLShr(builder, constant, shift, ""),
                                 LLVMInt64TypeInContext(context));
   }
   LLVMDisposeBuilder(builder);
}

static bool
is_odd(LLVMTypeRef type)
{
   if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
      return !LLVMGetArrayLength2(type) || is_odd(LLVMGetElementType(type));
   if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
      return tf_llvm_is_long_long(type);
   for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
      if (is_odd(LLVMStructGetTypeAtIndex(type, i)))
         return true;
   }
   return false;
}

/* Two words are aligned as LLVM aligns the whole; Clang pads for anything more. */
static LLVMValueRef
plain_constant(LLVMValueRef constant)
{
   LLVMTypeRef type = LLVMTypeOf(constant);
   LLVMContextRef context = LLVMGetTypeContext(type);
   if (!is_odd(type))
      return constant;
   if (tf_llvm_is_long_long(type)) {
      LLVMValueRef halves[2];
      tf_llvm_halves_of(constant, halves);
      return LLVMConstArray2(LLVMTypeOf(halves[0]), halves, 2);
   }
   bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
   unsigned count = is_array ? LLVMGetArrayLength2(type) : LLVMCountStructElementTypes(type);
   LLVMValueRef *parts = count ? ralloc_array(NULL, LLVMValueRef, count) : NULL;
   if (!parts)
      return constant;
   for (unsigned i = 0; i < count; i++)
      parts[i] = plain_constant(LLVMGetAggregateElement(constant, i));
   constant = is_array ? LLVMConstArray2(LLVMTypeOf(parts[0]), parts, count)
                       : LLVMConstStructInContext(context, parts, count, LLVMIsPackedStruct(type));
   ralloc_free(parts);
   return constant;
}

static bool
is_odd_address(LLVMValueRef value)
{
   bool is_address = LLVMIsAGetElementPtrInst(value) ||
                     (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
   return is_address && is_odd(LLVMGetGEPSourceElementType(value));
}

static LLVMValueRef
address_by_bytes(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef address)
{
   LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
   LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetModuleContext(module));
   LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
   LLVMValueRef sum = LLVMConstNull(word);
   for (int i = 1; i < LLVMGetNumOperands(address); i++) {
      LLVMValueRef index = LLVMGetOperand(address, i), offset;
      if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
         unsigned field = LLVMConstIntGetZExtValue(index);
         offset = LLVMConstInt(word, LLVMOffsetOfElement(layout, type, field), false);
         type = LLVMStructGetTypeAtIndex(type, field);
      } else {
         type = i > 1 ? LLVMGetElementType(type) : type;
         offset = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, index, word, true, ""),
                               LLVMConstInt(word, LLVMABISizeOfType(layout, type), false), "");
      }
      sum = LLVMBuildAdd(builder, sum, offset, "");
   }
   return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(LLVMGetModuleContext(module)),
                        LLVMGetOperand(address, 0), &sum, 1, "");
}

static void
replace_constant_addresses(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef base)
{
   for (LLVMUseRef use = LLVMGetFirstUse(base); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      if (!LLVMIsAConstantExpr(user))
         continue;
      replace_constant_addresses(module, builder, user);
      if (is_odd_address(user))
         LLVMReplaceAllUsesWith(user, address_by_bytes(module, builder, user));
   }
}

static void
replace_variable(LLVMModuleRef module, LLVMValueRef old)
{
   LLVMValueRef value = plain_constant(LLVMGetInitializer(old));
   if (value == LLVMGetInitializer(old))
      return;
   LLVMValueRef plain = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), "",
                                                    LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
   LLVMSetInitializer(plain, LLVMIsUndef(LLVMGetInitializer(old)) ? LLVMGetUndef(LLVMTypeOf(value))
                                                                  : value);
   LLVMSetGlobalConstant(plain, LLVMIsGlobalConstant(old));
   LLVMSetLinkage(plain, LLVMGetLinkage(old));
   LLVMSetAlignment(plain, LLVMGetAlignment(old));
   size_t length;
   char *name = ralloc_strdup(NULL, LLVMGetValueName2(old, &length));
   LLVMReplaceAllUsesWith(old, plain);
   LLVMDeleteGlobal(old);
   LLVMSetValueName2(plain, name, length);
   ralloc_free(name);
}

static LLVMValueRef
private_bytes(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef old)
{
   uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGetAllocatedType(old));
   LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(module));
   LLVMValueRef bytes = LLVMBuildAlloca(builder, LLVMArrayType2(byte, size + !size), "");
   LLVMSetAlignment(bytes, LLVMGetAlignment(old));
   return bytes;
}

void
tf_llvm_replace_odd_layouts(LLVMModuleRef module)
{
   LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
   for (LLVMValueRef v = LLVMGetLastGlobal(module), before; v; v = before) {
      before = LLVMGetPreviousGlobal(v);
      if (LLVMIsDeclaration(v))
         continue;
      replace_constant_addresses(module, builder, v);
      replace_variable(module, v);
   }
   TF_FOREACH_INSTRUCTION(instr, module) {
      bool is_variable = LLVMIsAAllocaInst(instr) && is_odd(LLVMGetAllocatedType(instr));
      if (!is_variable && !is_odd_address(instr))
         continue;
      LLVMPositionBuilderBefore(builder, instr);
      LLVMReplaceAllUsesWith(
         instr, (is_variable ? private_bytes : address_by_bytes)(module, builder, instr));
      LLVMInstructionEraseFromParent(instr);
   }
   LLVMDisposeBuilder(builder);
}
