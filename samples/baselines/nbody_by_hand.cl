// One step of all-pairs gravity, for the bodies from `first` up to `end`.
#include "../nbody/gravity.cl"

kernel void advance_range(global const float4 *in, global float4 *out, global float4 *velocities,
                          int count, int first, int end) {
  local float4 tile[BODIES_PER_BLOCK];
  move_body(in, out, velocities, tile, count, first + get_global_id(0), end);
}
