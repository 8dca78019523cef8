/* A trefoil knot of glossy beads above a chequered floor. */

#define BEAD_RADIUS 0.36f
#define KNOT_RADIUS (3.2f + BEAD_RADIUS)
#define FLOOR_HEIGHT -3.5f
#define LIGHT ((float3)(-0.48f, 0.64f, -0.6f))

/* A bead is a centre, and its angle along the knot. */
kernel void thread_beads(global float4 *beads)
{
   float t = 2.0f * M_PI_F * get_global_id(0) / get_global_size(0);
   beads[get_global_id(0)] =
      (float4)(sin(t) + 2.0f * sin(2.0f * t), cos(t) - 2.0f * cos(2.0f * t), -sin(3.0f * t), t);
}

/* Positive if the line passes through the sphere: the square of half the chord. */
float penetration(float3 to_centre, float3 direction, float radius)
{
   float along = dot(to_centre, direction);
   return along * along - dot(to_centre, to_centre) + radius * radius;
}

/* Returns the nearest bead on the ray, or -1. */
int trace(constant float4 *beads, int count, float3 origin, float3 direction, float *nearest)
{
   int hit = -1;
   *nearest = INFINITY;
   if (penetration(-origin, direction, KNOT_RADIUS) < 0.0f)
      return hit;
   for (int i = 0; i < count; i++) {
      float3 to_centre = beads[i].xyz - origin;
      float depth = penetration(to_centre, direction, BEAD_RADIUS);
      if (depth > 0.0f) {
         float t = dot(to_centre, direction) - sqrt(depth);
         if (t > 1e-3f && t < *nearest) {
            *nearest = t;
            hit = i;
         }
      }
   }
   return hit;
}

float3 sky(float3 direction)
{
   return mix((float3)(0.75f, 0.82f, 0.9f), (float3)(0.15f, 0.3f, 0.7f), fmax(direction.y, 0.0f));
}

float3 shade(constant float4 *beads, int count, float3 origin, float3 direction)
{
   float3 colour = 0.0f;
   float weight = 1.0f, t;
   for (int bounce = 0; bounce < 3; bounce++) {
      int bead = trace(beads, count, origin, direction, &t);
      float3 normal, paint;
      if (bead >= 0) {
         origin += t * direction;
         normal = normalize(origin - beads[bead].xyz);
         paint = 0.5f + 0.48f * cos(beads[bead].w + (float3)(0.0f, 2.1f, 4.2f));
         paint *= paint;
      } else if (direction.y < -1e-3f) {
         t = (FLOOR_HEIGHT - origin.y) / direction.y;
         origin += t * direction;
         normal = (float3)(0.0f, 1.0f, 0.0f);
         int2 square = convert_int2_rtn(0.5f * origin.xz);
         paint = (square.x ^ square.y) & 1 ? 0.55f : 0.25f;
         float haze = smoothstep(12.0f, 50.0f, t);
         colour += weight * haze * sky(direction);
         weight *= 1.0f - haze;
      } else {
         break;
      }

      direction -= 2.0f * dot(direction, normal) * normal;
      float3 lit = 0.2f * paint;
      if (trace(beads, count, origin, LIGHT, &t) < 0)
         lit += paint * fmax(dot(normal, LIGHT), 0.0f) + pown(fmax(dot(direction, LIGHT), 0.0f), 64);
      colour += 0.85f * weight * lit;
      weight *= 0.15f;
   }
   return colour + weight * sky(direction);
}

kernel void render(constant float4 *beads, int count, global uchar *pixels)
{
   const float3 eye = (float3)(0.0f, 1.6f, -12.0f), forward = (float3)(0.0f, -0.2f, 0.98f);
   const float3 right = (float3)(1.0f, 0.0f, 0.0f), down = cross(right, forward);
   int x = get_global_id(0), y = get_global_id(1);
   float2 size = (float2)(get_global_size(0), get_global_size(1));

   float3 sum = 0.0f;
   for (int i = 0; i < 4; i++) {
      float2 pixel = (float2)(x + 0.25f + 0.5f * (i % 2), y + 0.25f + 0.5f * (i / 2));
      float2 view = 0.7f * (pixel - 0.5f * size) / size.y;
      sum += shade(beads, count, eye, normalize(forward + view.x * right + view.y * down));
   }
   vstore3(convert_uchar3_sat_rte(255.0f * powr(sum / 4.0f, (float3)(1.0f / 2.2f))),
           y * get_global_size(0) + x, pixels);
}
