// The runtime's own kernels: strided copies, and merges of what several devices wrote.
#include "runtime/device/helper_job.h"

#define EACH_ELEMENT(i, job)                                                                       \
  for (long i = get_global_id(0); i < (job).count; i += get_global_size(0))
#define AT(type, address) (*(global type *)(address))
#define INLINE static inline __attribute__((always_inline))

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

INLINE ulong2 load(ulong address, int width) {
  if (width == 16)
    return AT(ulong2, address);
  return (ulong2)(width == 8   ? AT(ulong, address)
                  : width == 4 ? AT(uint, address)
                  : width == 2 ? AT(ushort, address)
                               : AT(uchar, address),
                  0);
}

INLINE void store(ulong address, int width, ulong2 value) {
  if (width == 16)
    AT(ulong2, address) = value;
  else if (width == 8)
    AT(ulong, address) = value.x;
  else if (width == 4)
    AT(uint, address) = value.x;
  else if (width == 2)
    AT(ushort, address) = value.x;
  else
    AT(uchar, address) = value.x;
}

INLINE ulong2 load_source(const gs_helper_job *job, int source, long element, long offset) {
  int width = job->combiner.width;
  return load(job->sources[source] + (job->packed_sources >> source & 1 ? element * width : offset),
              width);
}

INLINE ulong identity_of(gs_combiner combiner) {
  ulong sign = 1UL << (8 * combiner.width - 1), ones = sign | (sign - 1);
  switch (combiner.with) {
  case GS_FLOAT_ADD: // Adding +0 would change -0.
  case GS_SIGNED_MAX:
    return sign;
  case GS_SIGNED_MIN:
    return sign - 1;
  case GS_UNSIGNED_MIN:
  case GS_AND:
    return ones;
  default:
    return 0;
  }
}

INLINE ulong apply(gs_combiner combiner, ulong a, ulong b) {
  ulong sign = 1UL << (8 * combiner.width - 1);
  switch (combiner.with) {
  case GS_ADD:
    return (a + b) & (sign | (sign - 1));
  case GS_FLOAT_ADD:
    return combiner.width == 8 ? as_ulong(as_double(a) + as_double(b))
                               : as_uint(as_float((uint)a) + as_float((uint)b));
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
INLINE void apply_atomically(gs_combiner combiner, ulong address, ulong value) {
  for (ulong expected = 0, found = load(address, combiner.width).x;;) {
    ulong result = apply(combiner, expected = found, value);
    found = combiner.width == 8
                ? __sync_val_compare_and_swap(&AT(ulong, address), expected, result)
                : __sync_val_compare_and_swap(&AT(uint, address), (uint)expected, (uint)result);
    if (found == expected)
      return;
  }
}

kernel void copy_rows(gs_helper_job job) {
  int width = job.combiner.width;
  EACH_ELEMENT (i, job) {
    long offset = offset_of(&job, i);
    store(job.target + (job.packed_target ? i * width : offset), width,
          load_source(&job, 0, i, offset));
  }
}

kernel void fill_identity(gs_helper_job job) {
  EACH_ELEMENT (i, job) {
    store(job.target + offset_of(&job, i), job.combiner.width, identity_of(job.combiner));
  }
}

kernel void merge_stores(gs_helper_job job) {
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

kernel void merge_updates(gs_helper_job job) {
  EACH_ELEMENT (i, job) {
    long offset = offset_of(&job, i);
    ulong total = load_source(&job, 0, i, offset).x;
    for (int source = 1; source < job.source_count; source++)
      total = apply(job.combiner, total, load_source(&job, source, i, offset).x);
    if (total != identity_of(job.combiner))
      apply_atomically(job.combiner, job.target + offset, total);
  }
}
