#include "util/tf_debug.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/tf_text.h"
#include "util/tf_trace.h"
#include "util/u_debug.h"

static const struct debug_named_value switches[] = {
   {"errors", TF_DEBUG_ERRORS, "Print the reason for each error code"},
   {"devices", TF_DEBUG_DEVICES, "Print why a device is not listed"},
   {"input", TF_DEBUG_INPUT, "Print the source, headers and options of each compilation"},
   {"spirv", TF_DEBUG_SPIRV, "Print SPIR-V"},
   {"nir", TF_DEBUG_NIR, "Print each kernel's NIR"},
   {"llvm", TF_DEBUG_LLVM, "Print the LLVM IR that our own drivers make"},
   {"asm", TF_DEBUG_ASSEMBLY, "Print their assembly"},
   {"report", TF_DEBUG_REPORT | TF_DEBUG_LINES, "Print what makes each kernel slow on cpu"},
   {"lines", TF_DEBUG_LINES, "Build every program as with -g"},
   {"eager", TF_DEBUG_EAGER, "Tune a kernel at once, not when it turns hot"},
   {"nodrafts", TF_DEBUG_NO_DRAFTS, "Make even a short launch wait for the best code"},
   {"brisk", TF_DEBUG_BRISK, "On cpu, start on brisk code where a draft would do"},
   {"nomerge", TF_DEBUG_NO_MERGING, "Give each work-item a thread of its own on nvidia"},
   {"nobatch", TF_DEBUG_NO_BATCHES, "Send each launch to CUDA at once, and alone"},
   {"calls", TF_DEBUG_CALLS, "Keep calls of noinline functions and of built-ins"},
   {"parts", TF_DEBUG_PARTS | TF_DEBUG_NO_DRAFTS | TF_DEBUG_NO_CACHE,
    "Treat every kernel as a long one, and cut it into tiny parts"},
   {"spread", TF_DEBUG_SPREAD | TF_DEBUG_NO_DRAFTS | TF_DEBUG_NO_CACHE,
    "On cpu, give each component of a vector a lane wherever that can be done"},
   {"log", TF_DEBUG_LOG, "Print build logs"},
   {"novalidate", TF_DEBUG_NO_VALIDATE, "Skip the validation of SPIR-V"},
   {"nocache", TF_DEBUG_NO_CACHE, "Use neither the disk cache nor the code of released programs"},
   {"nodoubles", TF_DEBUG_NO_DOUBLES, "Hide double precision, which many GPUs lack"},
   {"locks", TF_DEBUG_LOCKS, "Make 64-bit local atomics with locks on llvmpipe, as on iris"},
   DEBUG_NAMED_VALUE_END,
};

unsigned
tf_debug_parse(const char *text)
{
   return debug_parse_flags_option("TREFOIL_DEBUG", text, switches, 0);
}

unsigned
tf_debug_flags(void)
{
   /* Threads that come first together store the same value. */
   static _Atomic int64_t flags = -1;
   int64_t known = flags;
   return known >= 0 ? known : (flags = tf_debug_parse(os_get_option("TREFOIL_DEBUG")));
}

PRINTFLIKE(2, 0)
static void
print_line(const char *label, const char *format, va_list args)
{
   char text[1024];
   vsnprintf(text, sizeof(text), format, args);
   /* Names from the application must not forge lines or drive the terminal. */
   tf_text_make_printable(text);
   fprintf(stderr, "trefoil: %s%s%s\n", label, *label ? ": " : "", text);
}

void
tf_debug_log(enum tf_debug_flag flag, const char *format, ...)
{
   if (!tf_debug(flag))
      return;
   va_list args;
   va_start(args, format);
   print_line("", format, args);
   va_end(args);
}

void
tf_debug_log_error(const char *code, const char *format, ...)
{
   va_list args;
   if (tf_is_tracing) {
      char reason[256];
      va_start(args, format);
      vsnprintf(reason, sizeof(reason), format, args);
      va_end(args);
      int64_t now = os_time_get_nano();
      tf_trace_add(&(struct tf_trace_event){TF_TRACE_ERROR, code, now, now, .reason = reason});
   }
   if (!tf_debug(TF_DEBUG_ERRORS))
      return;
   va_start(args, format);
   print_line(code, format, args);
   va_end(args);
}

void
tf_warn(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   print_line("", format, args);
   va_end(args);
}
