#include "compiler/frontend/tidy.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "compiler/frontend/fences.h"
#include "compiler/frontend/pins.h"
#include "compiler/frontend/structors.h"
#include "util/bitscan.h"

bool
tf_llvm_is_kernel(LLVMValueRef function)
{
   return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
          !LLVMIsDeclaration(function);
}

LLVMValueRef
tf_llvm_next_instruction(LLVMModuleRef module, LLVMValueRef instr)
{
   if (instr && LLVMGetNextInstruction(instr))
      return LLVMGetNextInstruction(instr);
   LLVMBasicBlockRef block = instr ? LLVMGetInstructionParent(instr) : NULL;
   if (block && LLVMGetNextBasicBlock(block))
      return LLVMGetFirstInstruction(LLVMGetNextBasicBlock(block));
   LLVMValueRef function =
      block ? LLVMGetNextFunction(LLVMGetBasicBlockParent(block)) : LLVMGetFirstFunction(module);
   while (function && LLVMIsDeclaration(function))
      function = LLVMGetNextFunction(function);
   return function ? LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function)) : NULL;
}

/* C promises a plain `inline` function an external definition elsewhere, which OpenCL programs
 * never give; so each object keeps its own. C++ has one definition, for which any will do. */
static void
hide_definition(LLVMValueRef global, bool is_executable)
{
   if (LLVMIsDeclaration(global))
      return;
   LLVMLinkage linkage = LLVMGetLinkage(global);
   bool may_repeat = linkage == LLVMLinkOnceODRLinkage || linkage == LLVMWeakODRLinkage;
   LLVMSetComdat(global, NULL);
   if (is_executable || (linkage != LLVMExternalLinkage && !may_repeat))
      LLVMSetLinkage(global, LLVMInternalLinkage);
}

/* The translator knows only the linkage that lets an unused definition be dropped. */
static void
mark_instantiations(LLVMModuleRef module)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (LLVMGetLinkage(f) == LLVMWeakODRLinkage)
         LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
   }
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v)) {
      if (LLVMGetLinkage(v) == LLVMWeakODRLinkage)
         LLVMSetLinkage(v, LLVMLinkOnceODRLinkage);
   }
}

static void
hide_definitions(LLVMModuleRef module, bool is_executable)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (tf_llvm_is_kernel(f))
         LLVMSetLinkage(f, LLVMExternalLinkage);
      else
         hide_definition(f, is_executable);
   }
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
      hide_definition(v, is_executable);
}

/* Such as the list that keeps __attribute__((used)) definitions alive. */
static void
remove_compiler_lists(LLVMModuleRef module)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module), next; v; v = next) {
      next = LLVMGetNextGlobal(v);
      if (LLVMGetLinkage(v) == LLVMAppendingLinkage)
         LLVMDeleteGlobal(v);
   }
}

void
tf_llvm_tidy(LLVMModuleRef module, bool is_executable, bool split_aggregates)
{
   tf_llvm_gather_structors(module);
   remove_compiler_lists(module);
   hide_definitions(module, is_executable);
   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
   tf_llvm_pin_variables(module);
   const char *passes =
      split_aggregates ? "globaldce,function(sroa<preserve-cfg>)" : "globaldce,function(mem2reg)";
   LLVMConsumeError(LLVMRunPasses(module, passes, NULL, options));
   tf_llvm_unpin_variables(module);
   LLVMDisposePassBuilderOptions(options);
   tf_llvm_settle_fences(module);
   mark_instantiations(module);
}

static bool
is_spirv_type(LLVMTypeRef type)
{
   if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
      unsigned count = LLVMGetVectorSize(type);
      return (count == 3 || (count >= 2 && count <= 16 && IS_POT_NONZERO(count))) &&
             is_spirv_type(LLVMGetElementType(type));
   }
   if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
      return true;
   unsigned width = LLVMGetIntTypeWidth(type);
   return width == 1 || width == 8 || width == 16 || width == 32 || width == 64;
}

bool
tf_llvm_has_only_spirv_types(LLVMModuleRef module)
{
   TF_FOREACH_INSTRUCTION(i, module) {
      LLVMValueRef value = LLVMIsAStoreInst(i) ? LLVMGetOperand(i, 0) : i;
      if (!is_spirv_type(LLVMIsAAllocaInst(i) ? LLVMGetAllocatedType(i) : LLVMTypeOf(value)))
         return false;
   }
   return true;
}
