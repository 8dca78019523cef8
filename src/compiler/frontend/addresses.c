#include "compiler/frontend/addresses.h"

#include <llvm-c/Core.h>

#include "util/u_dynarray.h"

#define CONSTANT_ADDRESS_SPACE 2

struct tokens {
   LLVMTypeRef pointer_type, integer_type;
   struct util_dynarray addresses; /* LLVMValueRef; the one at place i has the token ~i. */
};

static LLVMValueRef
token_at(const struct tokens *tokens, uint64_t place)
{
   return LLVMConstInt(tokens->integer_type, ~place, false);
}

static bool
is_address(const struct tokens *tokens, LLVMValueRef constant)
{
   return LLVMTypeOf(constant) == tokens->pointer_type &&
          (LLVMIsAGlobalVariable(constant) || LLVMIsAConstantExpr(constant));
}

/* Tokens are integers, since Mesa has no other pointer constant than null. So a result that differs
 * from the constant has another type, of the same layout. */
static LLVMValueRef
with_tokens(struct tokens *tokens, LLVMValueRef constant)
{
   if (is_address(tokens, constant)) {
      unsigned place = util_dynarray_num_elements(&tokens->addresses, LLVMValueRef);
      util_dynarray_append_typed(&tokens->addresses, LLVMValueRef, constant);
      return token_at(tokens, place);
   }
   if (!LLVMIsAConstantArray(constant) && !LLVMIsAConstantStruct(constant))
      return constant;

   unsigned count = LLVMGetNumOperands(constant), size_before = tokens->addresses.size;
   LLVMValueRef *parts = ralloc_array(NULL, LLVMValueRef, count);
   for (unsigned i = 0; i < count; i++)
      parts[i] = with_tokens(tokens, LLVMGetOperand(constant, i));
   LLVMTypeRef type = LLVMTypeOf(constant);
   if (tokens->addresses.size != size_before)
      constant =
         LLVMConstStructInContext(LLVMGetTypeContext(type), parts, count,
                                  LLVMIsAConstantStruct(constant) && LLVMIsPackedStruct(type));
   ralloc_free(parts);
   return constant;
}

static LLVMValueRef
define_resolver(LLVMModuleRef module, LLVMBuilderRef builder, struct tokens *tokens)
{
   LLVMTypeRef type = LLVMFunctionType(tokens->pointer_type, &tokens->pointer_type, 1, false);
   LLVMValueRef resolver = LLVMAddFunction(module, "constant.address", type);
   LLVMSetLinkage(resolver, LLVMInternalLinkage);
   LLVMSetFunctionCallConv(resolver, LLVMSPIRFUNCCallConv);
   LLVMPositionBuilderAtEnd(
      builder, LLVMAppendBasicBlockInContext(LLVMGetModuleContext(module), resolver, ""));

   LLVMValueRef given =
      LLVMBuildPtrToInt(builder, LLVMGetParam(resolver, 0), tokens->integer_type, "");
   LLVMValueRef result = given;
   unsigned place = 0;
   util_dynarray_foreach(&tokens->addresses, LLVMValueRef, address) {
      LLVMValueRef is_it = LLVMBuildICmp(builder, LLVMIntEQ, given, token_at(tokens, place++), "");
      result = LLVMBuildSelect(builder, is_it, LLVMConstPtrToInt(*address, tokens->integer_type),
                               result, "");
   }
   LLVMBuildRet(builder, LLVMBuildIntToPtr(builder, result, tokens->pointer_type, ""));
   return resolver;
}

/* A pointer that was copied as an integer, or inside a structure, comes out of these too. */
static bool
may_be_token(const struct tokens *tokens, LLVMValueRef instruction)
{
   return LLVMTypeOf(instruction) == tokens->pointer_type &&
          (LLVMIsALoadInst(instruction) || LLVMIsAIntToPtrInst(instruction) ||
           LLVMIsAExtractValueInst(instruction));
}

static void
resolve(LLVMBuilderRef builder, LLVMValueRef resolver, LLVMValueRef pointer)
{
   LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(pointer));
   LLVMValueRef call =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(resolver), resolver, &pointer, 1, "");
   LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
   LLVMReplaceAllUsesWith(pointer, call);
   LLVMSetOperand(call, 0, pointer);
}

static void
resolve_everywhere(LLVMModuleRef module, struct tokens *tokens)
{
   LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
   LLVMValueRef resolver = define_resolver(module, builder, tokens);
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f != resolver; f = LLVMGetNextFunction(f)) {
      for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b)) {
         for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            if (may_be_token(tokens, i))
               resolve(builder, resolver, i);
         }
      }
   }
   LLVMDisposeBuilder(builder);
}

struct replacement {
   LLVMValueRef old_variable, new_variable;
};

static LLVMValueRef
add_variable_like(LLVMModuleRef module, LLVMValueRef model, LLVMValueRef value)
{
   LLVMValueRef variable =
      LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), "", CONSTANT_ADDRESS_SPACE);
   LLVMSetInitializer(variable, value);
   LLVMSetGlobalConstant(variable, true);
   LLVMSetLinkage(variable, LLVMInternalLinkage);
   LLVMSetAlignment(variable, LLVMGetAlignment(model));
   return variable;
}

void
tf_llvm_replace_constant_addresses(LLVMModuleRef executable)
{
   LLVMContextRef context = LLVMGetModuleContext(executable);
   struct tokens tokens = {LLVMPointerTypeInContext(context, CONSTANT_ADDRESS_SPACE),
                           LLVMInt64TypeInContext(context), UTIL_DYNARRAY_INIT};
   struct util_dynarray replacements = UTIL_DYNARRAY_INIT;
   for (LLVMValueRef v = LLVMGetFirstGlobal(executable); v; v = LLVMGetNextGlobal(v)) {
      if (LLVMIsDeclaration(v) || LLVMTypeOf(v) != tokens.pointer_type)
         continue;
      LLVMValueRef value = with_tokens(&tokens, LLVMGetInitializer(v));
      if (value != LLVMGetInitializer(v)) {
         struct replacement replacement = {v, add_variable_like(executable, v, value)};
         util_dynarray_append(&replacements, replacement);
      }
   }

   /* This comes first, because replacing a variable destroys the addresses that were noted. */
   if (tokens.addresses.size)
      resolve_everywhere(executable, &tokens);
   util_dynarray_foreach(&replacements, struct replacement, replacement) {
      LLVMReplaceAllUsesWith(replacement->old_variable, replacement->new_variable);
      LLVMDeleteGlobal(replacement->old_variable);
   }
   util_dynarray_fini(&replacements);
   util_dynarray_fini(&tokens.addresses);
}
