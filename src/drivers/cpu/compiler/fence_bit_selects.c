/* Works round a fault of LLVM's, which gives vpternlog a wrong truth table when it folds a select
 * into one and has to reorder the operands. Such an instruction comes from an or of two masked
 * values, as in copysign and bitselect, so a fence goes between those and a select. It runs after
 * the optimiser, which makes both out of other forms. */
#include "drivers/cpu/compiler/backend.h"

static bool
may_merge_bits(LLVMValueRef value)
{
   static const char copysign[] = "llvm.copysign";
   while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
      value = LLVMGetOperand(value, 0);
   if (LLVMIsAIntrinsicInst(value))
      return LLVMGetIntrinsicID(LLVMGetCalledValue(value)) ==
             LLVMLookupIntrinsicID(copysign, sizeof(copysign) - 1);
   return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMOr;
}

static void
fence_operands(struct tf_translator *t, LLVMValueRef select)
{
   for (unsigned i = 1; i <= 2; i++) {
      LLVMValueRef operand = LLVMGetOperand(select, i);
      if (!tf_is_vector(operand) || !may_merge_bits(operand) || tf_bit_size(operand) < 32)
         continue;
      LLVMPositionBuilderBefore(t->builder, select);
      LLVMValueRef fenced = tf_call(t, "llvm.arithmetic.fence", tf_as_float(t, operand));
      LLVMSetOperand(select, i, LLVMBuildBitCast(t->builder, fenced, LLVMTypeOf(operand), ""));
   }
}

void
tf_cpu_fence_bit_selects(struct tf_translator *t)
{
   for (LLVMValueRef function = LLVMGetFirstFunction(t->module); function;
        function = LLVMGetNextFunction(function)) {
      for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
           block = LLVMGetNextBasicBlock(block)) {
         for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
              instr = LLVMGetNextInstruction(instr)) {
            if (LLVMIsASelectInst(instr))
               fence_operands(t, instr);
         }
      }
   }
}
