/* The TREFOIL_DEBUG switches, and the reasons behind error codes. */
#pragma once

#include <stdbool.h>

#include "util/macros.h"

enum tf_debug_flag {
   TF_DEBUG_ERRORS = 1 << 0,
   TF_DEBUG_DEVICES = 1 << 1,
   TF_DEBUG_INPUT = 1 << 2,
   TF_DEBUG_SPIRV = 1 << 3,
   TF_DEBUG_NIR = 1 << 4,
   TF_DEBUG_LOG = 1 << 5,
   TF_DEBUG_NO_VALIDATE = 1 << 6,
   TF_DEBUG_NO_CACHE = 1 << 7,
   TF_DEBUG_LLVM = 1 << 8,
   TF_DEBUG_ASSEMBLY = 1 << 9,
   TF_DEBUG_EAGER = 1 << 10,
   TF_DEBUG_CALLS = 1 << 11,
   TF_DEBUG_NO_DOUBLES = 1 << 12,
   TF_DEBUG_LOCKS = 1 << 17,
   TF_DEBUG_PARTS = 1 << 19,
   TF_DEBUG_NO_DRAFTS = 1 << 20,
   TF_DEBUG_LINES = 1 << 21,
   TF_DEBUG_REPORT = 1 << 22,
   TF_DEBUG_NO_MERGING = 1 << 25,
   TF_DEBUG_NO_BATCHES = 1 << 26,
   TF_DEBUG_SPREAD = 1 << 27,
   TF_DEBUG_BRISK = 1 << 28,
};

unsigned tf_debug_parse(const char *text);
unsigned tf_debug_flags(void);

static inline bool
tf_debug(enum tf_debug_flag flag)
{
   return tf_debug_flags() & flag;
}

/* Prints one line to standard error if the flag is set. */
void tf_debug_log(enum tf_debug_flag flag, const char *format, ...) PRINTFLIKE(2, 3);

/* Prints one line in any case, for a mistake in our variables that no error code can report. */
void tf_warn(const char *format, ...) PRINTFLIKE(1, 2);

void tf_debug_log_error(const char *code, const char *format, ...) PRINTFLIKE(2, 3)
   __attribute__((cold));

/* Evaluates to the code, after telling TREFOIL_DEBUG=errors why. */
#define tf_error(code, ...) (tf_debug_log_error(#code, __VA_ARGS__), (code))

/* Returns from the calling function if the expression is an error code. */
#define TF_TRY(expression)                                                                         \
   do {                                                                                            \
      int try_result = (expression);                                                               \
      if (try_result != 0)                                                                         \
         return try_result;                                                                        \
   } while (0)

#define tf_out_of_memory() tf_error(CL_OUT_OF_HOST_MEMORY, "in %s", __func__)
