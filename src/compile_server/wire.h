/* How requests and replies cross the socket between the library and a compile server. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TF_SERVER_NAME "trefoil-compile-server"

/* The server's end of the socket. */
#define TF_SERVER_FD 3

/* Carries a descriptor of the caller's current directory, and is followed by the request. */
struct tf_request_header {
   uint64_t type;
   uint64_t size;
};

/* Followed by the reply, the log and the output. */
struct tf_reply_header {
   uint32_t succeeded;
   uint32_t is_last; /* The server ends after this reply. */
   uint64_t size;
   uint64_t log_size;
   uint64_t output_size; /* What the server printed while it worked. */
};

/* Each moves all of the bytes or fails, raises no signal, and is safe in a signal handler. */
bool tf_wire_send(int socket, const void *data, size_t size);
bool tf_wire_receive(int socket, void *data, size_t size);

/* A directory of -1 stands for none. */
bool tf_wire_send_header(int socket, struct tf_request_header header, int directory);
bool tf_wire_receive_header(int socket, struct tf_request_header *header, int *directory);
