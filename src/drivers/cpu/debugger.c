/* GDB's interface to code that is made at run time: a list of ELF files in memory, and a function
 * with a breakpoint in it. GDB looks for both by name in each library. Ours are not exported, so
 * another compiler in the process neither sees them nor hides them; scripts/strip keeps them. */
#include <pthread.h>
#include <stdlib.h>

#include "drivers/cpu/cpu.h"

struct tf_cpu_debugger_entry {
   struct tf_cpu_debugger_entry *next, *previous;
   void *file;
   uint64_t size;
};

enum action {
   ADDED = 1,
   REMOVED = 2,
};

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((used)) struct {
   uint32_t version, action;
   struct tf_cpu_debugger_entry *changed, *first;
} __jit_debug_descriptor = {1};

__attribute__((noinline, used)) void __jit_debug_register_code(void);

void
__jit_debug_register_code(void)
{
   __asm__ volatile("" ::: "memory");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void
take_lock(void)
{
   pthread_mutex_lock(&lock);
}

static void
drop_lock(void)
{
   pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void
prepare_for_forks(void)
{
   pthread_atfork(take_lock, drop_lock, drop_lock);
}

static void
tell(enum action action, struct tf_cpu_debugger_entry *entry)
{
   __jit_debug_descriptor.action = action;
   __jit_debug_descriptor.changed = entry;
   __jit_debug_register_code();
}

struct tf_cpu_debugger_entry *
tf_cpu_debugger_add(const struct tf_cpu_listing *listing, const void *address)
{
   struct tf_cpu_debugger_entry *entry = calloc(1, sizeof(*entry));
   struct blob file;
   blob_init(&file);
   if (!entry || !tf_cpu_write_elf(&file, listing, (uintptr_t)address, false)) {
      blob_finish(&file);
      free(entry);
      return NULL;
   }
   /* blob_finish_get_buffer would lose the bytes if its realloc failed. */
   entry->file = file.data;
   entry->size = file.size;

   take_lock();
   entry->next = __jit_debug_descriptor.first;
   if (entry->next)
      entry->next->previous = entry;
   __jit_debug_descriptor.first = entry;
   tell(ADDED, entry);
   drop_lock();
   return entry;
}

void
tf_cpu_debugger_remove(struct tf_cpu_debugger_entry *entry)
{
   if (!entry)
      return;
   take_lock();
   *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
   if (entry->next)
      entry->next->previous = entry->previous;
   tell(REMOVED, entry);
   drop_lock();
   free(entry->file);
   free(entry);
}
