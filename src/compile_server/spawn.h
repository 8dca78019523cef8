/* Starts a compile server that is not the application's child. */
#pragma once

/* Gives the server a copy of the socket. Returns zero or an errno value, without waiting for the
 * server to load. */
int tf_server_spawn(int socket);
