// The runtime's own kernels: strided copies, and merges of what several devices wrote.
#include "runtime/device/helper_job.h"

#include <stdint.h>

// Without __grid_constant__, every thread would copy the job to its stack.
#define KERNEL(name) extern "C" __global__ void name(const __grid_constant__ gs_helper_job job)
#define EACH_ELEMENT(i, job)                                                                       \
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < (job).count; i += gridDim.x * blockDim.x)
#define AT(type, address) (*(type *)(address))
#define INLINE static __device__ __forceinline__

INLINE long offset_of(const gs_helper_job *job, long element) {
  long rest = job->first + element;
  if (job->rank == 0)
    return rest * job->combiner.width;
  long offset = rest % job->row * job->combiner.width;
  rest /= job->row;
  for (int i = 0; i < job->rank - 1; i++) {
    offset += rest % job->counts[i] * job->strides[i];
    rest /= job->counts[i];
  }
  return offset + rest * job->strides[job->rank - 1];
}

INLINE ulong2 load(uint64_t address, int width) {
  if (width == 16)
    return AT(ulong2, address);
  return make_ulong2(width == 8   ? AT(uint64_t, address)
                     : width == 4 ? AT(uint32_t, address)
                     : width == 2 ? AT(uint16_t, address)
                                  : AT(uint8_t, address),
                     0);
}

INLINE void store(uint64_t address, int width, ulong2 value) {
  if (width == 16)
    AT(ulong2, address) = value;
  else if (width == 8)
    AT(uint64_t, address) = value.x;
  else if (width == 4)
    AT(uint32_t, address) = value.x;
  else if (width == 2)
    AT(uint16_t, address) = value.x;
  else
    AT(uint8_t, address) = value.x;
}

INLINE ulong2 load_source(const gs_helper_job *job, int source, long element, long offset) {
  int width = job->combiner.width;
  return load(job->sources[source] + (job->packed_sources >> source & 1 ? element * width : offset),
              width);
}

INLINE uint64_t apply(gs_combiner combiner, uint64_t a, uint64_t b) {
  uint64_t sign = 1UL << (8 * combiner.width - 1);
  switch (combiner.with) {
  case GS_ADD:
    return (a + b) & (sign | (sign - 1));
  case GS_FLOAT_ADD:
    return combiner.width == 8
               ? __double_as_longlong(__longlong_as_double(a) + __longlong_as_double(b))
               : __float_as_uint(__uint_as_float(a) + __uint_as_float(b));
  case GS_SIGNED_MIN:
    return (a ^ sign) < (b ^ sign) ? a : b;
  case GS_SIGNED_MAX:
    return (a ^ sign) > (b ^ sign) ? a : b;
  case GS_UNSIGNED_MIN:
    return a < b ? a : b;
  case GS_UNSIGNED_MAX:
    return a > b ? a : b;
  case GS_AND:
    return a & b;
  case GS_OR:
    return a | b;
  default:
    return a ^ b;
  }
}

/// A kernel of another stream may be updating the same module variable.
INLINE void apply_atomically(gs_combiner combiner, uint64_t address, uint64_t value) {
  for (uint64_t expected = 0, found = load(address, combiner.width).x;;) {
    uint64_t result = apply(combiner, expected = found, value);
    found = combiner.width == 8
                ? atomicCAS(&AT(unsigned long long, address), expected, result)
                : atomicCAS(&AT(uint32_t, address), (uint32_t)expected, (uint32_t)result);
    if (found == expected)
      return;
  }
}

KERNEL(copy_rows) {
  int width = job.combiner.width;
  EACH_ELEMENT (i, job) {
    long offset = offset_of(&job, i);
    store(job.target + (job.packed_target ? i * width : offset), width,
          load_source(&job, 0, i, offset));
  }
}

extern "C" __global__ void move_runs(const __grid_constant__ gs_moves moves) {
  gs_move move = moves.at[blockIdx.y];
  uint64_t bits = move.to | move.from | move.size | 16, wide = move.pattern * 0x100000001UL;
  unsigned width = bits & -bits;
  for (unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * width; at < move.size;
       at += gridDim.x * blockDim.x * width)
    store(move.to + at, width, move.from ? load(move.from + at, width) : make_ulong2(wide, wide));
}

KERNEL(fill_identity) {
  EACH_ELEMENT (i, job) {
    store(job.target + offset_of(&job, i), job.combiner.width, make_ulong2(job.identity, 0));
  }
}

KERNEL(merge_stores) {
  int width = job.combiner.width;
  EACH_ELEMENT (i, job) {
    long offset = offset_of(&job, i);
    ulong2 before = load(job.snapshot + i * width, width), latest = before;
    for (int source = 0; source < job.source_count; source++) {
      ulong2 value = load_source(&job, source, i, offset);
      if (value.x != before.x || value.y != before.y)
        latest = value;
    }
    if (latest.x != before.x || latest.y != before.y)
      store(job.target + offset, width, latest);
  }
}

KERNEL(merge_updates) {
  EACH_ELEMENT (i, job) {
    long offset = offset_of(&job, i);
    uint64_t total = load_source(&job, 0, i, offset).x;
    for (int source = 1; source < job.source_count; source++)
      total = apply(job.combiner, total, load_source(&job, source, i, offset).x);
    // Even adding zero can change bits that no part touched.
    if (total != job.identity)
      apply_atomically(job.combiner, job.target + offset, total);
  }
}
