/* How requests to lower a kernel, and their replies, are laid out. Both processes use this. */
#pragma once

#include "compiler/kernel_ir.h"
#include "util/blob.h"

/* Keeps of a signature only what lowering needs: the name, and the arguments' kinds and layout. */
void tf_signature_write_layout(struct blob *blob, const struct tf_signature *kernel);
bool tf_signature_read_layout(void *mem_ctx, struct blob_reader *blob, struct tf_signature *kernel);

void tf_kernel_ir_write(struct blob *blob, const struct tf_kernel_ir *ir);

/* Returns a new ralloc context with its own copy of the bytes, or NULL if memory runs out or
 * they cannot be that kernel's. */
struct tf_kernel_ir *tf_kernel_ir_read(const struct tf_signature *kernel, const void *data,
                                       size_t size);
