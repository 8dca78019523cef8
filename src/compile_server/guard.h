/* Turns whatever ends the server in mid-request (a crash, a library's exit, a limit on memory or
 * time) into a failed reply that names the cause. */
#pragma once

#include <stdbool.h>

#include "compile_server/wire.h"

/* Call it on the thread that serves. It also captures standard output and standard error. */
bool tf_guard_init(void);

/* The limits hold between these two calls. */
void tf_guard_begin(void);
void tf_guard_end(void);

/* Whether the server has grown so much that it should make way for a new one. */
bool tf_guard_is_worn(void);

/* Sends a reply, with the captured output, whose size it fills in. Safe in a signal handler. */
bool tf_guard_reply(struct tf_reply_header header, const void *data, const char *log);
