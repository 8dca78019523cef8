/* A pool of servers, one for each call in progress, up to one more than there are cores. A server
 * ends when its socket closes, so nothing needs doing when the application exits. */
#include "compile_server/client.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compile_server/spawn.h"
#include "compile_server/wire.h"
#include "util/os_file.h"
#include "util/os_time.h"
#include "util/tf_debug.h"
#include "util/tf_trace.h"
#include "util/timespec.h"

#define MAX_SERVERS 17
/* About how long a server takes to load LLVM and Clang. */
#define LOADING_NS 10000000

struct server {
   int socket; /* Zero if it is not running. Changes only under the lock, for the sake of fork. */
   bool busy;
   int64_t loaded_at; /* A guess, until it has answered. */
};

FILE *tf_server_output;

static struct server servers[MAX_SERVERS];
static unsigned server_limit;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;

static void
stop(struct server *server)
{
   if (server->socket)
      close(server->socket);
   server->socket = 0;
}

/* Returns zero or an errno value. */
static int
start(struct server *server)
{
   int ends[2];
   if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
      return errno;
   /* The copy cannot take the place of a standard stream that the application has closed. */
   int socket = os_dupfd_cloexec(ends[0]);
   int error = socket < 0 ? errno : tf_server_spawn(ends[1]);
   close(ends[0]);
   close(ends[1]);
   server->socket = MAX2(socket, 0);
   server->loaded_at = os_time_get_nano() + LOADING_NS;
   if (error)
      stop(server);
   return error;
}

static void
lock_pool(void)
{
   pthread_mutex_lock(&lock);
}

static void
unlock_pool(void)
{
   pthread_mutex_unlock(&lock);
}

static void
leave_servers_to_parent(void)
{
   for (unsigned i = 0; i < server_limit; i++) {
      stop(&servers[i]);
      servers[i].busy = false;
   }
   pthread_cond_init(&released, NULL);
   unlock_pool();
}

static void
init_pool(void)
{
   cpu_set_t cores;
   bool known = sched_getaffinity(getpid(), sizeof(cores), &cores) == 0;
   server_limit = known ? MIN2(CPU_COUNT(&cores) + 1, MAX_SERVERS) : MAX_SERVERS;
   pthread_atfork(lock_pool, unlock_pool, leave_servers_to_parent);
}

static void
enter_pool(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, init_pool);
   lock_pool();
}

static int64_t
ready_time(const struct server *server)
{
   return server->socket ? server->loaded_at : INT64_MAX;
}

static struct server *
find_idle(void)
{
   struct server *found = NULL;
   for (struct server *server = servers; server < servers + server_limit; server++) {
      if (!server->busy && (!found || ready_time(server) < ready_time(found)))
         found = server;
   }
   return found;
}

/* Most requests take less time than loading does. So while a further server loads, its caller takes
 * any other that comes free. */
static struct server *
claim_server(void)
{
   struct server *own;
   while (!(own = find_idle()))
      pthread_cond_wait(&released, &lock);
   own->busy = true;
   bool has_company = false;
   for (const struct server *server = servers; server < servers + server_limit; server++)
      has_company |= server != own && server->busy;
   /* If it cannot be started, the request will try again and report why. */
   if (!has_company || (!own->socket && start(own)))
      return own;

   struct timespec loaded;
   timespec_from_nsec(&loaded, own->loaded_at);
   while (own->loaded_at && !pthread_cond_clockwait(&released, &lock, CLOCK_MONOTONIC, &loaded)) {
      struct server *other = find_idle();
      if (other && !ready_time(other)) {
         SWAP(own->busy, other->busy);
         pthread_cond_broadcast(&released);
         return other;
      }
   }
   return own;
}

static bool
send_request(int socket, enum tf_request type, const struct blob *request)
{
   int directory = open(".", O_PATH | O_CLOEXEC);
   bool sent =
      tf_wire_send_header(socket, (struct tf_request_header){type, request->size}, directory);
   if (directory >= 0)
      close(directory);
   return sent && tf_wire_send(socket, request->data, request->size);
}

enum outcome {
   ANSWERED,
   SERVER_LOST,
   OUT_OF_MEMORY,
};

static enum outcome
receive_reply(int socket, struct tf_reply_header *header, struct tf_reply *reply)
{
   if (!tf_wire_receive(socket, header, sizeof(*header)))
      return SERVER_LOST;
   reply->size = header->size;
   reply->data = malloc(MAX2(header->size, 1));
   reply->log = malloc(header->log_size + header->output_size + 1);
   if (!reply->data || !reply->log)
      return OUT_OF_MEMORY;
   if (!tf_wire_receive(socket, reply->data, header->size) ||
       !tf_wire_receive(socket, reply->log, header->log_size + header->output_size))
      return SERVER_LOST;

   /* The output holds the dumps that were asked for, or the last words of a failing library. */
   if (tf_debug_flags())
      fwrite(reply->log + header->log_size, 1, header->output_size,
             tf_server_output ? tf_server_output : stderr);
   reply->log[header->log_size + (header->succeeded ? 0 : header->output_size)] = '\0';
   return ANSWERED;
}

/* Called with the lock, which it drops while the server works. */
static enum outcome
exchange(struct server *server, enum tf_request type, const struct blob *request,
         struct tf_reply *reply, bool *succeeded)
{
   unlock_pool();
   struct tf_reply_header header;
   enum outcome outcome = send_request(server->socket, type, request)
                             ? receive_reply(server->socket, &header, reply)
                             : SERVER_LOST;
   if (outcome == ANSWERED)
      *succeeded = header.succeeded;
   else
      tf_reply_finish(reply);
   lock_pool();
   if (outcome != ANSWERED || header.is_last)
      stop(server);
   return outcome;
}

bool
tf_server_call(enum tf_request type, const struct blob *request, struct tf_reply *reply)
{
   *reply = (struct tf_reply){0};
   if (request->out_of_memory)
      return false;

   tf_trace_compiling();
   int cancel_state;
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
   enter_pool();
   struct server *server = claim_server();

   /* A server reports its own crashes. One that was running and says nothing has been killed, quite
    * likely before this request, which therefore gets a new one. */
   bool succeeded = false;
   enum outcome outcome =
      server->socket ? exchange(server, type, request, reply, &succeeded) : SERVER_LOST;
   int error = outcome == SERVER_LOST ? start(server) : 0;
   if (outcome == SERVER_LOST && !error)
      outcome = exchange(server, type, request, reply, &succeeded);

   server->busy = false;
   server->loaded_at = 0;
   pthread_cond_broadcast(&released);
   unlock_pool();
   pthread_setcancelstate(cancel_state, NULL);

   if (outcome == SERVER_LOST &&
       asprintf(&reply->log, "error: " TF_SERVER_NAME " %s%s\n",
                error ? "cannot be started: " : "was killed, or could not load",
                error ? strerrordesc_np(error) : "") < 0)
      reply->log = NULL;
   return succeeded;
}

void
tf_reply_finish(struct tf_reply *reply)
{
   free(reply->data);
   free(reply->log);
   *reply = (struct tf_reply){0};
}

void
tf_server_stop_idle(void)
{
   enter_pool();
   for (unsigned i = 0; i < server_limit; i++) {
      if (!servers[i].busy)
         stop(&servers[i]);
   }
   unlock_pool();
}
