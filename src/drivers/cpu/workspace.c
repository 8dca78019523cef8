/* Each thread keeps one block for local memory, private memory and the values that live across
 * barriers. None of these is on its stack, whose size is the application's choice. */
#include <pthread.h>
#include <sys/mman.h>

#include "drivers/cpu/cpu.h"
#include "util/tf_topology.h"
#include "util/u_math.h"

/* Keeps the three parts from starting in the same cache sets. */
#define STAGGER 1408

static _Thread_local struct block {
   uint8_t *start;
   size_t size;
} block;
static pthread_key_t owner;

static void
free_block(void *data)
{
   struct block *old = data;
   munmap(old->start, old->size);
   *old = (struct block){0};
}

static void
create_owner(void)
{
   pthread_key_create(&owner, free_block);
}

static bool
grow(size_t size)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, create_owner);
   /* The kernel lends what it does not have, and kills the process that comes to use it. */
   if (size > tf_topology()->memory / 2 / tf_topology()->cores)
      return false;
   void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (start == MAP_FAILED)
      return false;
   if (block.start)
      free_block(&block);
   block = (struct block){start, size};
   pthread_setspecific(owner, &block);
   return true;
}

bool
tf_cpu_workspace_get(const struct tf_cpu_code_header *needs, struct tf_cpu_workspace *workspace)
{
   size_t private_at = 2 * TF_CPU_MARGIN + TF_CPU_LOCAL_MEMORY + TF_CPU_MARGIN + STAGGER;
   size_t saved_at = private_at + align64(needs->private_size, 4096) + TF_CPU_MARGIN + STAGGER;
   size_t size = saved_at + needs->saved_size;
   if (size > block.size && !grow(size + TF_CPU_LOCAL_MEMORY))
      return false;
   *workspace = (struct tf_cpu_workspace){block.start + TF_CPU_MARGIN, block.start + private_at,
                                          block.start + saved_at};
   return true;
}
