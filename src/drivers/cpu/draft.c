/* Runs drafts: scalar, unoptimised code that compiles several times as fast as the best, and is
 * good enough for a short launch. A draft gets an allowance of work. Once that is spent, the stores
 * of the group under way are undone, and optimised code does the rest.
 *
 * Work is counted in NIR instructions, not in time. So a program that runs again makes the same
 * choices, and finds all of its code in the cache. */
#include <setjmp.h>

#include "drivers/cpu/cpu.h"
#include "util/tf_fp_mode.h"
#include "util/tf_pool.h"
#include "util/u_dynarray.h"

/* So much work takes about a quarter as long as compiling optimised code. */
#define BASE_ALLOWANCE 1000000
#define ALLOWANCE_PER_INSTRUCTION 8000
/* A guess at how many times over a kernel with loops runs its instructions. */
#define LOOP_FACTOR 4

struct overwritten {
   void *address;
   uint32_t size;
};

static _Thread_local struct meter {
   int64_t left;
   struct util_dynarray undo; /* For each store, the bytes from before and a struct overwritten. */
   jmp_buf give_up;
} *meter;

static int64_t
allowance(const struct tf_kernel_ir *ir)
{
   return BASE_ALLOWANCE + (int64_t)ALLOWANCE_PER_INSTRUCTION * ir->instruction_count;
}

/* Work-items that talk to each other could tell that they no longer run in step, and what they have
 * told others cannot be undone. A draft that its first launch makes hot only delays its successor.
 */
bool
tf_cpu_suits_draft(const struct tf_kernel_ir *ir, double items)
{
   return !ir->subgroup_size && !ir->synchronizes && !ir->synchronizes_locally &&
          ir->instruction_count <= TF_CPU_MAX_DRAFT_SIZE &&
          items * ir->instruction_count * (ir->has_loop ? LOOP_FACTOR : 1) <= TF_CPU_HOT_DRAFT_WORK;
}

void
tf_cpu_draft_spend(uint32_t work)
{
   if ((meter->left -= work) < 0)
      longjmp(meter->give_up, 1);
}

void
tf_cpu_draft_save(void *address, uint32_t size)
{
   const struct overwritten store = {address, size};
   uint8_t *entry = util_dynarray_grow_bytes(&meter->undo, 1, size + sizeof(store));
   if (!entry)
      longjmp(meter->give_up, 1);
   memcpy(mempcpy(entry, address, size), &store, sizeof(store));
}

static void
undo_stores(const struct util_dynarray *undo)
{
   for (size_t end = undo->size; end;) {
      struct overwritten store;
      end -= sizeof(store);
      memcpy(&store, (uint8_t *)undo->data + end, sizeof(store));
      end -= store.size;
      memcpy(store.address, (uint8_t *)undo->data + end, store.size);
   }
}

static bool
run_group(const struct tf_job *job, uint64_t group)
{
   util_dynarray_clear(&meter->undo);
   if (setjmp(meter->give_up)) {
      undo_stores(&meter->undo);
      return false;
   }
   job->run(job->data, group, group + 1);
   return true;
}

uint64_t
tf_cpu_run_draft(const struct tf_job *job, const struct tf_kernel_ir *ir,
                 const struct tf_cpu_code *code, uint64_t *work)
{
   const int64_t whole = allowance(ir);
   struct meter own = {whole, UTIL_DYNARRAY_INIT};
   meter = &own;
   tf_fp_mode callers = tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
   uint64_t done = 0;
   /* It stops as soon as the groups so far show that the allowance will not last. */
   for (; done < job->count && (whole - own.left) * job->count <= whole * done; done++) {
      own.left -= (int64_t)code->header.work_per_group;
      if (own.left < 0 || !run_group(job, done))
         break;
   }
   tf_fp_mode_leave(callers);
   meter = NULL;
   util_dynarray_fini(&own.undo);
   *work = whole - own.left;
   return done;
}
