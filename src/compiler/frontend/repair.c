#include "compiler/frontend/repair.h"

#include <stdio.h>
#include <string.h>

#include <llvm-c/Core.h>

#include "compiler/frontend/conversions.h"
#include "compiler/frontend/cycles.h"
#include "compiler/frontend/tidy.h"
#include "compiler/spirv_words.h"

#define MANY_KERNELS 128
#define GLOBAL_ADDRESS_SPACE 1
#define CONSTANT_ADDRESS_SPACE 2

/* Stands for the "_Z" of a mangled name while the translator runs. */
#define DISGUISE "@Z"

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
   LLVMDeleteGlobal(array);
}

/* In an initialiser, the translator counts an offset of bytes in units of the whole variable. */
static void
add_offsets_as_integers(LLVMValueRef variable)
{
   LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(variable));
   for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef address = LLVMGetUser(use);
      if (!LLVMIsAConstantExpr(address) || LLVMGetConstOpcode(address) != LLVMGetElementPtr ||
          LLVMGetGEPSourceElementType(address) != LLVMInt8TypeInContext(context) ||
          !tf_llvm_is_in_initializer(address))
         continue;
      LLVMValueRef offset = LLVMGetOperand(address, 1);
      LLVMValueRef sum = LLVMConstAdd(LLVMConstPtrToInt(variable, LLVMTypeOf(offset)), offset);
      LLVMReplaceAllUsesWith(address, LLVMConstIntToPtr(sum, LLVMTypeOf(address)));
   }
}

static LLVMValueRef
copy_to_global_memory(LLVMModuleRef module, LLVMValueRef constant)
{
   LLVMValueRef copy = LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(constant), "",
                                                   GLOBAL_ADDRESS_SPACE);
   LLVMSetInitializer(copy, LLVMGetInitializer(constant));
   LLVMSetGlobalConstant(copy, true);
   LLVMSetLinkage(copy, LLVMInternalLinkage);
   LLVMSetAlignment(copy, LLVMGetAlignment(constant));
   return copy;
}

/* Clang reads a constexpr array from a copy in constant memory, cast to the array's own space. */
static void
replace_casts_to_global(LLVMModuleRef module, LLVMValueRef constant)
{
   if (LLVMGetPointerAddressSpace(LLVMTypeOf(constant)) != CONSTANT_ADDRESS_SPACE ||
       LLVMIsDeclaration(constant))
      return;
   LLVMValueRef copy = NULL;
   for (LLVMUseRef use = LLVMGetFirstUse(constant); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef cast = LLVMGetUser(use);
      if (!LLVMIsAConstantExpr(cast) || LLVMGetConstOpcode(cast) != LLVMAddrSpaceCast ||
          LLVMGetPointerAddressSpace(LLVMTypeOf(cast)) != GLOBAL_ADDRESS_SPACE)
         continue;
      copy = copy ? copy : copy_to_global_memory(module, constant);
      LLVMReplaceAllUsesWith(cast, copy);
   }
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

/* The translator takes any call to an overload of a built-in's name for the built-in, even if the
 * program defines that overload. */
static void
disguise_overload(LLVMValueRef function)
{
   size_t length;
   const char *name = LLVMGetValueName2(function, &length);
   if (LLVMIsDeclaration(function) || tf_llvm_is_kernel(function) || strncmp(name, "_Z", 2) != 0)
      return;
   char disguised[length + 1];
   memcpy(disguised, name, length + 1);
   disguised[0] = DISGUISE[0];
   LLVMSetValueName2(function, disguised, length);
}

/* To broadcast from a lane that is not a constant, the translator wants SPIR-V 1.5. */
static void
broadcast_by_shuffling(LLVMModuleRef module, LLVMValueRef function)
{
   static const char broadcast[] = "_Z31sub_group_non_uniform_broadcast";
   size_t length;
   const char *name = LLVMGetValueName2(function, &length);
   if (strncmp(name, broadcast, sizeof(broadcast) - 1) != 0)
      return;
   char shuffle[length + 1];
   length = sprintf(shuffle, "_Z17sub_group_shuffle%s", name + sizeof(broadcast) - 1);
   LLVMValueRef known = LLVMGetNamedFunction(module, shuffle);
   if (known)
      LLVMReplaceAllUsesWith(function, known);
   else
      LLVMSetValueName2(function, shuffle, length);
}

void
tf_repair_before_translating(LLVMModuleRef module)
{
   for (LLVMValueRef v = LLVMGetFirstGlobal(module), next; v; v = next) {
      next = LLVMGetNextGlobal(v);
      LLVMTypeRef type = LLVMGlobalGetValueType(v);
      if (LLVMIsDeclaration(v) && LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
          !LLVMGetArrayLength2(type))
         import_first_element(module, v);
   }
   for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v)) {
      replace_casts_to_global(module, v);
      add_offsets_as_integers(v);
   }
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      disguise_overload(f);
      broadcast_by_shuffling(module, f);
   }
   /* It knows printf only by its name in C. */
   LLVMValueRef cxx_printf = LLVMGetNamedFunction(module, "_Z6printfPU3AS2Kcz");
   if (cxx_printf)
      LLVMSetValueName2(cxx_printf, "printf", strlen("printf"));
   tf_llvm_name_conversions(module);
   share_work_item_calls(module);
   /* Its code for some intrinsics is LLVM assembly, which cannot be parsed without names. */
   LLVMContextSetDiscardValueNames(LLVMGetModuleContext(module), false);
}

static void
undo_disguise(uint32_t *instruction)
{
   char *name = NULL;
   if (tf_spirv_opcode(instruction) == SpvOpName)
      name = (char *)(instruction + 2);
   if (tf_spirv_opcode(instruction) == SpvOpDecorate &&
       instruction[2] == SpvDecorationLinkageAttributes)
      name = (char *)(instruction + 3);
   if (name && strncmp(name, DISGUISE, 2) == 0)
      name[0] = '_';
}

/* The hints of nested loops, or of a loop that begins with a switch, can land in a block that has
 * one already, or that cannot have one. */
static bool
is_stray_hint(const uint32_t *instruction)
{
   if (tf_spirv_opcode(instruction) != SpvOpLoopMerge)
      return false;
   SpvOp next = tf_spirv_opcode(instruction + tf_spirv_length(instruction));
   return next != SpvOpBranch && next != SpvOpBranchConditional;
}

size_t
tf_repair_after_translating(uint32_t *words, size_t count)
{
   size_t kept = TF_SPIRV_HEADER_WORDS;
   for (size_t place = kept, length; place < count; place += length) {
      length = tf_spirv_length(words + place);
      if (is_stray_hint(words + place))
         continue;
      undo_disguise(words + place);
      memmove(words + kept, words + place, length * sizeof(uint32_t));
      kept += length;
   }
   return kept;
}
