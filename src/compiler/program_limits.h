/* How large a program may be. docs/faults.md states these, and what real programs need. */
#pragma once

/* Source with its options and embedded headers; an included file; a module of SPIR-V. */
#define TF_MAX_PROGRAM_MIB 64
#define TF_MAX_PROGRAM_SIZE ((size_t)TF_MAX_PROGRAM_MIB << 20)

/* That the preprocessor reads or makes. An expansion of a macro counts as one. */
#define TF_MAX_TOKENS 10000000

/* A type's members and theirs, with an array's element counted once; and the depth of those. */
#define TF_MAX_TYPE_MEMBERS 100000
#define TF_MAX_TYPE_DEPTH 255

#define TF_MAX_CONSTANT_MIB 64

/* For each work-item, and local memory for each group. Offsets have 31 bits, less some room for
 * alignment. A device may allow less, but not less private memory than the second. */
#define TF_MAX_VARIABLE_MIB 2040
#define TF_SMALL_PRIVATE_SIZE (512 << 10)

/* Levels of branches, where each case of a switch adds one; and of loops. */
#define TF_MAX_NESTING 4096
#define TF_MAX_LOOP_NESTING 64

/* Instructions of a kernel: after inlining; and those past which no loop is unrolled. */
#define TF_MAX_KERNEL_SIZE 8000000
#define TF_MAX_UNROLLED_SIZE 500000
