#include "nbody.h"

// Moves body `self` by one step, if that is below `end`. The whole block must call it.
static void move_body(global const float4 *in, global float4 *out, global float4 *velocities,
                      local float4 *tile, int count, int self, int end) {
  int lane = get_local_id(0);
  float4 body = self < end ? in[self] : 0;
  float4 pull = 0;
  for (int start = 0; start < count; start += BODIES_PER_BLOCK) {
    tile[lane] = start + lane < count ? in[start + lane] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (int other = 0; other < BODIES_PER_BLOCK; other++) {
      float3 d = tile[other].xyz - body.xyz;
      float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + SOFTENING);
      pull.xyz += d * (tile[other].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (self < end) {
    float4 velocity = velocities[self] + pull * (TIME_STEP / count);
    velocities[self] = velocity;
    out[self] = (float4)(body.xyz + velocity.xyz * TIME_STEP, body.w);
  }
}
