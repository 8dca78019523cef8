/* The compile server: it answers one request at a time until the application closes the socket. */
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compile_server/guard.h"
#include "compile_server/protocol.h"
#include "util/ralloc.h"
#include "util/tf_install.h"

/* Clang, the translator and NIR all recurse as deeply as the program nests. */
#define STACK_SIZE ((size_t)512 << 20)
#define MAX_LOG_SIZE ((size_t)1 << 20)

static tf_request_handler *const handlers[TF_REQUEST_COUNT] = {
   [TF_REQUEST_COMPILE_SOURCE] = tf_serve_compile_source,
   [TF_REQUEST_COMPILE_IL] = tf_serve_compile_il,
   [TF_REQUEST_LINK] = tf_serve_link,
   [TF_REQUEST_LOWER_KERNEL] = tf_serve_lower_kernel,
   [TF_REQUEST_SPECIALIZE_KERNEL] = tf_serve_specialize_kernel,
   [TF_REQUEST_COMPILE_CPU] = tf_serve_compile_cpu,
   [TF_REQUEST_COMPILE_NVIDIA] = tf_serve_compile_nvidia,
};

static const char *library_build_id;

static bool
dispatch(void *mem_ctx, struct tf_request_header header, const void *data, struct blob *reply,
         char **log)
{
   if (strcmp(library_build_id, tf_build_id) != 0) {
      ralloc_asprintf_append(log,
                             "error: the library is Trefoil %s, but its compile server is %s\n",
                             library_build_id, tf_build_id);
      return false;
   }
   struct blob_reader request;
   blob_reader_init(&request, data, header.size);
   tf_guard_begin();
   bool succeeded = handlers[header.type](mem_ctx, &request, reply, log);
   tf_guard_end();
   if (reply->out_of_memory)
      ralloc_strcat(log, "error: the compiler ran out of memory\n");
   return succeeded && !reply->out_of_memory;
}

/* Returns whether to go on. */
static bool
serve_one(void *mem_ctx)
{
   struct tf_request_header header;
   int directory;
   if (!tf_wire_receive_header(TF_SERVER_FD, &header, &directory))
      return false;
   void *data = ralloc_size(mem_ctx, header.size);
   char *log = ralloc_strdup(mem_ctx, "");
   if (!data || !log || !tf_wire_receive(TF_SERVER_FD, data, header.size))
      return false;

   /* The server only borrows the directory, so as not to keep its file system busy. */
   bool entered = fchdir(directory) == 0;
   close(directory);
   struct blob reply;
   blob_init(&reply);
   struct tf_reply_header result = {.succeeded = dispatch(mem_ctx, header, data, &reply, &log)};
   result.is_last = (entered && chdir("/") != 0) || tf_guard_is_worn();
   result.size = result.succeeded ? reply.size : 0;
   result.log_size = strnlen(log, MAX_LOG_SIZE);
   bool sent = tf_guard_reply(result, reply.data, log);
   blob_finish(&reply);
   return sent && !result.is_last;
}

static void *
serve(void *unused)
{
   for (bool going = tf_guard_init(); going;) {
      void *mem_ctx = ralloc_context(NULL);
      going = mem_ctx && serve_one(mem_ctx);
      ralloc_free(mem_ctx);
   }
   _exit(EXIT_SUCCESS);
}

int
main(int argc, char **argv)
{
   if (argc != 2) {
      fputs(TF_SERVER_NAME " is a part of the Trefoil OpenCL driver, which starts it.\n", stderr);
      return 2;
   }
   library_build_id = argv[1];

   /* Each request would otherwise fault in afresh the memory that the last one returned. */
   mallopt(M_ARENA_MAX, 1);
   mallopt(M_TRIM_THRESHOLD, 64 << 20);
   mallopt(M_MMAP_THRESHOLD, 16 << 20);

   /* The guard's timer must interrupt the thread that it watches, not this one. */
   sigset_t timer_signal;
   sigemptyset(&timer_signal);
   sigaddset(&timer_signal, SIGPROF);
   pthread_attr_t attributes;
   pthread_t thread;
   if (chdir("/") || pthread_sigmask(SIG_BLOCK, &timer_signal, NULL) ||
       pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_SIZE) ||
       pthread_create(&thread, &attributes, serve, NULL))
      return EXIT_FAILURE;

   /* Ends with the application, even in mid-request. */
   struct pollfd hangup = {.fd = TF_SERVER_FD, .events = POLLRDHUP};
   TEMP_FAILURE_RETRY(poll(&hangup, 1, -1));
   _exit(EXIT_SUCCESS);
}
