/* Which layout is fastest can depend on a kernel's data, so the compiler names rivals to its guess.
 * Once the kernel is hot they are compiled, one by one, and raced against the best so far.
 *
 * In a heat, each range of groups is split between the two. They then meet the same kind of data
 * and the same load on the machine, which whole launches would not. */
#include "drivers/cpu/cpu.h"
#include "util/os_time.h"
#include "util/tf_debug.h"

/* A kernel earns each rival by running for about as long as compiling one takes. */
#define BASE_PRICE_NS 20000000
#define PRICE_NS_PER_BYTE 5000
/* A round lasts until both sides have run so many ranges, and for so long together. */
#define ROUND_RANGES 16
#define ROUND_NS 2000000
#define WINS_NEEDED 3
#define LOSSES_ALLOWED 1
/* The rival's time over the leader's: to win a round, and to be taken out of one. */
#define WINNING_RATIO 0.95
#define HOPELESS_RATIO 2.0

struct heat {
   const struct tf_job *jobs; /* The leader's and the rival's. */
   struct tf_cpu_race *race;
};

static bool
is_below(const struct tf_cpu_race *race, double ratio)
{
   return (double)race->sides[1].ns * (double)race->sides[0].groups <
          ratio * (double)race->sides[0].ns * (double)race->sides[1].groups;
}

static bool
is_hopeless(const struct tf_cpu_race *race)
{
   return race->sides[1].ns > ROUND_NS && race->sides[0].ranges > 1 && race->sides[1].ranges > 1 &&
          !is_below(race, HOPELESS_RATIO);
}

static void
run_both(void *data, uint64_t begin, uint64_t end)
{
   const struct heat *heat = data;
   struct tf_cpu_race *race = heat->race;
   if (is_hopeless(race)) {
      heat->jobs->run(heat->jobs->data, begin, end);
      return;
   }
   /* Whoever goes first fetches data for both, so that is drawn by lot. */
   unsigned first = ((begin + 1) * race->heats * 0x9e3779b97f4a7c15) >> 63;
   const uint64_t bounds[] = {begin, end - (end - begin) / 2, end};
   for (unsigned i = 0; i < 2 && bounds[i] < end; i++) {
      unsigned side = first ^ i;
      int64_t start = os_time_get_nano();
      heat->jobs[side].run(heat->jobs[side].data, bounds[i], bounds[i + 1]);
      race->sides[side].ns += os_time_get_nano() - start;
      race->sides[side].groups += bounds[i + 1] - bounds[i];
      race->sides[side].ranges++;
   }
}

static void
judge(struct tf_cpu_race *race)
{
   if (!is_hopeless(race) && (MIN2(race->sides[0].ranges, race->sides[1].ranges) < ROUND_RANGES ||
                              race->sides[0].ns + race->sides[1].ns < ROUND_NS))
      return;
   if (is_below(race, WINNING_RATIO))
      race->wins++;
   else
      race->losses++;
   memset(race->sides, 0, sizeof(race->sides));
   if (race->wins < WINS_NEEDED && race->losses <= LOSSES_ALLOWED)
      return;
   if (race->wins == WINS_NEEDED)
      race->leader = race->rival->loaded;
   race->wins = race->losses = 0;
   race->rival = NULL;
   race->settled++;
}

void
tf_cpu_race_run(struct tf_cpu_race *race, const struct tf_job jobs[2])
{
   race->heats++;
   tf_pool_run(&(struct tf_job){run_both, &(struct heat){jobs, race}, jobs->count, jobs->cost_ns});
   judge(race);
   race->is_taken = false;
}

static void
find_rival(struct tf_driver_kernel *kernel, struct tf_driver_variant *variant,
           const struct tf_variant_query *query)
{
   struct tf_cpu_code *code = variant->loaded;
   struct tf_cpu_full_key key;
   memcpy(&key, query->driver_key, query->driver_key_size);
   key.base.layout = code->header.rivals[code->race.settled];
   struct tf_variant_query for_rival = *query;
   for_rival.driver_key = &key;
   code->race.rival = tf_driver_variant_rival(kernel, variant, code->race.settled, &for_rival);
}

/* Scalar code is a small part of the size of vector code. */
static uint64_t
price_of(const struct tf_cpu_code_header *header, unsigned rival)
{
   uint64_t size = header->code_size / (header->rivals[rival] == TF_CPU_SCALAR_LAYOUT ? 8 : 1);
   return (BASE_PRICE_NS + PRICE_NS_PER_BYTE * size) << rival;
}

const struct tf_cpu_code *
tf_cpu_race_enter(struct tf_driver_kernel *kernel, struct tf_driver_variant *variant,
                  const struct tf_variant_query *query)
{
   struct tf_cpu_code *code = variant->loaded;
   struct tf_cpu_race *race = &code->race;
   unsigned next = race->settled;
   if (next == TF_MAX_RIVALS || !code->header.rivals[next] ||
       (variant->run_ns < price_of(&code->header, next) && !tf_debug(TF_DEBUG_EAGER)) ||
       atomic_exchange(&race->is_taken, true))
      return NULL;
   if (!race->rival && next == race->settled)
      find_rival(kernel, variant, query);
   if (race->rival)
      return race->rival->loaded;
   race->is_taken = false;
   return NULL;
}
