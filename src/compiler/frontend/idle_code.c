#include "compiler/frontend/idle_code.h"

#include <string.h>

#include <llvm-c/Core.h>

#include "compiler/frontend/tidy.h"

static void
define_pointers(LLVMValueRef instr)
{
   for (int n = 0; !LLVMIsAPHINode(instr) && n < LLVMGetNumOperands(instr); n++) {
      LLVMValueRef operand = LLVMGetOperand(instr, n);
      if (LLVMIsUndef(operand) && LLVMGetTypeKind(LLVMTypeOf(operand)) == LLVMPointerTypeKind)
         LLVMSetOperand(instr, n, LLVMConstNull(LLVMTypeOf(operand)));
   }
}

static bool
is_intrinsic(LLVMValueRef function, const char *name)
{
   return LLVMIsAFunction(function) &&
          LLVMGetIntrinsicID(function) == LLVMLookupIntrinsicID(name, strlen(name));
}

/* Empty assembly only keeps a C compiler from moving code. */
static bool
is_hint(LLVMValueRef callee)
{
   size_t length = 1;
   if (LLVMIsAInlineAsm(callee))
      LLVMGetInlineAsmAsmString(callee, &length);
   return !length || is_intrinsic(callee, "llvm.prefetch") ||
          is_intrinsic(callee, "llvm.var.annotation");
}

static bool
is_past_end(LLVMValueRef vector, LLVMValueRef index)
{
   return LLVMIsAConstantInt(index) &&
          LLVMConstIntGetZExtValue(index) >= LLVMGetVectorSize(LLVMTypeOf(vector));
}

static bool
is_idle(LLVMValueRef instr)
{
   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMCall:
      return is_intrinsic(LLVMGetCalledValue(instr), "llvm.ptr.annotation") ||
             (!LLVMGetFirstUse(instr) && is_hint(LLVMGetCalledValue(instr)));
   case LLVMLoad:
      return LLVMIsAConstantPointerNull(LLVMGetOperand(instr, 0));
   case LLVMStore:
      return LLVMIsAConstantPointerNull(LLVMGetOperand(instr, 1));
   case LLVMExtractElement:
      return is_past_end(LLVMGetOperand(instr, 0), LLVMGetOperand(instr, 1));
   case LLVMInsertElement:
      return is_past_end(LLVMGetOperand(instr, 0), LLVMGetOperand(instr, 2));
   default:
      return false;
   }
}

void
tf_llvm_remove_idle_code(LLVMModuleRef module)
{
   TF_FOREACH_INSTRUCTION(instr, module) {
      define_pointers(instr);
      if (!is_idle(instr))
         continue;
      if (LLVMGetFirstUse(instr))
         LLVMReplaceAllUsesWith(instr, LLVMIsAInsertElementInst(instr) || LLVMIsACallInst(instr)
                                          ? LLVMGetOperand(instr, 0)
                                          : LLVMConstNull(LLVMTypeOf(instr)));
      LLVMInstructionEraseFromParent(instr);
   }
}
