#include "compiler/frontend/large_data.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Core.h>

#include "util/macros.h"

/* An instruction of SPIR-V has at most 65535 words. */
#define MAX_ELEMENTS 65532
#define MAX_COPIED_FILL ((uint64_t)1 << 20)

static unsigned
count_parts(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMArrayTypeKind    ? LLVMGetArrayLength2(type)
          : LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                        : 0;
}

static LLVMValueRef
make_struct(LLVMTypeRef like, LLVMValueRef *parts, unsigned count)
{
   return LLVMConstStructInContext(LLVMGetTypeContext(like), parts, count,
                                   LLVMGetTypeKind(like) == LLVMStructTypeKind &&
                                      LLVMIsPackedStruct(like));
}

/* Returns a constant with the same bytes and alignment, in which long arrays are structs of
 * shorter ones. */
static LLVMValueRef
split_arrays(LLVMValueRef constant)
{
   LLVMTypeRef type = LLVMTypeOf(constant);
   unsigned count = count_parts(type);
   if (!count || LLVMIsNull(constant) || LLVMIsUndef(constant) ||
       (LLVMIsAConstantDataArray(constant) && count <= MAX_ELEMENTS))
      return constant;

   LLVMValueRef *parts = (LLVMValueRef *)malloc(count * sizeof(*parts));
   bool has_changed = false;
   for (unsigned i = 0; i < count; i++) {
      LLVMValueRef part = LLVMGetAggregateElement(constant, i);
      parts[i] = split_arrays(part);
      has_changed |= parts[i] != part;
   }
   if (!has_changed && count > MAX_ELEMENTS && LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
      for (unsigned first = 0; first < count; first += MAX_ELEMENTS)
         parts[first / MAX_ELEMENTS] = LLVMConstArray2(LLVMGetElementType(type), parts + first,
                                                       MIN2(count - first, MAX_ELEMENTS));
      count = DIV_ROUND_UP(count, MAX_ELEMENTS);
      has_changed = true;
   }
   constant = has_changed ? make_struct(type, parts, count) : constant;
   free((void *)parts);
   return constant;
}

static void
split_initializer(LLVMModuleRef module, LLVMValueRef old)
{
   LLVMValueRef value = split_arrays(LLVMGetInitializer(old));
   if (value == LLVMGetInitializer(old))
      return;
   size_t length;
   char *name = strdup(LLVMGetValueName2(old, &length));
   LLVMSetValueName2(old, "", 0);
   LLVMValueRef variable = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), name,
                                                       LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
   free(name);
   LLVMSetInitializer(variable, value);
   LLVMSetGlobalConstant(variable, LLVMIsGlobalConstant(old));
   LLVMSetLinkage(variable, LLVMGetLinkage(old));
   LLVMSetAlignment(variable, LLVMGetAlignment(old));
   LLVMReplaceAllUsesWith(old, variable);
   LLVMDeleteGlobal(old);
}

/* The translator copies a fill of a constant length from a table, and makes a loop of any other. */
static void
hide_length(LLVMValueRef fill)
{
   LLVMValueRef length = LLVMGetOperand(fill, 2);
   if (!LLVMIsAConstantInt(length) || LLVMConstIntGetZExtValue(length) <= MAX_COPIED_FILL)
      return;
   LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(fill)));
   LLVMPositionBuilderBefore(builder, fill);
   /* The builder would fold a sum of constants. */
   LLVMValueRef stand_in = LLVMBuildFreeze(builder, length, "");
   LLVMValueRef sum = LLVMBuildAdd(builder, stand_in, LLVMConstNull(LLVMTypeOf(length)), "");
   LLVMSetOperand(sum, 0, length);
   LLVMInstructionEraseFromParent(stand_in);
   LLVMSetOperand(fill, 2, sum);
   LLVMDisposeBuilder(builder);
}

void
tf_llvm_ease_large_data(LLVMModuleRef module)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module), next; v; v = next) {
      next = LLVMGetNextGlobal(v);
      if (!LLVMIsDeclaration(v))
         split_initializer(module, v);
   }
   unsigned memset_id = LLVMLookupIntrinsicID("llvm.memset", strlen("llvm.memset"));
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (LLVMGetIntrinsicID(f) != memset_id)
         continue;
      for (LLVMUseRef use = LLVMGetFirstUse(f); use; use = LLVMGetNextUse(use))
         hide_length(LLVMGetUser(use));
   }
}
