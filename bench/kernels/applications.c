#include <string.h>

#include "cases.h"

static cl_uint
smaller(cl_uint a, cl_uint b)
{
   return a < b ? a : b;
}

static void
lattice_boltzmann(unsigned side)
{
   static const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
   const size_t n = side;
   const float *in = job_random_floats(9 * n * n, 0.05f, 0.15f);
   float *out = job_output_floats(9 * n * n);
   for (size_t cell = 0; cell < n * n; cell++) {
      double f[9], density = 0, ux = 0, uy = 0;
      for (size_t i = 0; i < 9; i++) {
         f[i] = in[(i * n + (cell / n + n - dy[i]) % n) * n + (cell + n - dx[i]) % n];
         density += f[i];
         ux += dx[i] * f[i];
         uy += dy[i] * f[i];
      }
      for (size_t i = 0; i < 9; i++) {
         double weight = i == 0 ? 4.0 / 9 : i < 5 ? 1.0 / 9 : 1.0 / 36;
         double along = 3 * (dx[i] * ux + dy[i] * uy) / density,
                speed = (ux * ux + uy * uy) / (density * density);
         double rest = weight * density * (1 + along + 0.5 * along * along - 1.5 * speed);
         out[i * n * n + cell] = (float)(f[i] + 1.5 * (rest - f[i]));
      }
   }
   job_launch("lattice_boltzmann", GLOBAL(n, n), LOCAL(32, 4), "aaif", in, out, side, 1.5);
}

static void
shortest_paths(unsigned side)
{
   enum {
      ROUNDS = 8
   };
   const size_t n = side;
   const cl_uint *in = job_random_uints(n * n, 1000);
   cl_uint *out = job_output_uints(n * n);
   const void *spare = job_temporary(n * n * sizeof(*out));
   memcpy(out, in, n * n * sizeof(*out));
   for (unsigned k = 0; k < ROUNDS; k++) {
      /* Row and column k do not change in their own round. */
      for (size_t i = 0; i < n * n; i++)
         out[i] = smaller(out[i], out[i / n * n + k] + out[k * n + i % n]);
      const void *from = k % 2 ? spare : k ? out : in;
      job_launch("relax_paths", GLOBAL(n, n), LOCAL(16, 16), "aaii", from, k % 2 ? out : spare,
                 side, k);
   }
}

static void
breadth_first(unsigned n)
{
   enum {
      MAX_DEGREE = 12
   };
   cl_uint *first_edge = job_random_uints(n + 1, MAX_DEGREE + 1);
   const cl_uint *targets = job_random_uints((size_t)n * MAX_DEGREE, n);
   cl_uchar *frontier = job_random_bytes(n), *visited = job_random_bytes(n),
            *next = job_output_bytes(n);
   for (cl_uint node = 0, edges = 0; node <= n; node++) {
      cl_uint degree = first_edge[node];
      first_edge[node] = edges;
      edges += degree;
   }
   for (size_t node = 0; node < n; node++) {
      frontier[node] = frontier[node] < 64;
      visited[node] = frontier[node] || visited[node] < 96;
   }
   for (size_t node = 0; node < n; node++) {
      for (size_t edge = first_edge[node]; frontier[node] && edge < first_edge[node + 1]; edge++)
         next[targets[edge]] = !visited[targets[edge]];
   }
   job_clear(next);
   job_launch("expand_frontier", GLOBAL(n), LOCAL(256), "aaaaa", first_edge, targets, frontier,
              visited, next);
}

static void
median(unsigned side)
{
   const long n = side;
   const cl_uchar *in = job_random_bytes(n * n);
   cl_uchar *out = job_output_bytes(n * n);
   for (long pixel = 0; pixel < n * n; pixel++) {
      cl_uchar sorted[9];
      for (int i = 0; i < 9; i++) {
         cl_uchar value =
            in[clamp_index(pixel / n + i / 3 - 1, n) * n + clamp_index(pixel % n + i % 3 - 1, n)];
         int slot = i;
         for (; slot > 0 && sorted[slot - 1] > value; slot--)
            sorted[slot] = sorted[slot - 1];
         sorted[slot] = value;
      }
      out[pixel] = sorted[4];
   }
   job_launch("median", GLOBAL(n, n), LOCAL(16, 16), "aai", in, out, side);
}

static void
block_transform(unsigned side)
{
   const size_t n = side;
   const float *in = job_random_floats(n * n, -1, 1), *basis = job_random_floats(64, -0.5f, 0.5f);
   float *out = job_output_floats(n * n);
   for (size_t i = 0; i < n * n; i++) {
      size_t x = i % 8, y = i / n % 8;
      const float *block = in + i - x - y * n;
      for (size_t k = 0; k < 64; k++)
         out[i] += block[k / 8 * n + k % 8] * basis[x * 8 + k % 8] * basis[y * 8 + k / 8];
   }
   job_launch("block_transform", GLOBAL(n, n), LOCAL(8, 8), "aaai", in, basis, out, side);
}

static void
edit_distance(unsigned n)
{
   enum {
      WORD = 32,
      QUERY = 24
   };
   const cl_uchar *words = job_random_bytes((size_t)n * WORD), *query = job_random_bytes(QUERY);
   cl_uint *distances = job_output_uints(n);
   for (size_t word = 0; word < n; word++) {
      cl_uint table[WORD + 1][QUERY + 1];
      for (cl_uint i = 0; i <= WORD; i++) {
         for (cl_uint j = 0; j <= QUERY; j++) {
            table[i][j] = i + j;
            if (i && j) {
               bool differ = words[word * WORD + i - 1] % 4 != query[j - 1] % 4;
               table[i][j] = smaller(smaller(table[i - 1][j], table[i][j - 1]) + 1,
                                     table[i - 1][j - 1] + differ);
            }
         }
      }
      distances[word] = table[WORD][QUERY];
   }
   job_launch("edit_distance", GLOBAL(n), LOCAL(64), "aaia", words, query, QUERY, distances);
}

static void
cipher_blocks(unsigned n)
{
   static const unsigned rotations[] = {16, 12, 8, 7};
   const cl_uint *key = job_random_uints(16, 0);
   cl_uint *stream = job_output_uints((size_t)16 * n);
   for (size_t block = 0; block < n; block++) {
      cl_uint state[16];
      memcpy(state, key, sizeof(state));
      state[12] += block;
      /* Row r has turned by r in each round, and so is back in place after the twentieth. */
      for (unsigned i = 0; i < 20 * 4; i++) {
         cl_uint *x[4];
         for (unsigned row = 0; row < 4; row++)
            x[row] = &state[4 * row + (i + i / 4 * row) % 4];
         for (unsigned step = 0; step < 4; step++) {
            cl_uint *sum = x[step % 2 ? 2 : 0], *mixed = x[step % 2 ? 1 : 3];
            *sum += *x[step % 2 ? 3 : 1];
            *mixed ^= *sum;
            *mixed = *mixed << rotations[step] | *mixed >> (32 - rotations[step]);
         }
      }
      memcpy(stream + 16 * block, state, sizeof(state));
   }
   job_launch("cipher_blocks", GLOBAL(n), ANY_LOCAL, "aa", key, stream);
}

static void
convolution_layer(unsigned side)
{
   const long n = side, channels = 16;
   const float *in = job_random_floats(channels * n * n, -1, 1);
   const float *weights = job_random_floats(channels * channels * 9, -0.2f, 0.2f);
   float *out = job_output_floats(channels * n * n);
   for (long i = 0; i < channels * n * n; i++) {
      float sum = 0;
      for (long k = 0; k < channels * 9; k++) {
         long x = i % n + k % 3 - 1, y = i / n % n + k / 3 % 3 - 1;
         if (x >= 0 && x < n && y >= 0 && y < n)
            sum += in[(k / 9 * n + y) * n + x] * weights[i / (n * n) * channels * 9 + k];
      }
      out[i] = fmaxf(sum, 0);
   }
   job_launch("convolution_layer", GLOBAL(n, n, channels), ANY_LOCAL, "aaaii", in, weights, out,
              side, (int)channels);
}

static void
neighbour_forces(unsigned n)
{
   enum {
      LIST = 32,
      NEARBY = 512
   };
   const float *atoms = job_random_floats((size_t)4 * n, 0, 1.5f);
   cl_uint *neighbours = job_random_uints((size_t)LIST * n, NEARBY);
   float *forces = job_output_floats((size_t)4 * n);
   for (size_t entry = 0; entry < (size_t)LIST * n; entry++) {
      neighbours[entry] = (entry + neighbours[entry]) % n;
      const float *own = atoms + 4 * (entry % n), *other = atoms + (size_t)4 * neighbours[entry];
      float square = 0;
      for (int axis = 0; axis < 3; axis++)
         square += (own[axis] - other[axis]) * (own[axis] - other[axis]);
      for (int axis = 0; square < 1 && axis < 3; axis++)
         forces[4 * (entry % n) + axis] +=
            (own[axis] - other[axis]) * own[3] * other[3] * (1 - square) / (square + 0.1f);
   }
   job_launch("neighbour_forces", GLOBAL(n), LOCAL(128), "aaaii", atoms, neighbours, forces, n,
              LIST);
}

static void
solve_rows(unsigned side)
{
   const size_t n = side;
   const float rate = 0.4f, *in = job_random_floats(n * n, -1, 1);
   float *factors = job_output_floats(n * n), *out = job_output_floats(n * n);
   for (size_t i = 0; i < n * n; i++) {
      float pivot = 1 / (1 + 2 * rate + (i % n ? rate * factors[i - 1] : 0));
      factors[i] = -rate * pivot;
      out[i] = (in[i] + (i % n ? rate * out[i - 1] : 0)) * pivot;
   }
   for (size_t i = n * n; i-- > 0;)
      out[i] -= i % n < n - 1 ? factors[i] * out[i + 1] : 0;
   job_launch("solve_rows", GLOBAL(n), LOCAL(32), "aaaif", in, factors, out, side, rate);
}

static const struct kernel kernels[] = {
   {"lattice-boltzmann", lattice_boltzmann, {64, 480, 3072}, 1e-5},
   {"shortest-paths", shortest_paths, {64, 720, 4096}},
   {"breadth-first", breadth_first, {1 << 12, 1 << 19, 1 << 23}},
   {"median-filter", median, {96, 1200, 8192}},
   {"block-transform", block_transform, {96, 1200, 4096}, 1e-5},
   {"edit-distance", edit_distance, {1 << 8, 1 << 14, 1 << 19}},
   {"cipher-blocks", cipher_blocks, {1 << 9, 1 << 16, 1 << 21}},
   {"convolution-layer", convolution_layer, {16, 112, 448}, 1e-5},
   {"neighbour-forces", neighbour_forces, {1 << 9, 1 << 15, 1 << 20}, 1e-4},
   {"solve-rows", solve_rows, {96, 960, 8160}, 1e-5},
   {0},
};
KERNEL_FAMILY(applications, kernels);
