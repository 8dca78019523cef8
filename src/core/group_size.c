#include "core/group_size.h"

/* Enough to hide a GPU's latencies, and few enough to leave each work-item its registers. */
#define GPU_GROUP_SIZE 256
#define GROUPS_PER_CORE 4

/* Prefers whole vectors, and among them powers of two, which need no search. */
static uint32_t
best_divisor(uint64_t size, uint32_t limit, uint32_t vector)
{
   if (size <= limit)
      return size;
   uint32_t power = MIN2(size & -size, 1u << util_logbase2(limit));
   if (2 * power > limit || power >= 4 * vector)
      return power;
   uint32_t step = MIN2(power, vector), divisor = limit / step * step;
   while (size % divisor)
      divisor -= step;
   return divisor;
}

void
tf_choose_group_size(const struct tf_device *device, struct tf_ndrange *range)
{
   uint32_t room = MIN2(GPU_GROUP_SIZE, device->target.max_work_group_size);
   /* Neighbours in two dimensions share cache lines on a GPU; a CPU wants long rows. */
   uint32_t row = range->size[1] >= 8 ? 32 : room;
   if (device->type == CL_DEVICE_TYPE_CPU) {
      double fair_share = (double)range->size[0] * (double)range->size[1] * (double)range->size[2] /
                          (device->compute_units * GROUPS_PER_CORE);
      /* Only two sizes, as each one means compiling again. */
      row = room = fair_share >= room ? room : MIN2(room, device->simd_width * 2);
   }
   for (unsigned i = 0; i < 3; i++) {
      uint32_t limit = MIN2(i == 0 ? row : room, device->max_group_shape[i]);
      range->group_size[i] = best_divisor(range->size[i], limit, i == 0 ? device->simd_width : 1);
      room /= range->group_size[i];
   }
}
