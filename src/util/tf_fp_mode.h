/* Kernels run on the application's threads too, whose rounding, traps and flags are its own. */
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>

/* fegetenv and fesetenv would cost as much as a short launch, for the sake of the x87 unit. */
typedef unsigned tf_fp_mode;
#define TF_FP_MODE_DEFAULT _MM_MASK_MASK
/* Denormal results are zeros. Operands stay, or a comparison and the bits would disagree. */
#define TF_FP_MODE_FLUSHING (_MM_MASK_MASK | _MM_FLUSH_ZERO_ON)

static inline tf_fp_mode
tf_fp_mode_enter(tf_fp_mode mode)
{
   tf_fp_mode previous = _mm_getcsr();
   if ((previous & ~_MM_EXCEPT_MASK) != mode)
      _mm_setcsr(mode);
   return previous;
}

static inline void
tf_fp_mode_leave(tf_fp_mode previous)
{
   if (_mm_getcsr() != previous)
      _mm_setcsr(previous);
}
#else
#include <fenv.h>

typedef fenv_t tf_fp_mode;
#define TF_FP_MODE_DEFAULT FE_DFL_ENV
#define TF_FP_MODE_FLUSHING FE_DFL_ENV

static inline tf_fp_mode
tf_fp_mode_enter(const fenv_t *mode)
{
   fenv_t previous;
   fegetenv(&previous);
   fesetenv(mode);
   return previous;
}

static inline void
tf_fp_mode_leave(tf_fp_mode previous)
{
   fesetenv(&previous);
}
#endif
