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

/* The two halves of tf_cache_call, for callers that build the request only on a miss, or that must
 * check a hit. */
bool tf_cache_load_reply(const blake3_hash key, struct tf_reply *reply);
void tf_cache_store_reply(const blake3_hash key, const struct tf_reply *reply);
