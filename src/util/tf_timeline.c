/* Writes events in the Chrome trace format. Numbers are formatted here, which is quicker than
 * printf and knows no locale. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "util/tf_text.h"
#include "util/tf_trace_file.h"
#include "util/tf_trace_private.h"

/* A process that is killed loses what came within this time of the last write. */
#define WRITE_INTERVAL_NS 1000000
/* Four texts, whose bytes can each become six, and the numbers. */
#define MAX_EVENT_SIZE (4 * 6 * (TF_TRACE_MAX_NAME + 4) + 1024)
/* A queue appears as a thread, with an id that Linux never gives. */
#define FIRST_QUEUE_ID 5000000

static char buffer[4 * MAX_EVENT_SIZE];
static size_t used;
static int64_t last_write;
static bool is_buffered = true;
/* Zero until the trace has their names. */
static pid_t process;
static _Thread_local pid_t thread;

static void
put(const char *text)
{
   size_t length = strlen(text);
   memcpy(buffer + used, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
   used += length;
}

static void
put_number(const char *before, uint64_t number, unsigned least_digits)
{
   char digits[24] = "", *first = digits + sizeof(digits) - 1;
   for (unsigned count = 0; number || count < least_digits; count++, number /= 10)
      *--first = (char)('0' + number % 10);
   put(before);
   put(first);
}

static void
put_microseconds(const char *before, int64_t ns)
{
   put_number(before, ns / 1000, 1);
   put_number(".", ns % 1000, 3);
}

static void
put_text(const char *before, const char *text)
{
   put(before);
   put("\"");
   for (const char *c = text; *c && c - text < TF_TRACE_MAX_NAME;) {
      unsigned length = tf_text_character_length(c);
      if (!length || (uint8_t)*c < ' ' || *c == '"' || *c == '\\') {
         used += sprintf(buffer + used, "\\u%04x", length ? *c : 0xfffd);
         c++;
         continue;
      }
      while (length--)
         buffer[used++] = *c++;
   }
   put("\"");
}

/* Returns what comes before the value of an argument, after putting its key. */
static const char *
key(const char *name)
{
   put(buffer[used - 1] == '{' ? "\"" : ",\"");
   put(name);
   return "\":";
}

static void
put_size(const char *name, const uint64_t size[3])
{
   put(key(name));
   for (unsigned i = 0; i < 3; i++)
      put_number(i ? "," : "[", size[i], 1);
   put("]");
}

static void
write_out(void)
{
   tf_trace_file_append(buffer, used);
   used = 0;
}

static void
begin_event(const char *phase, const char *name, uint64_t id)
{
   if (used + MAX_EVENT_SIZE > sizeof(buffer))
      write_out();
   put_text(",\n{\"name\":", name);
   put_text(",\"ph\":", phase);
   put_number(",\"pid\":", process, 1);
   put_number(",\"tid\":", id, 1);
}

static void
put_name(const char *what, uint64_t id, const char *name)
{
   begin_event("M", what, id);
   put_text(",\"args\":{\"name\":", name);
   put("}}");
}

static void
introduce_process(void)
{
   if (process)
      return;
   process = getpid();
   put_name("process_name", process, program_invocation_short_name);
}

static pid_t
introduce_thread(void)
{
   if (!thread) {
      char name[17] = "";
      prctl(PR_GET_NAME, name);
      thread = gettid();
      put_name("thread_name", thread, name);
   }
   return thread;
}

void
tf_timeline_name_queue(unsigned queue, const char *device)
{
   char name[64];
   snprintf(name, sizeof(name), "queue %u: %s", queue, device);
   introduce_process();
   put_name("thread_name", FIRST_QUEUE_ID + (uint64_t)queue, name);
}

static void
put_arguments(const struct tf_trace_event *event)
{
   put(",\"args\":{");
   if (event->device)
      put_text(key("device"), event->device);
   if (event->kernel)
      put_text(key("kernel"), event->kernel);
   if (event->reason)
      put_text(key("reason"), event->reason);
   if (event->queued)
      put_microseconds(key("queued"), event->queued);
   if (event->bytes)
      put_number(key("bytes"), event->bytes, 1);
   if (event->global_size[0]) {
      put_size("global_size", event->global_size);
      put_size("local_size", event->local_size);
   }
   if (event->kind == TF_TRACE_BUILD) {
      put(key("cached"));
      put(event->is_cached ? "true" : "false");
   }
   put("}}");
}

void
tf_timeline_add(const struct tf_trace_event *event)
{
   static const char *const categories[TF_TRACE_KIND_COUNT] = {
      [TF_TRACE_KERNEL] = "kernel",   [TF_TRACE_TRANSFER] = "transfer",
      [TF_TRACE_COMMAND] = "command", [TF_TRACE_BUILD] = "build",
      [TF_TRACE_CALL] = "call",       [TF_TRACE_ERROR] = "error",
   };
   introduce_process();
   bool is_instant = event->kind == TF_TRACE_ERROR;
   begin_event(is_instant ? "i" : "X", event->name,
               event->queue ? FIRST_QUEUE_ID + (uint64_t)event->queue
                            : (uint64_t)introduce_thread());
   put_text(",\"cat\":", categories[event->kind]);
   put_microseconds(",\"ts\":", event->start);
   if (!is_instant)
      put_microseconds(",\"dur\":", event->end - event->start);
   put_arguments(event);
   if (!is_buffered || event->end - last_write > WRITE_INTERVAL_NS) {
      write_out();
      last_write = os_time_get_nano();
   }
}

void
tf_timeline_stop_buffering(void)
{
   write_out();
   is_buffered = false;
}

/* A child often ends in _exit, which would lose the buffer. */
void
tf_timeline_restart_in_child(void)
{
   used = 0;
   process = thread = 0;
   is_buffered = false;
}
