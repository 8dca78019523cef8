/* Each instruction is replaced by itself, between casts from and to a vector. The casts then
 * cancel, so the order does not matter. */
#include "compiler/frontend/long_long.h"

#include <stdio.h>
#include <string.h>

#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "compiler/frontend/odd_layouts.h"
#include "compiler/frontend/tidy.h"
#include "util/macros.h"

#define PREFIX "__wide_"

struct splitting {
   LLVMModuleRef module;
   LLVMBuilderRef builder;
   LLVMTypeRef half, pair;
};

static bool
is_wide(LLVMValueRef value)
{
   return value && tf_llvm_is_long_long(LLVMTypeOf(value));
}

static bool
involves_wide(LLVMValueRef instr)
{
   bool found = is_wide(instr);
   for (int i = 0; i < LLVMGetNumOperands(instr); i++)
      found |= is_wide(LLVMGetOperand(instr, i));
   return found;
}

bool
tf_llvm_has_long_long(LLVMModuleRef module)
{
   TF_FOREACH_INSTRUCTION(instr, module) {
      if (involves_wide(instr))
         return true;
   }
   return false;
}

static LLVMValueRef
make_pair(const struct splitting *s, LLVMValueRef low, LLVMValueRef high)
{
   LLVMValueRef pair = LLVMBuildInsertElement(s->builder, LLVMGetUndef(s->pair), low,
                                              LLVMConstInt(s->half, 0, 0), "");
   return LLVMBuildInsertElement(s->builder, pair, high, LLVMConstInt(s->half, 1, 0), "");
}

static LLVMValueRef
as_pair(const struct splitting *s, LLVMValueRef value)
{
   if (!is_wide(value))
      return value;
   if (!LLVMIsAConstantInt(value))
      return LLVMBuildBitCast(s->builder, value, s->pair, "");
   LLVMValueRef halves[2];
   tf_llvm_halves_of(value, halves);
   return LLVMConstVector(halves, 2);
}

static LLVMValueRef
half_of(const struct splitting *s, LLVMValueRef pair, unsigned index)
{
   return LLVMBuildExtractElement(s->builder, pair, LLVMConstInt(s->half, index, 0), "");
}

static LLVMValueRef
compare(const struct splitting *s, LLVMIntPredicate predicate, LLVMValueRef left,
        LLVMValueRef right)
{
   LLVMBuilderRef b = s->builder;
   LLVMIntPredicate of_lows =
      predicate >= LLVMIntSGT ? predicate - (LLVMIntSGT - LLVMIntUGT) : predicate;
   LLVMValueRef highs[] = {half_of(s, left, 1), half_of(s, right, 1)};
   LLVMValueRef tie = LLVMBuildICmp(b, LLVMIntEQ, highs[0], highs[1], "");
   LLVMValueRef low = half_of(s, left, 0);
   LLVMValueRef by_lows = LLVMBuildICmp(b, of_lows, low, half_of(s, right, 0), "");
   return LLVMBuildSelect(b, tie, by_lows, LLVMBuildICmp(b, predicate, highs[0], highs[1], ""), "");
}

static LLVMValueRef
call_arithmetic(const struct splitting *s, LLVMValueRef instr, LLVMValueRef *operands)
{
   static const char *const names[] = {
      [LLVMAdd] = "add",       [LLVMSub] = "sub",       [LLVMMul] = "mul",
      [LLVMShl] = "shl",       [LLVMLShr] = "lshr",     [LLVMAShr] = "ashr",
      [LLVMUDiv] = "udiv",     [LLVMURem] = "urem",     [LLVMSDiv] = "sdiv",
      [LLVMSRem] = "srem",     [LLVMUIToFP] = "uitofp", [LLVMSIToFP] = "sitofp",
      [LLVMFPToUI] = "fptoui", [LLVMFPToSI] = "fptosi",
   };
   LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   if (opcode >= ARRAY_SIZE(names) || !names[opcode])
      return NULL;
   LLVMTypeKind other = LLVMGetTypeKind(LLVMTypeOf(is_wide(instr) ? operands[0] : instr));
   char name[32];
   snprintf(name, sizeof(name), PREFIX "%s%s", names[opcode],
            other == LLVMFloatTypeKind    ? "_float"
            : other == LLVMDoubleTypeKind ? "_double"
                                          : "");
   LLVMValueRef function = LLVMGetNamedFunction(s->module, name);
   if (!function)
      return NULL;
   LLVMValueRef call = LLVMBuildCall2(s->builder, LLVMGlobalGetValueType(function), function,
                                      operands, LLVMCountParams(function), "");
   LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
   return call;
}

static LLVMValueRef
split_phi(const struct splitting *s, LLVMValueRef old)
{
   LLVMValueRef phi = LLVMBuildPhi(s->builder, s->pair, "");
   for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
      LLVMBasicBlockRef from = LLVMGetIncomingBlock(old, i);
      /* A switch may come by several edges, which must bring the same value. */
      unsigned first = 0;
      while (LLVMGetIncomingBlock(old, first) != from)
         first++;
      LLVMPositionBuilderBefore(s->builder, LLVMGetBasicBlockTerminator(from));
      LLVMValueRef value =
         first < i ? LLVMGetIncomingValue(phi, first) : as_pair(s, LLVMGetIncomingValue(old, i));
      LLVMAddIncoming(phi, &value, &from, 1);
   }
   while (LLVMIsAPHINode(old))
      old = LLVMGetNextInstruction(old);
   LLVMPositionBuilderBefore(s->builder, old);
   return phi;
}

static LLVMValueRef
like_access(LLVMValueRef access, LLVMValueRef model)
{
   LLVMSetAlignment(access, LLVMGetAlignment(model));
   LLVMSetVolatile(access, LLVMGetVolatile(model));
   return access;
}

/* Returns NULL for an instruction that must stay. */
static LLVMValueRef
split(const struct splitting *s, LLVMValueRef instr)
{
   LLVMBuilderRef b = s->builder;
   LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   LLVMPositionBuilderBefore(b, instr);
   if (opcode == LLVMPHI)
      return split_phi(s, instr);
   LLVMValueRef x[3] = {0};
   for (int i = 0; i < MIN2(LLVMGetNumOperands(instr), (int)ARRAY_SIZE(x)); i++)
      x[i] = as_pair(s, LLVMGetOperand(instr, i));
   switch (opcode) {
   case LLVMAnd:
   case LLVMOr:
   case LLVMXor:
      return LLVMBuildBinOp(b, opcode, x[0], x[1], "");
   case LLVMSelect:
      return LLVMBuildSelect(b, x[0], x[1], x[2], "");
   case LLVMICmp:
      return compare(s, LLVMGetICmpPredicate(instr), x[0], x[1]);
   case LLVMTrunc:
      return LLVMBuildTruncOrBitCast(b, half_of(s, x[0], 0), LLVMTypeOf(instr), "");
   case LLVMIntToPtr:
      return LLVMBuildIntToPtr(b, half_of(s, x[0], 0), LLVMTypeOf(instr), "");
   case LLVMPtrToInt:
      return make_pair(s, LLVMBuildPtrToInt(b, x[0], s->half, ""), LLVMConstNull(s->half));
   case LLVMZExt:
      return make_pair(s, LLVMBuildZExtOrBitCast(b, x[0], s->half, ""), LLVMConstNull(s->half));
   case LLVMSExt: {
      LLVMValueRef low = LLVMBuildSExtOrBitCast(b, x[0], s->half, "");
      return make_pair(s, low, LLVMBuildAShr(b, low, LLVMConstInt(s->half, 63, 0), ""));
   }
   case LLVMLoad:
      return like_access(LLVMBuildLoad2(b, s->pair, x[0], ""), instr);
   case LLVMStore:
      return like_access(LLVMBuildStore(b, x[0], x[1]), instr);
   default:
      return call_arithmetic(s, instr, x);
   }
}

static void
replace(const struct splitting *s, LLVMValueRef old)
{
   LLVMValueRef result = split(s, old);
   if (!result)
      return;
   if (LLVMGetFirstUse(old)) {
      /* A cast of a constant would be no instruction. */
      LLVMValueRef cast = LLVMBuildBitCast(
         s->builder,
         LLVMIsConstant(result) && is_wide(old) ? LLVMBuildFreeze(s->builder, result, "") : result,
         LLVMTypeOf(old), "");
      LLVMReplaceAllUsesWith(old, cast);
   }
   LLVMInstructionEraseFromParent(old);
}

static bool
passes_wide(LLVMValueRef function)
{
   bool found = tf_llvm_is_long_long(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
   for (unsigned i = 0; i < LLVMCountParams(function); i++)
      found |= is_wide(LLVMGetParam(function, i));
   return found && !LLVMIsDeclaration(function);
}

static void
force_inlining(LLVMModuleRef module, LLVMValueRef function)
{
   static const char never[] = "noinline", always[] = "alwaysinline";
   LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                  LLVMGetEnumAttributeKindForName(never, strlen(never)));
   LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateEnumAttribute(LLVMGetModuleContext(module),
                              LLVMGetEnumAttributeKindForName(always, strlen(always)), 0));
}

static void
run_passes(LLVMModuleRef module, const char *passes)
{
   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
   LLVMConsumeError(LLVMRunPasses(module, passes, NULL, options));
   LLVMDisposePassBuilderOptions(options);
}

void
tf_llvm_split_long_long(LLVMModuleRef module, LLVMModuleRef arithmetic)
{
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (passes_wide(f))
         force_inlining(module, f);
   }
   run_passes(module, "always-inline,globaldce");
   if (LLVMLinkModules2(module, arithmetic))
      return;

   LLVMContextRef context = LLVMGetModuleContext(module);
   LLVMTypeRef half = LLVMInt64TypeInContext(context);
   const struct splitting s = {module, LLVMCreateBuilderInContext(context), half,
                               LLVMVectorType(half, 2)};
   TF_FOREACH_INSTRUCTION(instr, module) {
      if (involves_wide(instr) && !LLVMIsABitCastInst(instr))
         replace(&s, instr);
   }
   LLVMDisposeBuilder(s.builder);

   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (strncmp(LLVMGetValueName2(f, &(size_t){0}), PREFIX, strlen(PREFIX)) == 0)
         LLVMSetLinkage(f, LLVMInternalLinkage);
   }
   run_passes(module, "function(instsimplify,dce),globaldce");
}
