/* The GPU has no atomic exchange of 16 bits, and of the threads that try to swap one place, only
 * one succeeds in each round. So those of a warp that come with the same address take turns among
 * themselves: each gets the value of the one before it, and the first swaps in that of the last. */
#include "drivers/nvidia/compiler/backend.h"

LLVMValueRef
tf_nv_exchange_half(struct tf_translator *t, LLVMValueRef pointer, LLVMValueRef value)
{
   /* The warp's barriers put the swap between the fences of every thread that it stands for. */
   static const char text[] = "{\n"
                              ".reg .b32 warp, peers, earlier, lane, own, word;\n"
                              ".reg .b16 last, old, expected;\n"
                              ".reg .pred follows, lost;\n"
                              "activemask.b32 warp;\n"
                              "match.any.sync.b64 peers, $1, warp;\n"
                              "cvt.u32.u16 own, $2;\n"
                              "bfind.u32 lane, peers;\n"
                              "shfl.sync.idx.b32 word, own, lane, 31, warp;\n"
                              "cvt.u16.u32 last, word;\n"
                              "mov.u32 earlier, %lanemask_lt;\n"
                              "and.b32 earlier, earlier, peers;\n"
                              "bfind.u32 lane, earlier;\n"
                              "shfl.sync.idx.b32 word, own, lane, 31, warp;\n"
                              "cvt.u16.u32 old, word;\n"
                              "bar.warp.sync warp;\n"
                              "setp.ne.u32 follows, earlier, 0;\n"
                              "@follows bra done;\n"
                              "ld.volatile.b16 old, [$1];\n"
                              "again:\n"
                              "mov.b16 expected, old;\n"
                              "atom.cas.b16 old, [$1], expected, last;\n"
                              "setp.ne.b16 lost, old, expected;\n"
                              "@lost bra again;\n"
                              "done:\n"
                              "bar.warp.sync warp;\n"
                              "mov.b16 $0, old;\n"
                              "}";
   LLVMValueRef generic =
      LLVMBuildAddrSpaceCast(t->builder, pointer, LLVMPointerTypeInContext(t->llvm, 0), "");
   LLVMValueRef operands[] = {LLVMBuildPtrToInt(t->builder, generic, tf_int_type(t, 64), ""),
                              value};
   return tf_nv_ptx(t, TF_NV_IN_PLACE, LLVMTypeOf(value), text, operands, 2);
}
