#include "compiler/frontend/wrap_ptx.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "compiler/inline_ptx.h"
#include "util/ralloc.h"

enum {
   PRIVATE_SPACE = 0,
   LOCAL_SPACE = 3,
};

struct statement {
   LLVMModuleRef module;
   LLVMBuilderRef builder;
   LLVMValueRef call;
   const char *constraints; /* A ralloc context. */
   unsigned output_count;
};

static LLVMTypeRef
integer_type(const struct statement *s, unsigned bits)
{
   return LLVMIntTypeInContext(LLVMGetModuleContext(s->module), bits);
}

static LLVMTypeRef
integer_like(const struct statement *s, LLVMTypeRef type)
{
   return integer_type(s, LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(s->module), type));
}

static bool
is_pointer(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static LLVMTypeRef
register_type(const struct statement *s, unsigned operand)
{
   return integer_type(s, tf_ptx_register_bits(tf_ptx_constraint(s->constraints, operand)));
}

static LLVMValueRef
call_import(const struct statement *s, const char *name, LLVMTypeRef result,
            LLVMValueRef *arguments, unsigned count)
{
   LLVMTypeRef types[count + 1];
   for (unsigned i = 0; i < count; i++)
      types[i] = LLVMTypeOf(arguments[i]);
   LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
   LLVMValueRef function = LLVMGetNamedFunction(s->module, name);
   if (!function)
      function = LLVMAddFunction(s->module, name, type);
   LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
   LLVMValueRef call = LLVMBuildCall2(s->builder, type, function, arguments, count, "");
   LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
   return call;
}

/* The address space of the pointer that the value is, or was cast from; or else -1. */
static int
space_of(LLVMValueRef value)
{
   while (!is_pointer(LLVMTypeOf(value))) {
      if (!LLVMIsACastInst(value) && !LLVMIsAConstantExpr(value))
         return -1;
      value = LLVMGetOperand(value, 0);
   }
   return (int)LLVMGetPointerAddressSpace(LLVMTypeOf(value));
}

static const char *
find_problem(const struct statement *s)
{
   unsigned input_count = LLVMGetNumArgOperands(s->call);
   for (unsigned i = 0; i < s->output_count + input_count; i++) {
      if (!tf_ptx_register_bits(tf_ptx_constraint(s->constraints, i)))
         return "has a constraint other than h, r, l, f, d or n";
   }
   for (unsigned i = 0; i < input_count; i++) {
      if (space_of(LLVMGetOperand(s->call, i)) == PRIVATE_SPACE)
         return "takes the address of private memory";
   }
   return NULL;
}

static void
call_statement(const struct statement *s, const char *text, bool is_volatile)
{
   unsigned count = LLVMGetNumArgOperands(s->call);
   char *name = ralloc_asprintf(s->constraints, TF_PTX_STATEMENT "%c",
                                is_volatile ? TF_PTX_VOLATILE : TF_PTX_PURE);
   LLVMValueRef inputs[count + 1];
   for (unsigned i = 0; i < count; i++) {
      LLVMValueRef value = LLVMGetOperand(s->call, i);
      int space = space_of(value);
      ralloc_asprintf_append(&name, "%c",
                             space < 0              ? TF_PTX_VALUE
                             : space == LOCAL_SPACE ? TF_PTX_LOCAL_POINTER
                                                    : TF_PTX_GLOBAL_POINTER);
      value = LLVMBuildCast(s->builder, is_pointer(LLVMTypeOf(value)) ? LLVMPtrToInt : LLVMBitCast,
                            value, integer_like(s, LLVMTypeOf(value)), "");
      bool is_number = strchr("ni", tf_ptx_constraint(s->constraints, s->output_count + i));
      inputs[i] =
         LLVMBuildIntCast2(s->builder, value, register_type(s, s->output_count + i), is_number, "");
   }
   ralloc_asprintf_append(&name, "|%s|%s", s->constraints, text);
   call_import(s, name, LLVMVoidTypeInContext(LLVMGetModuleContext(s->module)), inputs, count);
}

static LLVMValueRef
fetch_output(const struct statement *s, unsigned index, LLVMTypeRef type)
{
   const char *name = ralloc_asprintf(s->constraints, TF_PTX_OUTPUT "%u",
                                      LLVMGetIntTypeWidth(register_type(s, index)));
   LLVMValueRef value =
      call_import(s, name, register_type(s, index),
                  (LLVMValueRef[]){LLVMConstInt(integer_type(s, 32), index, false)}, 1);
   value = LLVMBuildIntCast2(s->builder, value, integer_like(s, type), false, "");
   return LLVMBuildCast(s->builder, is_pointer(type) ? LLVMIntToPtr : LLVMBitCast, value, type, "");
}

/* Clang takes the struct of several outputs apart at once. */
static void
replace_outputs(const struct statement *s)
{
   if (s->output_count == 1)
      LLVMReplaceAllUsesWith(s->call, fetch_output(s, 0, LLVMTypeOf(s->call)));
   for (LLVMUseRef use; (use = LLVMGetFirstUse(s->call));) {
      LLVMValueRef part = LLVMGetUser(use);
      LLVMReplaceAllUsesWith(part, fetch_output(s, *LLVMGetIndices(part), LLVMTypeOf(part)));
      LLVMInstructionEraseFromParent(part);
   }
}

static bool
wrap(struct statement s, char **log)
{
   LLVMValueRef code = LLVMGetCalledValue(s.call);
   size_t length;
   const char *text = LLVMGetInlineAsmAsmString(code, &length);
   s.constraints = ralloc_strdup(NULL, LLVMGetInlineAsmConstraintString(code, &length));
   for (const char *at = s.constraints; *at; at++)
      s.output_count += *at == '=';
   const char *problem = find_problem(&s);
   if (problem) {
      ralloc_asprintf_append(log, "error: the inline PTX '%s' %s\n", text, problem);
   } else {
      LLVMPositionBuilderBefore(s.builder, s.call);
      call_statement(&s, text,
                     LLVMGetInlineAsmHasSideEffects(code) || strstr(s.constraints, "{memory}"));
      replace_outputs(&s);
   }
   ralloc_free((void *)s.constraints);
   return !problem;
}

bool
tf_llvm_wrap_ptx(LLVMModuleRef module, bool *has_any, char **log)
{
   struct statement s = {module, LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
   bool succeeded = true;
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b)) {
         for (LLVMValueRef i = LLVMGetFirstInstruction(b); i;) {
            s.call = i;
            bool is_assembly = LLVMIsACallInst(i) && LLVMIsAInlineAsm(LLVMGetCalledValue(i));
            *has_any |= is_assembly;
            succeeded = succeeded && (!is_assembly || wrap(s, log));
            i = LLVMGetNextInstruction(i);
            if (is_assembly && succeeded)
               LLVMInstructionEraseFromParent(s.call);
         }
      }
   }
   LLVMDisposeBuilder(s.builder);
   return succeeded;
}
