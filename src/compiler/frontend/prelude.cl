/* OpenCL C that precedes every program, and Clang's header of types and macros with it. */
#pragma clang system_header

#include "opencl-c-base.h"

#ifdef cl_intel_subgroups
/* Clang's table of built-in functions lacks these. */
#define __TF_GROUP __attribute__((overloadable, convergent))
#define __TF_SHUFFLES(T)                                                                           \
   T __TF_GROUP intel_sub_group_shuffle(T, uint), __TF_GROUP intel_sub_group_shuffle_xor(T, uint), \
      __TF_GROUP intel_sub_group_shuffle_down(T, T, uint),                                         \
      __TF_GROUP intel_sub_group_shuffle_up(T, T, uint);
#define __TF_VECTORS(T)                                                                            \
   __TF_SHUFFLES(T) __TF_SHUFFLES(T##2) __TF_SHUFFLES(T##3) __TF_SHUFFLES(T##4)                    \
   __TF_SHUFFLES(T##8) __TF_SHUFFLES(T##16)
#ifdef __opencl_c_read_write_images
#define __TF_READ_WRITE(declaration) declaration;
#else
#define __TF_READ_WRITE(declaration)
#endif
#define __TF_BLOCKS(N)                                                                             \
   uint##N __TF_GROUP intel_sub_group_block_read##N(const __global uint *);                        \
   uint##N __TF_GROUP intel_sub_group_block_read##N(__read_only image2d_t, int2);                  \
   void __TF_GROUP intel_sub_group_block_write##N(__global uint *, uint##N);                       \
   void __TF_GROUP intel_sub_group_block_write##N(__write_only image2d_t, int2, uint##N);          \
   __TF_READ_WRITE(uint##N __TF_GROUP intel_sub_group_block_read##N(__read_write image2d_t, int2)) \
   __TF_READ_WRITE(                                                                                \
      void __TF_GROUP intel_sub_group_block_write##N(__read_write image2d_t, int2, uint##N))
__TF_VECTORS(float) __TF_VECTORS(int) __TF_VECTORS(uint) __TF_SHUFFLES(long) __TF_SHUFFLES(ulong)
#ifdef cl_khr_fp64
__TF_SHUFFLES(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__TF_VECTORS(half) /* The extension has only the scalar; CLBlast shuffles vectors. */
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
__TF_BLOCKS() __TF_BLOCKS(2) __TF_BLOCKS(4) __TF_BLOCKS(8)
#endif


#ifndef __opencl_c_generic_address_space
/* Clang declares it with a generic pointer, whether the device has those or not. */
void __attribute__((overloadable)) wait_group_events(int, __private event_t *);
#endif

/* Clang knows no 3.1, which is 3.0 with some extensions that are no longer optional. */
#define CL_VERSION_3_1 310
#ifdef __trefoil_opencl_c_3_1
#undef __trefoil_opencl_c_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

/* For 2.0 the header claims these, which no device has. */
#undef __opencl_c_pipes
#undef __opencl_c_device_enqueue
#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
void get_default_queue(void) __attribute__((unavailable("the device has no device-side enqueue")));
#endif

#ifdef __OPENCL_CPP_VERSION__
#define __opencl_cpp_destructor_with_address_spaces 1
#define __opencl_cpp_global_destructor 1
#endif

/* It is a language, and no extension of one. */
#undef cl_ext_cxx_for_opencl
