/* A body is a position and a mass. Groups share tiles of bodies through local memory. */
kernel void nbody(global const float4 *bodies, global float4 *accelerations, local float4 *tile,
                  int n, float softening)
{
   int id = get_local_id(0), size = get_local_size(0);
   float3 position = bodies[get_global_id(0)].xyz, sum = 0.0f;
   for (int start = 0; start < n; start += size) {
      tile[id] = bodies[start + id];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = 0; k < size; k++) {
         float3 offset = tile[k].xyz - position;
         float inverse = rsqrt(dot(offset, offset) + softening);
         sum += offset * (tile[k].w * inverse * inverse * inverse);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
   }
   accelerations[get_global_id(0)] = (float4)(sum / n, 0.0f);
}

/* Returns the first sphere that the ray hits, or -1. A sphere is a centre and a radius. */
int trace(constant float4 *spheres, int count, float3 origin, float3 direction, float *nearest)
{
   int hit = -1;
   *nearest = INFINITY;
   for (int i = 0; i < count; i++) {
      float3 to_centre = spheres[i].xyz - origin;
      float along = dot(to_centre, direction);
      float depth = along * along - dot(to_centre, to_centre) + spheres[i].w * spheres[i].w;
      if (depth > 0.0f) {
         float t = along - sqrt(depth);
         if (t > 1e-2f && t < *nearest) {
            *nearest = t;
            hit = i;
         }
      }
   }
   return hit;
}

/* Mirror spheres with shadows, and up to three bounces. */
kernel void ray_trace(constant float4 *spheres, int count, global float *picture, int n)
{
   int x = get_global_id(0), y = get_global_id(1);
   const float3 light = (float3)(0.48f, 0.64f, -0.6f);
   float3 origin = (float3)(0.0f, 0.0f, -8.0f);
   float3 direction = normalize((float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1.0f));
   float brightness = 0.0f, weight = 1.0f, t;
   for (int bounce = 0; bounce < 3; bounce++) {
      int hit = trace(spheres, count, origin, direction, &t);
      if (hit < 0) {
         brightness += weight * (0.3f + 0.2f * direction.y);
         break;
      }
      origin += t * direction;
      float3 normal = normalize(origin - spheres[hit].xyz);
      if (trace(spheres, count, origin, light, &t) < 0)
         brightness += weight * fmax(dot(normal, light), 0.0f);
      direction -= 2.0f * dot(direction, normal) * normal;
      weight *= 0.5f;
   }
   picture[y * n + x] = brightness;
}
