/* The disk cache. Keys are mixed with the build's id; a failure to read or write is a miss. */
#pragma once

#include "compile_server/client.h"
#include "util/mesa-blake3.h"

/* Returns a copy from malloc, or NULL. */
void *tf_cache_load(const blake3_hash key, size_t *size);

void tf_cache_store(const blake3_hash key, const void *data, size_t size);

/* tf_server_call for a request whose reply depends on nothing but the key. */
bool tf_cache_call(const blake3_hash key, enum tf_request type, const struct blob *request,
                   struct tf_reply *reply);
