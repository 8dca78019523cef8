/* What a kernel's declaration says and SPIR-V does not: attributes, names of types, qualifiers. */
#pragma once

#include <llvm-c/Types.h>

#include "compiler/module.h"

struct hash_table;

/* Reads Clang's metadata, which must be done before translating. */
struct hash_table *tf_declarations_read(void *mem_ctx, LLVMModuleRef module);

void tf_declarations_apply(struct hash_table *declarations, struct tf_signature *kernel);
