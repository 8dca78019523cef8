/* The library's side of the compile server, which is started on first need. Thread-safe. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "compile_server/protocol.h"

/* Both pointers come from malloc. */
struct tf_reply {
   void *data;
   size_t size;
   char *log; /* NULL only if memory ran out. */
};

/* Where what TREFOIL_DEBUG makes a server print goes, if not to standard error. */
extern FILE *tf_server_output;

/* Returns whether the request succeeded. If the server died, the log says so. */
bool tf_server_call(enum tf_request type, const struct blob *request, struct tf_reply *reply);

void tf_reply_finish(struct tf_reply *reply);

/* Ends the servers that are not at work. The next request starts a new one. */
void tf_server_stop_idle(void);
