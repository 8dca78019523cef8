/* To look for counters, LLVM's code generator walks each sum of integers as a tree. The rounds of a
 * hash share their terms, so that tree doubles with each. The walk stops at a freeze. */
#include "drivers/common/compiler/machine.h"
#include "util/hash_table.h"

#define MAX_TERMS 256

static bool
is_part_of_sum(LLVMValueRef instr)
{
   LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   return !tf_is_vector(instr) && (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
                                   opcode == LLVMShl || opcode == LLVMOr);
}

static void
break_in_block(struct tf_translator *t, LLVMBasicBlockRef block, struct hash_table *sizes)
{
   for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
        instr = LLVMGetNextInstruction(instr)) {
      if (!is_part_of_sum(instr))
         continue;
      uintptr_t terms = 0;
      for (unsigned i = 0; i < 2; i++) {
         struct hash_entry *known = _mesa_hash_table_search(sizes, LLVMGetOperand(instr, i));
         terms += known ? (uintptr_t)known->data : 1;
      }
      if (terms <= MAX_TERMS) {
         _mesa_hash_table_insert(sizes, instr, (void *)terms);
         continue;
      }
      LLVMPositionBuilderBefore(t->builder, LLVMGetNextInstruction(instr));
      LLVMValueRef frozen = LLVMBuildFreeze(t->builder, instr, "");
      LLVMReplaceAllUsesWith(instr, frozen);
      LLVMSetOperand(frozen, 0, instr);
   }
}

void
tf_break_sums(struct tf_translator *t)
{
   struct hash_table *sizes = _mesa_pointer_hash_table_create(NULL);
   for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f)) {
      for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
         break_in_block(t, b, sizes);
   }
   _mesa_hash_table_destroy(sizes, NULL);
}
