/* OpenCL C's layout of SPIR-V's types. */
#pragma once

#include "compiler/frontend/spirv_index.h"

/* The alignment is zero for a type that has no layout, such as void. */
struct tf_layout {
   uint64_t size;
   uint32_t alignment;
};

struct tf_layout tf_spirv_layout(const struct tf_spirv_index *index, uint32_t type);

/* Zero for a type without members or elements. */
uint32_t tf_spirv_part_count(const struct tf_spirv_index *index, uint32_t type);

/* Where a member of a struct, or an element of an array or a vector, begins. *type becomes its. */
uint64_t tf_spirv_part_offset(const struct tf_spirv_index *index, uint32_t *type, uint64_t part);

/* Zero unless the constant is a literal. Specialisation has already replaced the defaults. */
uint32_t tf_spirv_literal(const struct tf_spirv_index *index, uint32_t id);
