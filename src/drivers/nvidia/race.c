/* Merging groups costs registers, and only NVIDIA's assembler knows how many. So a hot kernel that
 * is merged races against copies of itself that are merged less.
 *
 * Each heat is one of the application's own launches, between two CUDA events. No launch waits for
 * their times. */
#include "drivers/nvidia/nvidia.h"
#include "util/tf_debug.h"

/* A kernel earns its first rival by running for about as long as compiling one takes. */
#define PRICE_NS 20000000
#define WINS_NEEDED 2
#define LOSSES_ALLOWED 1
/* The rival's time over the leader's. */
#define WINNING_RATIO 0.97

/* A bit for each heat in which the rival runs. No short period of launches falls to one side. */
static const uint8_t draws[WINS_NEEDED + LOSSES_ALLOWED] = {0x4d, 0x96, 0xe2};

static bool
is_rivals_heat(const struct tf_nv_race *race, unsigned heat)
{
   return draws[race->wins + race->losses] >> heat & 1;
}

static void
judge(struct tf_nv_race *race)
{
   double times[2] = {0}, items[2] = {0};
   for (unsigned i = TF_NV_HEATS; i-- > 0;) {
      const struct tf_nv_heat *heat = &race->heats[i];
      float time;
      if (tf_cuda.EventElapsedTime(&time, heat->start, heat->end) != CU_SUCCESS)
         return;
      times[is_rivals_heat(race, i)] += time;
      items[is_rivals_heat(race, i)] += heat->items;
   }
   race->heat_count = 0;
   if (times[1] * items[0] < WINNING_RATIO * times[0] * items[1])
      race->wins++;
   else
      race->losses++;
   if (race->wins < WINS_NEEDED && race->losses <= LOSSES_ALLOWED)
      return;
   if (race->wins == WINS_NEEDED)
      race->leader = race->rival;
   race->wins = race->losses = 0;
   race->rival = NULL;
   race->settled++;
}

/* The first rival is not merged at all, and the second by half as much. */
static struct tf_driver_variant *
find_rival(struct tf_driver_kernel *kernel, struct tf_driver_variant *variant,
           const struct tf_variant_query *query)
{
   const struct tf_nv_code *code = variant->loaded;
   _Alignas(struct tf_nv_key) uint8_t key[query->driver_key_size];
   memcpy(key, query->driver_key, sizeof(key));
   ((struct tf_nv_key *)key)->merge.factor = 1 << code->race.settled;
   struct tf_variant_query for_rival = *query;
   for_rival.driver_key = key;
   return tf_driver_variant_rival(kernel, variant, code->race.settled, &for_rival);
}

static bool
is_due(const struct tf_driver_variant *variant)
{
   const struct tf_nv_code *code = variant->loaded;
   unsigned settled = code->race.settled;
   return code->header.merged_groups > 1u << settled &&
          (variant->run_ns >= (uint64_t)PRICE_NS << settled || tf_debug(TF_DEBUG_EAGER));
}

struct tf_nv_race *
tf_nv_race_enter(struct tf_driver_kernel *kernel, struct tf_driver_variant *variant,
                 const struct tf_variant_query *query, struct tf_driver_variant **runner)
{
   struct tf_nv_race *race = &((struct tf_nv_code *)variant->loaded)->race;
   struct tf_driver_variant *leader = race->leader;
   *runner = leader ? leader : variant;
   if (!is_due(variant) || query->hints->recording || atomic_exchange(&race->is_taken, true))
      return NULL;
   /* Another thread may have ended the last round meanwhile. */
   if (!race->rival && is_due(variant))
      race->rival = find_rival(kernel, variant, query);
   if (race->rival && race->heat_count < TF_NV_HEATS && leader == race->leader) {
      if (is_rivals_heat(race, race->heat_count))
         *runner = race->rival;
      return race;
   }
   if (race->heat_count == TF_NV_HEATS)
      judge(race);
   race->is_taken = false;
   return NULL;
}

cu_result
tf_nv_race_run(struct tf_nv_race *race, struct tf_nv_stream *stream,
               const struct tf_nv_launch *launch, double items)
{
   struct tf_nv_heat *heat = &race->heats[race->heat_count];
   if (!heat->start)
      TF_CUDA_TRY(tf_cuda.EventCreate(&heat->start, 0));
   if (!heat->end)
      TF_CUDA_TRY(tf_cuda.EventCreate(&heat->end, 0));
   TF_CUDA_TRY(tf_nv_stream_prepare(stream));
   TF_CUDA_TRY(tf_cuda.EventRecord(heat->start, stream->handle));
   TF_CUDA_TRY(tf_nv_batch_add(stream, launch));
   TF_CUDA_TRY(tf_cuda.EventRecord(heat->end, stream->handle));
   heat->items = items;
   race->heat_count++;
   return CU_SUCCESS;
}

void
tf_nv_race_leave(struct tf_nv_race *race)
{
   if (race)
      race->is_taken = false;
}

void
tf_nv_race_finish(struct tf_nv_race *race)
{
   for (const struct tf_nv_heat *heat = race->heats; heat < race->heats + TF_NV_HEATS; heat++) {
      if (heat->start)
         tf_cuda.EventDestroy(heat->start);
      if (heat->end)
         tf_cuda.EventDestroy(heat->end);
   }
}
