#include "compiler/frontend/constant_casts.h"

#include <stdbool.h>
#include <stddef.h>

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "compiler/frontend/tidy.h"

#define MAX_COMPONENTS 8

static bool
is_cast_of_lone_element(LLVMValueRef value)
{
   if (!LLVMIsAConstantExpr(value) || LLVMGetConstOpcode(value) != LLVMBitCast)
      return false;
   LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(value, 0)), to = LLVMTypeOf(value);
   return LLVMGetTypeKind(from) == LLVMVectorTypeKind && LLVMGetVectorSize(from) == 1 &&
          LLVMGetTypeKind(to) == LLVMVectorTypeKind && LLVMGetVectorSize(to) <= MAX_COMPONENTS &&
          LLVMIsAConstantDataVector(LLVMGetOperand(value, 0));
}

/* Among the operands, or within those that are constants. */
static LLVMValueRef
find_cast(LLVMValueRef user)
{
   LLVMValueRef found = NULL;
   for (int i = 0; !found && i < LLVMGetNumOperands(user); i++) {
      LLVMValueRef operand = LLVMGetOperand(user, i);
      if (operand && LLVMIsAConstant(operand) && !LLVMIsAGlobalValue(operand))
         found = is_cast_of_lone_element(operand) ? operand : find_cast(operand);
   }
   return found;
}

static LLVMValueRef
fold(LLVMModuleRef module, LLVMValueRef cast)
{
   LLVMContextRef context = LLVMGetModuleContext(module);
   LLVMTypeRef type = LLVMTypeOf(cast);
   LLVMValueRef scalar = LLVMGetAggregateElement(LLVMGetOperand(cast, 0), 0);
   unsigned size = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), LLVMTypeOf(scalar));
   unsigned count = LLVMGetVectorSize(type), width = size / count;
   uint64_t bits =
      LLVMConstIntGetZExtValue(LLVMConstBitCast(scalar, LLVMIntTypeInContext(context, size)));
   LLVMValueRef components[MAX_COMPONENTS];
   for (unsigned i = 0; i < count; i++) {
      uint64_t part = bits >> i * width & UINT64_MAX >> (64 - width);
      components[i] = LLVMConstBitCast(
         LLVMConstInt(LLVMIntTypeInContext(context, width), part, false), LLVMGetElementType(type));
   }
   return LLVMConstVector(components, count);
}

static void
fold_within(LLVMModuleRef module, LLVMValueRef user)
{
   for (LLVMValueRef cast; (cast = find_cast(user));)
      LLVMReplaceAllUsesWith(cast, fold(module, cast));
}

void
tf_llvm_fold_constant_casts(LLVMModuleRef module)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
      fold_within(module, v);
   TF_FOREACH_INSTRUCTION(instr, module)
      fold_within(module, instr);
}
