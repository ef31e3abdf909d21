// One step of all-pairs gravity.
#include "gravity.cl"

kernel void advance(global const float4 *in, global float4 *out, global float4 *velocities,
                    int count) {
  local float4 tile[BODIES_PER_BLOCK];
  move_body(in, out, velocities, tile, count, get_global_id(0), count);
}
