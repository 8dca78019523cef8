#include <stdlib.h>
#include <string.h>

#include "cases.h"

static void
wave_step(unsigned side)
{
   const size_t n = side;
   const float *now = job_random_floats(n * n, -1, 1), *before = job_random_floats(n * n, -1, 1);
   const float *speed = job_random_floats(n * n, 0.1f, 0.3f);
   float *next = job_output_floats(n * n);
   for (size_t y = 2; y < n - 2; y++) {
      for (size_t i = y * n + 2; i < (y + 1) * n - 2; i++) {
         float near = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
         float far = now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n];
         next[i] = 2 * now[i] - before[i] + speed[i] * (16 * near - far - 60 * now[i]) / 12;
      }
   }
   job_launch("wave_step", GLOBAL(n, n), LOCAL(16, 8), "aaaai", now, before, speed, next, side);
}

static void
fir_filter(unsigned n)
{
   enum {
      TAPS = 48
   };
   const cl_short *samples = (cl_short *)job_random_uints((n + TAPS) / 2, 0);
   const cl_short *taps = (cl_short *)job_random_uints(TAPS / 2, 0);
   cl_uint *out = job_output_uints(n);
   for (size_t i = 0; i < n; i++) {
      for (size_t k = 0; k < TAPS; k++)
         out[i] += samples[i + k] * taps[k] >> 8;
   }
   job_launch("fir_filter", GLOBAL(n), LOCAL(256), "aaia", samples, taps, TAPS, out);
}

static void
binomial_option(unsigned n)
{
   enum {
      LEAVES = 255
   };
   const float *strikes = job_random_floats(n, 0.8f, 1.2f);
   float *prices = job_output_floats(n);
   for (size_t option = 0; option < n; option++) {
      float values[LEAVES];
      for (int i = 0; i < LEAVES; i++)
         values[i] = fmaxf(expf(0.01f * (float)(2 * i - LEAVES + 1)) - strikes[option], 0);
      for (int level = LEAVES - 1; level > 0; level--) {
         for (int i = 0; i < level; i++)
            values[i] = 0.499f * values[i] + 0.5f * values[i + 1];
      }
      prices[option] = values[0];
   }
   job_launch("binomial_option", GLOBAL((size_t)n * LEAVES), LOCAL(LEAVES), "aal", strikes, prices,
              LEAVES * sizeof(float));
}

static void
match_blocks(unsigned side)
{
   const size_t n = side, pitch = 8 * n + 8;
   const cl_uchar *frame = job_random_bytes(pitch * pitch),
                  *other = job_random_bytes(pitch * pitch);
   cl_uint *costs = job_output_uints(n * n);
   for (size_t block = 0; block < n * n; block++) {
      for (size_t shift = 0; shift < 16; shift++) {
         cl_uint cost = 0;
         for (size_t k = 0; k < 64; k++) {
            size_t pixel = (block / n * 8 + k / 8) * pitch + block % n * 8 + k % 8;
            cost += abs(frame[pixel] - other[pixel + shift / 4 * pitch + shift % 4]);
         }
         costs[block] = shift && costs[block] < cost ? costs[block] : cost;
      }
   }
   job_launch("match_blocks", GLOBAL(n, n), ANY_LOCAL, "aaai", frame, other, costs, (int)pitch);
}

static void
score_forest(unsigned n)
{
   const size_t trees = 16, size = 255, features = 16;
   const float *samples = job_random_floats(n * features, 0, 1);
   float *nodes = job_random_floats(2 * trees * size, 0, 1), *scores = job_output_floats(n);
   cl_uint *feature_of = malloc(trees * size * sizeof(*feature_of));
   for (size_t node = 0; node < trees * size; node++) {
      feature_of[node] = (cl_uint)(nodes[2 * node] * 15.9f);
      memcpy(&nodes[2 * node], &feature_of[node], sizeof(*feature_of));
   }
   for (size_t i = 0; i < n * trees; i++) {
      size_t root = i % trees * size, node = 0;
      while (node < size / 2)
         node = 2 * node + 1 +
                (samples[i / trees * features + feature_of[root + node]] >
                 nodes[2 * (root + node) + 1]);
      scores[i / trees] += nodes[2 * (root + node) + 1];
   }
   free(feature_of);
   job_launch("score_forest", GLOBAL(n), LOCAL(64), "aaia", samples, nodes, (int)trees, scores);
}

static void
back_project(unsigned side)
{
   const size_t n = side, angles = 60, cells = 2 * n + 2;
   float *sinogram = job_input(angles * cells * sizeof(float)),
         *directions = job_input(2 * angles * sizeof(float));
   float *picture = job_output_floats(n * n);
   for (size_t angle = 0; angle < angles; angle++) {
      directions[2 * angle] = cosf(0.05f * (float)angle);
      directions[2 * angle + 1] = sinf(0.05f * (float)angle);
      for (size_t cell = 0; cell < cells; cell++)
         sinogram[angle * cells + cell] = sinf(0.03f * (float)(cell + 7 * angle));
   }
   for (size_t y = 0; y < n; y++) {
      for (size_t i = 0; i < n * angles; i++) {
         const float *direction = directions + 2 * (i % angles),
                     *row = sinogram + i % angles * cells;
         size_t x = i / angles;
         double t = ((double)x - 0.5 * side) * direction[0] +
                    ((double)y - 0.5 * side) * direction[1] + side;
         size_t cell = (size_t)t;
         picture[y * n + x] +=
            (float)(row[cell] + (row[cell + 1] - row[cell]) * (t - (double)cell));
      }
   }
   job_launch("back_project", GLOBAL(n, n), LOCAL(16, 16), "aaiai", sinogram, directions,
              (int)angles, picture, side);
}

static void
nearest_fingerprint(unsigned n)
{
   const size_t count = 256, words = 8;
   const cl_uint *queries = job_random_uints(n * words, 0),
                 *library = job_random_uints(count * words, 0);
   cl_uint *distances = job_output_uints(n);
   for (size_t i = 0; i < n * count; i++) {
      cl_uint distance = 0, *best = &distances[i / count];
      for (size_t word = 0; word < words; word++)
         distance += __builtin_popcount(queries[i / count * words + word] ^
                                        library[i % count * words + word]);
      *best = i % count && *best < distance ? *best : distance;
   }
   job_launch("nearest_fingerprint", GLOBAL(n), ANY_LOCAL, "aaia", queries, library, (int)count,
              distances);
}

static void
swing_pendulums(unsigned n)
{
   enum {
      STEPS = 24
   };
   const float dt = 0.05f, *starts = job_random_floats((size_t)2 * n, -2, 2);
   float *ends = job_output_floats((size_t)2 * n);
   for (size_t i = 0; i < (size_t)2 * n; i += 2) {
      float angle = starts[i], speed = starts[i + 1];
      for (int step = 0; step < STEPS; step++) {
         float middle_angle = angle + dt / 2 * speed,
               middle_speed = speed - dt / 2 * (sinf(angle) + speed / 10);
         angle += dt * middle_speed;
         speed -= dt * (sinf(middle_angle) + middle_speed / 10);
      }
      ends[i] = angle;
      ends[i + 1] = speed;
   }
   job_launch("swing_pendulums", GLOBAL(n), LOCAL(64), "aaif", starts, ends, STEPS, dt);
}

static void
bilateral(unsigned side)
{
   const long n = side, pitch = n + 4;
   const float *in = job_random_floats(pitch * pitch, 0, 1);
   float *out = job_output_floats(n * n);
   for (long i = 0; i < n * n; i++) {
      const float *centre = in + (i / n + 2) * pitch + i % n + 2;
      float sum = 0, total = 0;
      for (long k = 0; k < 25; k++) {
         long dx = k % 5 - 2, dy = k / 5 - 2;
         float value = centre[dy * pitch + dx];
         float weight =
            expf(-0.2f * (float)(dx * dx + dy * dy) - 8 * (value - *centre) * (value - *centre));
         sum += weight * value;
         total += weight;
      }
      out[i] = sum / total;
   }
   job_launch("bilateral", GLOBAL(n, n), LOCAL(8, 8), "aai", in, out, side);
}

static void
split_by_digit(unsigned n)
{
   enum {
      GROUP = 128
   };
   const cl_uint *in = job_random_uints(n, 0);
   cl_uint *out = job_output_uints(n), *next = out;
   for (size_t first = 0; first < n; first += GROUP) {
      for (cl_uint i = 0; i < 4 * GROUP; i++) {
         if (in[first + i % GROUP] % 4 == i / GROUP)
            *next++ = in[first + i % GROUP];
      }
   }
   job_launch("split_by_digit", GLOBAL(n), LOCAL(GROUP), "aa", in, out);
}

static const struct kernel kernels[] = {
   {"wave-step", wave_step, {112, 1104, 6144}, 1e-5},
   {"fir-filter", fir_filter, {1 << 12, 1 << 19, 1 << 24}},
   {"binomial-option", binomial_option, {4, 256, 16384}, 1e-4},
   {"match-blocks", match_blocks, {12, 120, 768}},
   {"score-forest", score_forest, {1 << 8, 1 << 15, 1 << 20}, 1e-5},
   {"back-project", back_project, {32, 384, 2048}, 2e-3},
   {"nearest-fingerprint", nearest_fingerprint, {1 << 8, 1 << 14, 1 << 19}},
   {"swing-pendulums", swing_pendulums, {1 << 9, 1 << 16, 1 << 21}, 1e-4},
   {"bilateral", bilateral, {48, 480, 2048}, 1e-5},
   {"split-by-digit", split_by_digit, {1 << 13, 1 << 19, 1 << 24}},
   {0},
};

KERNEL_FAMILY(science, kernels);
