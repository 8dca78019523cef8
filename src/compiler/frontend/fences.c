#include "compiler/frontend/fences.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <string.h>

#include "util/macros.h"

/* As Clang's header numbers them. */
#define ALL_MEMORY 7
#define SEQ_CST 5
#define ALL_DEVICES 3

static const struct fence {
   const char *prefix; /* Of its mangled names. */
   unsigned strongest[3];
} fences[] = {
   {"_Z7barrierj", {ALL_MEMORY}},
   {"_Z18work_group_barrierj", {ALL_MEMORY, ALL_DEVICES}},
   {"_Z17sub_group_barrierj", {ALL_MEMORY, ALL_DEVICES}},
   {"_Z9mem_fencej", {ALL_MEMORY}},
   {"_Z14read_mem_fencej", {ALL_MEMORY}},
   {"_Z15write_mem_fencej", {ALL_MEMORY}},
   {"_Z22atomic_work_item_fencej", {ALL_MEMORY, SEQ_CST, ALL_DEVICES}},
};

static void
settle_calls(LLVMValueRef function, const struct fence *fence)
{
   for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
      unsigned count =
         call && LLVMGetCalledValue(call) == function ? LLVMGetNumArgOperands(call) : 0;
      for (unsigned i = 0; i < MIN2(count, ARRAY_SIZE(fence->strongest)); i++) {
         LLVMValueRef operand = LLVMGetOperand(call, i);
         LLVMTypeRef type = LLVMTypeOf(operand);
         if (!LLVMIsAConstantInt(operand) && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
            LLVMSetOperand(call, i, LLVMConstInt(type, fence->strongest[i], false));
      }
   }
}

void
tf_llvm_settle_fences(LLVMModuleRef module)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      size_t length;
      const char *name = LLVMGetValueName2(f, &length);
      for (unsigned i = 0; LLVMIsDeclaration(f) && i < ARRAY_SIZE(fences); i++) {
         size_t prefix = strlen(fences[i].prefix);
         if (length >= prefix && memcmp(name, fences[i].prefix, prefix) == 0)
            settle_calls(f, &fences[i]);
      }
   }
}
