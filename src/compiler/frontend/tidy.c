#include "compiler/frontend/tidy.h"

#include <string.h>

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "compiler/frontend/conversions.h"
#include "util/bitscan.h"

#define MANY_KERNELS 128

bool
tf_llvm_is_kernel(LLVMValueRef function)
{
   return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
          !LLVMIsDeclaration(function);
}

/* C promises a plain `inline` function an external definition elsewhere, which OpenCL programs
 * never give; so each object keeps its own. */
static void
hide_definition(LLVMValueRef global, bool is_executable)
{
   LLVMLinkage linkage = LLVMGetLinkage(global);
   if (!LLVMIsDeclaration(global) && linkage != LLVMAppendingLinkage &&
       (is_executable || linkage != LLVMExternalLinkage))
      LLVMSetLinkage(global, LLVMInternalLinkage);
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

/* Turns &array[0][i]... into &first[i]..., where the array is the address's base. */
static void
index_from_first(LLVMBuilderRef builder, LLVMValueRef address, LLVMValueRef first)
{
   unsigned count = LLVMGetNumOperands(address) - 2;
   LLVMValueRef indices[count];
   for (unsigned i = 0; i < count; i++)
      indices[i] = LLVMGetOperand(address, i + 2);
   if (LLVMIsAInstruction(address))
      LLVMPositionBuilderBefore(builder, address);
   LLVMReplaceAllUsesWith(address, LLVMBuildInBoundsGEP2(builder, LLVMGlobalGetValueType(first),
                                                         first, indices, count, ""));
   if (LLVMIsAInstruction(address))
      LLVMInstructionEraseFromParent(address);
}

static bool
is_element_address(LLVMValueRef value, LLVMTypeRef array_type)
{
   bool is_address = LLVMIsAGetElementPtrInst(value) ||
                     (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
   return is_address && LLVMGetGEPSourceElementType(value) == array_type &&
          LLVMGetNumOperands(value) > 2;
}

/* SPIR-V has no type for `extern constant int array[]`, so its first element is imported. */
static void
import_first_element(LLVMModuleRef module, LLVMValueRef array)
{
   LLVMTypeRef type = LLVMGlobalGetValueType(array);
   size_t length;
   const char *old_name = LLVMGetValueName2(array, &length);
   char name[length + 1];
   memcpy(name, old_name, length + 1);
   LLVMSetValueName2(array, "", 0);
   LLVMValueRef first = LLVMAddGlobalInAddressSpace(module, LLVMGetElementType(type), name,
                                                    LLVMGetPointerAddressSpace(LLVMTypeOf(array)));
   LLVMSetGlobalConstant(first, LLVMIsGlobalConstant(array));

   LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
   for (LLVMUseRef use = LLVMGetFirstUse(array), next; use; use = next) {
      next = LLVMGetNextUse(use);
      if (is_element_address(LLVMGetUser(use), type))
         index_from_first(builder, LLVMGetUser(use), first);
   }
   LLVMDisposeBuilder(builder);
   LLVMReplaceAllUsesWith(array, first);
}

static bool
is_work_item_function(LLVMValueRef function)
{
   size_t length;
   const char *name = LLVMGetValueName2(function, &length);
   return LLVMIsDeclaration(function) && strncmp(name, "_Z", 2) == 0 &&
          strncmp(name + strspn(name, "_Z0123456789"), "get_", 4) == 0 &&
          strchr("jv", name[length - 1]) && LLVMCountParams(function) <= 1;
}

static void
call_through_wrapper(LLVMModuleRef module, LLVMValueRef function)
{
   LLVMContextRef context = LLVMGetModuleContext(module);
   LLVMTypeRef type = LLVMGlobalGetValueType(function);
   LLVMValueRef wrapper = LLVMAddFunction(module, "work_item.value", type);
   LLVMSetLinkage(wrapper, LLVMInternalLinkage);
   LLVMSetFunctionCallConv(wrapper, LLVMSPIRFUNCCallConv);
   LLVMReplaceAllUsesWith(function, wrapper);

   LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
   LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, wrapper, ""));
   LLVMValueRef dimension = LLVMGetFirstParam(wrapper);
   LLVMValueRef call = LLVMBuildCall2(builder, type, function, &dimension, dimension != NULL, "");
   LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
   LLVMBuildRet(builder, call);
   LLVMDisposeBuilder(builder);
}

/* For each kernel, the translator visits every use of each work-item function in the program. With
 * many kernels it pays to give those functions one use each. */
static void
share_work_item_calls(LLVMModuleRef module)
{
   unsigned kernel_count = 0;
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
      kernel_count += tf_llvm_is_kernel(f);
   if (kernel_count < MANY_KERNELS)
      return;
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (is_work_item_function(f))
         call_through_wrapper(module, f);
   }
}

void
tf_llvm_tidy(LLVMModuleRef module, bool is_executable, bool split_aggregates)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v)) {
      LLVMTypeRef type = LLVMGlobalGetValueType(v);
      if (LLVMIsDeclaration(v) && LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
          !LLVMGetArrayLength2(type))
         import_first_element(module, v);
   }
   tf_llvm_name_conversions(module);
   share_work_item_calls(module);
   hide_definitions(module, is_executable);
   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
   const char *passes =
      split_aggregates ? "globaldce,function(sroa<preserve-cfg>)" : "globaldce,function(mem2reg)";
   LLVMConsumeError(LLVMRunPasses(module, passes, NULL, options));
   LLVMDisposePassBuilderOptions(options);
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
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b)) {
         for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            LLVMValueRef value = LLVMIsAStoreInst(i) ? LLVMGetOperand(i, 0) : i;
            if (!is_spirv_type(LLVMIsAAllocaInst(i) ? LLVMGetAllocatedType(i) : LLVMTypeOf(value)))
               return false;
         }
      }
   }
   return true;
}
