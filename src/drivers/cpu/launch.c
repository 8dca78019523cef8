#include <stdlib.h>

#include "drivers/cpu/cpu.h"
#include "util/os_time.h"
#include "util/tf_fp_mode.h"
#include "util/tf_pool.h"
#include "util/tf_topology.h"
#include "util/u_math.h"

/* Of the groups that we make ourselves: as many as most chunks hold. */
#define OWN_GROUP_SIZE 64
#define MIN_VECTOR 16
#define MAX_TINY_VECTORS 64
/* From this size on, wider chunks pay for their compilation once a kernel has run for so long. */
#define MIN_CRAMPED_VECTORS 16
#define HOT_CRAMPED_NS 50000000
/* Data up to this size is quick to reach even without prefetching. */
#define NEAR_CACHE_SIZE (4 << 20)
/* Prefetching reaches so many work-items ahead. Past the end of a row it would fetch in vain. */
#define MIN_PREFETCHED_ROW 256

struct plan {
   struct tf_launch_hints hints;
   struct tf_cpu_key key;
   uint32_t groups[3];
   uint32_t size[2]; /* In work-items, if the groups overhang. */
   bool takes_draft, takes_brisk;
   bool is_cramped; /* In the shape of tiny launches, though wider chunks would be faster. */
};

struct run {
   const struct tf_cpu_code *code;
   const void *inputs;
   uint32_t groups[3];
   uint64_t first_group; /* A draft has done those before it. */
   struct tf_cpu_launch *launch;
   atomic_bool lacks_memory;
};

static void
run_groups(void *data, const struct tf_cpu_code *code, uint64_t begin, uint64_t end)
{
   struct run *run = data;
   struct tf_cpu_workspace memory;
   if (!tf_cpu_workspace_get(&code->header, &memory)) {
      run->lacks_memory = true;
      return;
   }
   bool flushes = code->header.flushes_denormals;
   if (flushes)
      tf_fp_mode_enter(TF_FP_MODE_FLUSHING);
   begin += run->first_group;
   end += run->first_group;
   uint32_t row = begin / run->groups[0], x = begin % run->groups[0];
   uint32_t y = row % run->groups[1], z = row / run->groups[1];
   for (uint64_t left = end - begin; left; x = 0) {
      uint32_t count = MIN2(left, run->groups[0] - x);
      if (!code->header.strand_count)
         code->entry(run->inputs, run->launch, memory.local_memory, memory.private_memory,
                     memory.saved_values, x, x + count, y, z);
      for (uint32_t i = 0; code->header.strand_count && i < count; i++)
         tf_cpu_run_strands(
            &(struct tf_cpu_call){code, run->inputs, run->launch, memory, x + i, y, z});
      left -= count;
      if (++y == run->groups[1]) {
         y = 0;
         z++;
      }
   }
   if (flushes)
      tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
}

static void
run_range(void *data, uint64_t begin, uint64_t end)
{
   run_groups(data, ((struct run *)data)->code, begin, end);
}

static void
choose_own_group(const struct tf_kernel_ir *ir, const uint32_t size[3], uint16_t group[2])
{
   uint64_t total = (uint64_t)size[0] * size[1] * size[2], cores = tf_topology()->cores;
   unsigned room = total < OWN_GROUP_SIZE * cores ? MIN_VECTOR : OWN_GROUP_SIZE;
   /* So few are meant to be threads, with the work in their loops. */
   if (total == 1 || (ir->has_loop && total < MIN_VECTOR))
      room = 1;
   /* Only a loop can use the widest chunk, and only a long row is sure to keep all threads busy. */
   if (ir->has_loop && size[0] >= cores * 64 * OWN_GROUP_SIZE)
      room *= 2;
   /* A loop often reads what the neighbouring rows read too; other kernels stream along rows. */
   unsigned row = ir->has_loop && size[1] >= 4 && room > MIN_VECTOR ? room / 4 : room;
   /* The more rows run in step, the more they share. */
   if (row < room && size[1] >= 8 && total >= cores * 64 * OWN_GROUP_SIZE)
      room = 2 * OWN_GROUP_SIZE;
   /* A square uses up the lines of both a row-wise and a column-wise access. */
   if (ir->memory_order == TF_ORDER_MIXED && room >= OWN_GROUP_SIZE && size[1] >= MIN_VECTOR) {
      row = MIN_VECTOR;
      room = MIN_VECTOR * MIN_VECTOR;
   }
   group[0] = size[1] * size[2] > 1 ? MIN2(row, util_next_power_of_two(size[0])) : row;
   group[1] = MIN2(room / group[0], util_next_power_of_two(size[1]));
}

/* A kernel that cannot tell its groups apart runs in groups that suit the processor, whatever size
 * it was given. The last ones may overhang the range. */
static void
regroup(const struct tf_kernel_ir *ir, bool is_hot, struct plan *plan)
{
   struct tf_launch_facts *facts = &plan->hints.facts;
   struct tf_cpu_key *key = &plan->key;
   uint32_t size[3];
   for (unsigned i = 0; i < 3; i++)
      size[i] = plan->groups[i] * facts->local_size[i];
   /* Compiling takes thousands of times as long as such a launch, so they all share one shape. */
   uint64_t vectors = (uint64_t)DIV_ROUND_UP(size[0], MIN_VECTOR) * size[1] * size[2];
   bool is_tiny = !ir->has_loop && (uint64_t)size[0] * size[1] * size[2] > 1 &&
                  (is_hot ? vectors < MIN_CRAMPED_VECTORS : vectors <= MAX_TINY_VECTORS);
   plan->is_cramped = is_tiny && vectors >= MIN_CRAMPED_VECTORS;
   facts->local_size[0] = MIN_VECTOR;
   facts->local_size[1] = 1;
   if (!is_tiny)
      choose_own_group(ir, size, facts->local_size);
   facts->local_size[2] = 1;
   for (unsigned i = 0; i < 3; i++)
      plan->groups[i] = DIV_ROUND_UP(size[i], facts->local_size[i]);
   for (unsigned i = 0; i < 2; i++) {
      key->overhangs[i] = size[i] % facts->local_size[i] != 0;
      plan->size[i] = size[i];
   }
   key->overhangs[0] |= is_tiny;
}

/* Groups whose rows do not fill a vector, if they share nothing and there are plenty. */
static bool
is_worth_merging(const struct tf_kernel_ir *ir, const struct pipe_grid_info *grid)
{
   unsigned along = ir->memory_order == TF_ORDER_COLUMNS;
   uint64_t groups = (uint64_t)grid->grid[0] * grid->grid[1] * grid->grid[2];
   return !ir->needs_groups && grid->block[along] < MIN_VECTOR &&
          grid->grid[along] * grid->block[along] >= MIN_VECTOR &&
          groups >= (uint64_t)OWN_GROUP_SIZE * tf_topology()->cores;
}

static struct plan
plan_launch(struct pipe_screen *screen, const struct tf_kernel_ir *ir,
            const struct pipe_grid_info *grid, const struct tf_launch_hints *hints,
            uint64_t cramped_ns)
{
   bool is_hot = cramped_ns >= HOT_CRAMPED_NS;
   double items = 1;
   for (unsigned i = 0; i < 3; i++)
      items *= (double)grid->grid[i] * grid->block[i];
   struct plan plan = {
      *hints,
      {.isa = ((struct tf_cpu_screen *)screen)->isa,
       .streams = hints->total_bytes > tf_topology()->cache_size},
      {grid->grid[0], grid->grid[1], grid->grid[2]},
      .takes_draft = !is_hot && !hints->is_timed && tf_cpu_suits_draft(ir, items),
      .takes_brisk = !hints->is_timed,
   };
   uint16_t *local_size = plan.hints.facts.local_size;
   bool regroups = hints->is_whole && hints->facts.small_range &&
                   (!ir->sees_groups || is_worth_merging(ir, grid));
   uint64_t column = (uint64_t)grid->block[1] * (regroups ? grid->grid[1] : 1);
   plan.key.transposes = ir->memory_order == TF_ORDER_COLUMNS && column >= MIN_VECTOR / 2;
   if (plan.key.transposes) {
      SWAP(plan.groups[0], plan.groups[1]);
      SWAP(local_size[0], local_size[1]);
   }
   plan.key.prefetches = ir->has_loop && hints->total_bytes > NEAR_CACHE_SIZE &&
                         (uint64_t)plan.groups[0] * local_size[0] >= MIN_PREFETCHED_ROW;
   if (regroups && ir->sees_groups)
      memcpy(plan.key.merged_size, local_size, sizeof(plan.key.merged_size));
   if (regroups)
      regroup(ir, is_hot, &plan);
   return plan;
}

static uint64_t
groups_left(const struct run *run)
{
   return (uint64_t)run->groups[0] * run->groups[1] * run->groups[2] - run->first_group;
}

/* Returns whether that was the whole launch. */
static bool
run_draft(struct tf_driver_kernel *kernel, struct tf_driver_variant *draft,
          const struct tf_variant_query *query, struct run *run)
{
   uint64_t work;
   run->code = draft->loaded;
   run->first_group = tf_cpu_run_draft(&(struct tf_job){run_range, run, groups_left(run)},
                                       tf_driver_kernel_ir(kernel), run->code, &work);
   uint64_t before = atomic_fetch_add(&draft->work, work);
   if (!groups_left(run) && before < TF_CPU_HOT_DRAFT_WORK &&
       before + work >= TF_CPU_HOT_DRAFT_WORK)
      tf_driver_variant_improve(kernel, draft, query, TF_DRAFT_RETIRES);
   tf_driver_variant_release(draft, 0);
   return !groups_left(run);
}

static void
run_heat(struct tf_cpu_race *race, const struct tf_job *job, const struct tf_cpu_code *rival)
{
   struct run *run = job->data, rivals_run = *run;
   rivals_run.code = rival;
   tf_cpu_race_run(race, (struct tf_job[]){*job, {run_range, &rivals_run}});
   run->lacks_memory |= rivals_run.lacks_memory;
}

/* Returns the time with which the variant has yet to be credited. */
static uint64_t
run_variant(struct tf_driver_kernel *kernel, struct tf_driver_variant *variant,
            const struct tf_variant_query *query, struct run *run)
{
   struct tf_cpu_code *code = variant->loaded;
   const struct tf_cpu_code *rival = tf_cpu_race_enter(kernel, variant, query);
   const struct tf_cpu_code *leader = code->race.leader;
   uint64_t count = groups_left(run);
   float ns_per_group = atomic_load_explicit(&variant->ns_per_group, memory_order_relaxed);
   run->code = leader ? leader : code;
   int64_t start = os_time_get_nano();
   struct tf_job job = {run_range, run, count, (uint64_t)ceilf(ns_per_group * (float)count)};
   struct tf_cpu_relay relay = {run_groups, run, kernel, variant, query};
   if (variant->is_brisk)
      tf_cpu_relay_begin(&relay, &job);
   if (rival)
      run_heat(&code->race, &job, rival);
   else if (code->header.atomics)
      tf_cpu_run_with_atomics(&job, code, run->launch);
   else
      tf_pool_run(&job);
   uint64_t elapsed = os_time_get_nano() - start;
   /* Whether the job was shared or not, this is a lower bound, and so errs towards fewer pieces. */
   atomic_store_explicit(&variant->ns_per_group, (float)elapsed / (float)count,
                         memory_order_relaxed);
   return elapsed - tf_cpu_relay_end(&relay);
}

void
tf_cpu_launch_grid(struct pipe_context *context, const struct pipe_grid_info *grid)
{
   struct tf_cpu_context_state *state = (struct tf_cpu_context_state *)context;
   struct tf_driver_kernel *kernel = state->base.kernel;
   _Atomic uint64_t *cramped_ns = tf_driver_kernel_tally(kernel);
   struct plan plan = plan_launch(context->screen, tf_driver_kernel_ir(kernel), grid,
                                  state->base.hints, *cramped_ns);
   memcpy(state->launch.size, plan.size, sizeof(plan.size));
   struct run run = {.inputs = state->base.inputs,
                     .launch = &state->launch,
                     .groups = {plan.groups[0], plan.groups[1], plan.groups[2]}};
   struct tf_cpu_full_key key;
   struct tf_variant_query query = {
      &plan.hints,      run.inputs,      &key, tf_cpu_complete_key(state, plan.key, &key),
      plan.takes_draft, plan.takes_brisk};
   char *log;
   struct tf_driver_variant *variant = tf_driver_variant_acquire(kernel, &query, &log);
   if (variant && variant->is_draft && !run_draft(kernel, variant, &query, &run)) {
      query.takes_draft = false;
      variant = tf_driver_variant_acquire(kernel, &query, &log);
   }
   if (variant && groups_left(&run)) {
      uint64_t elapsed = run_variant(kernel, variant, &query, &run);
      tf_driver_variant_release(variant, elapsed);
      if (plan.is_cramped)
         *cramped_ns += elapsed;
   }
   if (!variant)
      tf_driver_context_fail(&state->base, log);
   else if (run.lacks_memory)
      tf_driver_context_fail(
         &state->base,
         strdup("error: the kernel needs more private memory than the machine can spare\n"));
}

void
tf_cpu_compile_ahead(struct pipe_screen *screen, void *kernel, const struct pipe_grid_info *grid,
                     const struct tf_launch_hints *hints, const struct tf_image_slot_key *slots)
{
   struct plan plan = plan_launch(screen, tf_driver_kernel_ir(kernel), grid, hints,
                                  *tf_driver_kernel_tally(kernel));
   struct tf_cpu_full_key key = {plan.key};
   size_t size = tf_kernel_ir_slot_count(tf_driver_kernel_ir(kernel)) * sizeof(*slots);
   memcpy(key.slots, slots, size);
   size += offsetof(struct tf_cpu_full_key, slots);
   tf_driver_variant_order_ahead(kernel,
                                 &(struct tf_variant_query){&plan.hints, NULL, &key, size,
                                                            plan.takes_draft, plan.takes_brisk});
}

bool
tf_cpu_check_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source,
                    const struct tf_trial *trial, char **log)
{
   struct plan plan = {.key.isa = ((struct tf_cpu_screen *)screen)->isa};
   if (trial) {
      const uint16_t *size = trial->hints.facts.local_size;
      const struct pipe_grid_info grid = {
         .block = {size[0], size[1], size[2]},
         .grid = {trial->groups[0], trial->groups[1], trial->groups[2]}};
      plan = plan_launch(screen, source->ir, &grid, &trial->hints, 0);
   }
   struct tf_cpu_full_key key = {plan.key};
   tf_driver_guess_slots(source->ir, trial, key.slots);
   const struct tf_variant_query query = {trial ? &plan.hints : NULL, NULL, &key, sizeof(key)};
   return tf_driver_kernel_check(screen, &tf_cpu_loader, source, &query, log);
}
