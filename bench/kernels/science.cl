/* More kernels in the style of whole applications: numerical methods, signals and searches. */

/* A leapfrog step of the wave equation, fourth order in space. The border stays at zero. */
kernel void wave_step(global const float *now, global const float *before, global const float *speed,
                      global float *next, int n)
{
   int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
   if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) {
      next[i] = 0.0f;
      return;
   }
   float near = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
   float far = now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n];
   next[i] = 2.0f * now[i] - before[i] + speed[i] * (16.0f * near - far - 60.0f * now[i]) / 12.0f;
}

/* A finite impulse response filter on 16-bit samples. */
kernel void fir_filter(global const short *samples, constant short *taps, int tap_count,
                       global int *out)
{
   size_t i = get_global_id(0);
   int sum = 0;
   for (int k = 0; k < tap_count; k++)
      sum += samples[i + k] * taps[k] >> 8;
   out[i] = sum;
}

/* One group for each option, which it prices by folding a binomial tree in local memory. */
kernel void binomial_option(global const float *strikes, global float *prices, local float *values)
{
   int id = get_local_id(0), steps = get_local_size(0) - 1;
   values[id] = fmax(exp(0.01f * (2 * id - steps)) - strikes[get_group_id(0)], 0.0f);
   for (int level = steps; level > 0; level--) {
      barrier(CLK_LOCAL_MEM_FENCE);
      float folded = id < level ? 0.499f * values[id] + 0.5f * values[id + 1] : 0.0f;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < level)
         values[id] = folded;
   }
   if (id == 0)
      prices[get_group_id(0)] = values[0];
}

/* For each block of 8 x 8 pixels, the least sum of differences among 16 shifts of the other frame. */
kernel void match_blocks(global const uchar *frame, global const uchar *other, global uint *costs,
                         int pitch)
{
   int corner = get_global_id(1) * 8 * pitch + get_global_id(0) * 8;
   uint best = UINT_MAX;
   for (int shift = 0; shift < 16; shift++) {
      uint cost = 0;
      for (int y = 0; y < 8; y++) {
         for (int x = 0; x < 8; x++)
            cost += abs_diff(frame[corner + y * pitch + x], other[corner + (y + shift / 4) * pitch + x + shift % 4]);
      }
      best = min(best, cost);
   }
   costs[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}

typedef struct {
   uint feature;
   float value; /* A threshold, or in a leaf the score. */
} tree_node;

/* Sums the scores of complete decision trees of 255 nodes. */
kernel void score_forest(global const float *samples, global const tree_node *nodes, int trees,
                         global float *scores)
{
   global const float *sample = samples + get_global_id(0) * 16;
   float score = 0.0f;
   for (int tree = 0; tree < trees; tree++, nodes += 255) {
      int node = 0;
      while (node < 127)
         node = 2 * node + 1 + (sample[nodes[node].feature] > nodes[node].value);
      score += nodes[node].value;
   }
   scores[get_global_id(0)] = score;
}

/* Sums what a detector saw of each pixel from all angles, with linear interpolation. */
kernel void back_project(global const float *sinogram, constant float2 *directions, int angles,
                         global float *picture, int n)
{
   int x = get_global_id(0), y = get_global_id(1);
   float sum = 0.0f;
   for (int angle = 0; angle < angles; angle++) {
      float t = dot((float2)(x - n / 2, y - n / 2), directions[angle]) + n;
      int cell = (int)t;
      global const float *row = sinogram + angle * (2 * n + 2);
      sum += mix(row[cell], row[cell + 1], t - cell);
   }
   picture[y * n + x] = sum;
}

/* The nearest of many 256-bit fingerprints. */
kernel void nearest_fingerprint(global const ulong4 *queries, global const ulong4 *library, int count,
                                global uint *distances)
{
   ulong4 query = queries[get_global_id(0)];
   uint best = 256;
   for (int i = 0; i < count; i++) {
      ulong4 bits = popcount(query ^ library[i]);
      best = min(best, (uint)(bits.x + bits.y + bits.z + bits.w));
   }
   distances[get_global_id(0)] = best;
}

/* Integrates damped pendulums by the midpoint method. */
kernel void swing_pendulums(global const float2 *starts, global float2 *ends, int steps, float dt)
{
   float2 state = starts[get_global_id(0)];
   for (int i = 0; i < steps; i++) {
      float2 middle = state + 0.5f * dt * (float2)(state.y, -sin(state.x) - 0.1f * state.y);
      state += dt * (float2)(middle.y, -sin(middle.x) - 0.1f * middle.y);
   }
   ends[get_global_id(0)] = state;
}

/* Smooths a picture, but not across its edges. The input has a border of two pixels. */
kernel void bilateral(global const float *in, global float *out, int n)
{
   int x = get_global_id(0), y = get_global_id(1), pitch = n + 4;
   float centre = in[(y + 2) * pitch + x + 2], sum = 0.0f, total = 0.0f;
   for (int dy = -2; dy <= 2; dy++) {
      for (int dx = -2; dx <= 2; dx++) {
         float value = in[(y + dy + 2) * pitch + x + dx + 2];
         float weight = exp(-0.2f * (dx * dx + dy * dy) - 8.0f * (value - centre) * (value - centre));
         sum += weight * value;
         total += weight;
      }
   }
   out[y * n + x] = sum / total;
}

/* Places each group's keys by their lowest two bits, keeping their order, as a radix sort does. */
kernel void split_by_digit(global const uint *in, global uint *out)
{
   local uint counts[128];
   uint id = get_local_id(0), key = in[get_global_id(0)], shift = 8 * (key & 3);
   /* Four counters of 8 bits share a word. */
   counts[id] = 1u << shift;
   for (uint step = 1; step < 128; step *= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint sum = counts[id] + (id >= step ? counts[id - step] : 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      counts[id] = sum;
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   uint starts = counts[127] * 0x01010100u;
   out[get_group_id(0) * 128 + (((starts + counts[id]) >> shift) & 255) - 1] = key;
}
