#include "cases.h"

#define SPHERE_COUNT 24

typedef float vector __attribute__((vector_size(4 * sizeof(float))));

/* Ignores the fourth component. */
static float
dot(vector a, vector b)
{
   return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static vector
normalize(vector v)
{
   return v / sqrtf(dot(v, v));
}

static void
nbody(unsigned n)
{
   const float softening = 0.01f;
   const vector *bodies = (const vector *)job_random_floats(4 * n, 0, 1);
   vector *accelerations = (vector *)job_output_floats(4 * n);
   for (size_t i = 0; i < n; i++) {
      vector sum = {0};
      for (size_t k = 0; k < n; k++) {
         vector offset = bodies[k] - bodies[i];
         float squared = dot(offset, offset) + softening;
         sum += offset * (bodies[k][3] / (squared * sqrtf(squared)));
      }
      accelerations[i] = sum / (float)n;
      accelerations[i][3] = 0;
   }
   job_launch("nbody", GLOBAL(n), LOCAL(128), "aalif", bodies, accelerations, 128 * sizeof(vector),
              n, softening);
}

static const vector *
trace(const vector *spheres, vector origin, vector direction, float *nearest)
{
   const vector *hit = NULL;
   *nearest = INFINITY;
   for (const vector *sphere = spheres; sphere < &spheres[SPHERE_COUNT]; sphere++) {
      vector to_centre = *sphere - origin;
      float along = dot(to_centre, direction), radius = (*sphere)[3];
      float depth = along * along - dot(to_centre, to_centre) + radius * radius;
      float t = depth > 0 ? along - sqrtf(depth) : 0;
      if (t > 1e-2f && t < *nearest) {
         *nearest = t;
         hit = sphere;
      }
   }
   return hit;
}

static float
shade(const vector *spheres, vector origin, vector direction, int bounces)
{
   const vector light = {0.48f, 0.64f, -0.6f};
   float t;
   const vector *hit = trace(spheres, origin, direction, &t);
   if (!hit)
      return 0.3f + 0.2f * direction[1];
   origin += t * direction;
   vector normal = normalize(origin - *hit);
   vector mirrored = direction - 2 * dot(direction, normal) * normal;
   float direct = trace(spheres, origin, light, &t) ? 0 : fmaxf(dot(normal, light), 0);
   return direct + (bounces > 1 ? shade(spheres, origin, mirrored, bounces - 1) / 2 : 0);
}

static void
ray_trace(unsigned n)
{
   vector *spheres = (vector *)job_random_floats(4 * SPHERE_COUNT, -3, 3);
   for (size_t i = 0; i < SPHERE_COUNT; i++)
      spheres[i][3] = 0.7f + spheres[i][3] / 10;
   float *picture = job_output_floats(n * n);
   for (unsigned y = 0; y < n; y++) {
      for (unsigned x = 0; x < n; x++) {
         vector direction = {(float)x / (float)n - 0.5f, (float)y / (float)n - 0.5f, 1};
         picture[y * n + x] = shade(spheres, (vector){0, 0, -8}, normalize(direction), 3);
      }
   }
   job_launch("ray_trace", GLOBAL(n, n), LOCAL(16, 8), "aiai", spheres, SPHERE_COUNT, picture, n);
}

static const struct kernel kernels[] = {
   {"nbody", nbody, {256, 3072, 32768}, 1e-4},
   {"ray-trace", ray_trace, {64, 512, 4096}, 2e-3, .outliers = 0.002},
   {0},
};

KERNEL_FAMILY(physics, kernels);
