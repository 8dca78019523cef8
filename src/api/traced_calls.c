#include "api/traced_calls.h"

#include "api/entry_points.h"
#include "api/extensions.h"
#include "util/tf_trace.h"

/* Every argument and result in OpenCL's API is an integer or a pointer, and no function has more
 * than 16. Linux's calling conventions give each a word, which the caller owns; so one signature
 * forwards them all. */
typedef uintptr_t word;
#define PARAMETERS                                                                                 \
   word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, \
      word m, word n, word o, word p
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p

static word __attribute__((noinline, no_sanitize("function")))
time_call(const char *name, void *function, PARAMETERS)
{
   int64_t start = os_time_get_nano();
   word result = ((word(*)(PARAMETERS))function)(ARGUMENTS);
   tf_trace_add(&(struct tf_trace_event){TF_TRACE_CALL, name, start, os_time_get_nano()});
   return result;
}

#define ALL_FUNCTIONS(F)                                                                           \
   TF_ENTRY_POINTS(F) F(clGetKernelSuggestedLocalWorkSize) TF_EXTENSION_FUNCTIONS(F)

#define WRAPPER(name)                                                                              \
   static word traced_##name(PARAMETERS)                                                           \
   {                                                                                               \
      return time_call(#name, name, ARGUMENTS);                                                    \
   }
ALL_FUNCTIONS(WRAPPER)

void *
tf_traced_call(void *function)
{
#define ROW(name) {name, traced_##name},
   static void *const wrappers[][2] = {ALL_FUNCTIONS(ROW)};
   for (unsigned i = 0; tf_is_tracing && i < ARRAY_SIZE(wrappers); i++) {
      if (wrappers[i][0] == function)
         return wrappers[i][1];
   }
   return function;
}

/* At load time, before the loader can have read the table. */
__attribute__((constructor)) static void
wrap_dispatch_table(void)
{
   if (!tf_trace_init())
      return;
   void *entries[sizeof(tf_dispatch) / sizeof(void *)];
   memcpy((void *)entries, &tf_dispatch, sizeof(entries));
   for (unsigned i = 0; i < ARRAY_SIZE(entries); i++)
      entries[i] = tf_traced_call(entries[i]);
   memcpy(&tf_dispatch, (void *)entries, sizeof(entries));
}
