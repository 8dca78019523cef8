/* How inline PTX crosses SPIR-V, which has no form for it. A statement becomes a call to an
 * imported function, whose name holds it:
 *
 *    TF_PTX_STATEMENT, a tf_ptx_effect, a tf_ptx_operand for each input, '|', LLVM's constraints,
 * '|', and the text
 *
 * Each output is then fetched by a call to TF_PTX_OUTPUT and its size in bits, given its index. All
 * values are integers as wide as the registers that their constraints name. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define TF_PTX_PREFIX "@ptx."
#define TF_PTX_STATEMENT TF_PTX_PREFIX "run"
#define TF_PTX_OUTPUT TF_PTX_PREFIX "output"

enum tf_ptx_effect {
   TF_PTX_PURE = '.',
   TF_PTX_VOLATILE = '!',
};

enum tf_ptx_operand {
   TF_PTX_VALUE = 'v',
   TF_PTX_GLOBAL_POINTER = 'g',
   TF_PTX_LOCAL_POINTER = 'l', /* An offset, which the driver makes an address. */
};

static inline bool
tf_ptx_name_starts(const char *name, const char *prefix)
{
   return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

/* The letter of an operand's constraint, or zero. Outputs count first, and an input that is tied to
 * one has its letter. */
static inline char
tf_ptx_constraint(const char *constraints, unsigned operand)
{
   const char *at = constraints;
   for (; operand && at; operand--) {
      at = strchr(at, ',');
      at = at ? at + 1 : NULL;
   }
   if (!at)
      return 0;
   at += strspn(at, "=&");
   return *at >= '0' && *at <= '9' ? tf_ptx_constraint(constraints, strtoul(at, NULL, 10)) : *at;
}

/* Zero for a letter that PTX does not have. */
static inline unsigned
tf_ptx_register_bits(char letter)
{
   return !letter                  ? 0
          : letter == 'h'          ? 16
          : strchr("rf", letter)   ? 32
          : strchr("ldni", letter) ? 64
                                   : 0;
}
