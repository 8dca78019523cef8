/* OpenCL C that precedes every program, and Clang's header of types and macros with it. */
#pragma clang system_header

#include "opencl-c-base.h"

#ifndef __opencl_c_generic_address_space
/* Clang declares it with a generic pointer, whether the device has those or not. */
void __attribute__((overloadable)) wait_group_events(int, __private event_t *);
#endif
