/* LLVM's optimiser joins comparisons of one float into a test of its class, and its code generators
 * then make a dozen integer instructions of that. This turns such tests back into comparisons. */
#include <float.h>
#include <math.h>

#include "drivers/common/compiler/machine.h"

/* In the mask of llvm.is.fpclass, the classes follow two bits for NaNs, in rising order. */
#define NAN_BITS 2
enum {
   MINUS_ZERO = 3,
   PLUS_ZERO,
   CLASS_COUNT = 8,
};

static double
class_end(unsigned class, bool is_upper, bool is_double)
{
   double tiny = is_double ? DBL_TRUE_MIN : FLT_TRUE_MIN, least = is_double ? DBL_MIN : FLT_MIN;
   const double ends[][2] = {
      {0, 0}, {tiny, least - tiny}, {least, is_double ? DBL_MAX : FLT_MAX}, {INFINITY, INFINITY}};
   return class >= PLUS_ZERO ? ends[class - PLUS_ZERO][is_upper]
                             : -ends[MINUS_ZERO - class][!is_upper];
}

static LLVMValueRef
compare_with_end(struct tf_translator *t, LLVMValueRef x, unsigned class, bool is_upper)
{
   LLVMTypeRef type = tf_is_vector(x) ? LLVMGetElementType(LLVMTypeOf(x)) : LLVMTypeOf(x);
   LLVMValueRef end = LLVMConstReal(type, class_end(class, is_upper, tf_bit_size(x) == 64));
   if (tf_is_vector(x))
      end = tf_splat(t, end, LLVMGetVectorSize(LLVMTypeOf(x)));
   return LLVMBuildFCmp(t->builder, is_upper ? LLVMRealOLE : LLVMRealOGE, x, end, "");
}

/* False for a NaN. No class below `lowest` can occur. */
static LLVMValueRef
is_in_classes(struct tf_translator *t, LLVMValueRef x, unsigned classes, unsigned lowest)
{
   LLVMValueRef result = NULL;
   while (classes) {
      int first, count;
      u_bit_scan_consecutive_range(&classes, &first, &count);
      LLVMValueRef inside = compare_with_end(t, x, first + count - 1, true);
      if (first > (int)lowest) {
         LLVMValueRef above = compare_with_end(t, x, first, false);
         inside =
            first + count == CLASS_COUNT ? above : LLVMBuildAnd(t->builder, inside, above, "");
      }
      result = result ? LLVMBuildOr(t->builder, result, inside, "") : inside;
   }
   return result;
}

static void
expand(struct tf_translator *t, LLVMValueRef test)
{
   LLVMValueRef x = LLVMGetOperand(test, 0);
   unsigned mask = LLVMConstIntGetZExtValue(LLVMGetOperand(test, 1));
   bool is_inverted = mask & 1;
   mask = is_inverted ? ~mask : mask;
   unsigned classes = mask >> NAN_BITS & BITFIELD_MASK(CLASS_COUNT);
   /* Comparisons tell neither the NaNs nor the zeros apart. */
   if (tf_bit_size(x) < 32 || mask & BITFIELD_MASK(NAN_BITS) || !classes ||
       (classes >> MINUS_ZERO ^ classes >> PLUS_ZERO) & 1)
      return;
   LLVMPositionBuilderBefore(t->builder, test);
   bool ignores_sign = util_bitreverse(classes) >> (32 - CLASS_COUNT) == classes;
   LLVMValueRef result = ignores_sign
                            ? is_in_classes(t, tf_call(t, "llvm.fabs", x),
                                            classes & ~BITFIELD_MASK(PLUS_ZERO), PLUS_ZERO)
                            : is_in_classes(t, x, classes, 0);
   LLVMReplaceAllUsesWith(test, is_inverted ? LLVMBuildNot(t->builder, result, "") : result);
   LLVMInstructionEraseFromParent(test);
}

void
tf_expand_class_tests(struct tf_translator *t)
{
   static const char name[] = "llvm.is.fpclass";
   unsigned id = LLVMLookupIntrinsicID(name, sizeof(name) - 1);
   for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f)) {
      LLVMUseRef next = LLVMGetIntrinsicID(f) == id ? LLVMGetFirstUse(f) : NULL;
      while (next) {
         LLVMValueRef test = LLVMGetUser(next);
         next = LLVMGetNextUse(next);
         expand(t, test);
      }
   }
}
