// Shuffles, votes, matches and reductions within a warp.
#include "runtime/emulator/grid.h"
#include "runtime/emulator/imports.h"
#include "support/array.h"

#include <string.h>

typedef enum direction { UP, DOWN, BFLY, IDX } direction;

/// Laid out so that C returns it in the registers that LLVM uses for { i32, i1 }.
typedef struct flagged {
  uint64_t value, flag;
} flagged;

static uint32_t own_lane(void) {
  return emu_running.rank % EMU_WARP;
}

static flagged shuffle(direction way, uint32_t mask, uint32_t value, uint32_t distance,
                       uint32_t limits) {
  const emu_exchange *all = emu_warp_exchange(mask, value);
  int lane = (int)own_lane(), step = (int)(distance % EMU_WARP), segment = (int)(limits >> 8 & 31);
  int limit = (lane & segment) | ((int)(limits & 31) & ~segment);
  const int sources[] = {[UP] = lane - step,
                         [DOWN] = lane + step,
                         [BFLY] = lane ^ step,
                         [IDX] = (lane & segment) | (step & ~segment)};
  int source = sources[way];
  bool inside = way == UP ? source >= limit : source <= limit;
  return (flagged){inside ? all->values[source] : value, inside};
}

static float shuffle_float(direction way, uint32_t mask, float value, uint32_t distance,
                           uint32_t limits) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits = shuffle(way, mask, bits, distance, limits).value;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

#define DEFINE_SHUFFLES(name, way)                                                                 \
  static flagged name##_integer(uint32_t mask, uint32_t value, uint32_t distance,                  \
                                uint32_t limits) {                                                 \
    return shuffle(way, mask, value, distance, limits);                                            \
  }                                                                                                \
  static float name##_float(uint32_t mask, float value, uint32_t distance, uint32_t limits) {      \
    return shuffle_float(way, mask, value, distance, limits);                                      \
  }

DEFINE_SHUFFLES(up, UP)
DEFINE_SHUFFLES(down, DOWN)
DEFINE_SHUFFLES(bfly, BFLY)
DEFINE_SHUFFLES(idx, IDX)

static uint32_t lanes_with(const emu_exchange *all, uint64_t value) {
  uint32_t lanes = 0;
  for (int lane = 0; lane < EMU_WARP; lane++)
    lanes |= (uint32_t)(all->values[lane] == value) << lane;
  return lanes & all->lanes;
}

static uint32_t ballot(uint32_t mask, bool vote) {
  return lanes_with(emu_warp_exchange(mask, vote), true);
}

static bool vote_any(uint32_t mask, bool vote) {
  return ballot(mask, vote) != 0;
}

static bool vote_all(uint32_t mask, bool vote) {
  return ballot(mask, !vote) == 0;
}

static bool vote_uniform(uint32_t mask, bool vote) {
  return lanes_with(emu_warp_exchange(mask, vote), !vote) == 0;
}

static uint32_t match_64(uint32_t mask, uint64_t value) {
  return lanes_with(emu_warp_exchange(mask, value), value);
}

static uint32_t match_32(uint32_t mask, uint32_t value) {
  return match_64(mask, value);
}

static flagged match_all_64(uint32_t mask, uint64_t value) {
  const emu_exchange *all = emu_warp_exchange(mask, value);
  bool same = lanes_with(all, value) == all->lanes;
  return (flagged){same ? mask : 0, same};
}

static flagged match_all_32(uint32_t mask, uint32_t value) {
  return match_all_64(mask, value);
}

static void synchronise(uint32_t mask) {
  emu_warp_exchange(mask, 0);
}

static uint32_t active_lanes(void) {
  return emu_warp_exchange(0, 0)->lanes;
}

#define DEFINE_REDUCTION(name, type, combined)                                                     \
  static type reduce_##name(type a, uint32_t mask) {                                               \
    const emu_exchange *all = emu_warp_exchange(mask, (uint32_t)a);                                \
    for (uint32_t lane = 0; lane < EMU_WARP; lane++) {                                             \
      type b = (type)all->values[lane];                                                            \
      a = lane != own_lane() && (all->lanes >> lane & 1) ? (combined) : a;                         \
    }                                                                                              \
    return a;                                                                                      \
  }

DEFINE_REDUCTION(add, uint32_t, a + b)
DEFINE_REDUCTION(min, int32_t, GS_MIN(a, b))
DEFINE_REDUCTION(max, int32_t, GS_MAX(a, b))
DEFINE_REDUCTION(umin, uint32_t, GS_MIN(a, b))
DEFINE_REDUCTION(umax, uint32_t, GS_MAX(a, b))
DEFINE_REDUCTION(and, uint32_t, (a & b))
DEFINE_REDUCTION(or, uint32_t, a | b)
DEFINE_REDUCTION(xor, uint32_t, a ^ b)

static uint32_t lanes_equal(void) {
  return 1U << own_lane();
}
static uint32_t lanes_below(void) {
  return lanes_equal() - 1;
}
static uint32_t lanes_up_to(void) {
  return lanes_below() | lanes_equal();
}
static uint32_t lanes_above(void) {
  return ~lanes_up_to();
}
static uint32_t lanes_from(void) {
  return ~lanes_below();
}
static uint32_t warp_size(void) {
  return EMU_WARP;
}
static uint32_t warp_index(void) {
  return emu_running.rank / EMU_WARP;
}

#define WAITING(name, function) {"llvm.nvvm." name, function, true}
#define SHUFFLES(way)                                                                              \
  WAITING("shfl.sync." #way ".i32", way##_integer),                                                \
      WAITING("shfl.sync." #way ".i32p", way##_integer),                                           \
      WAITING("shfl.sync." #way ".f32", way##_float)
#define REDUCTION(name) WAITING("redux.sync." #name, reduce_##name)

const emu_import emu_warp_operations[] = {
    SHUFFLES(up),
    SHUFFLES(down),
    SHUFFLES(bfly),
    SHUFFLES(idx),
    WAITING("vote.ballot.sync", ballot),
    WAITING("vote.any.sync", vote_any),
    WAITING("vote.all.sync", vote_all),
    WAITING("vote.uni.sync", vote_uniform),
    WAITING("match.any.sync.i32", match_32),
    WAITING("match.any.sync.i64", match_64),
    WAITING("match.all.sync.i32p", match_all_32),
    WAITING("match.all.sync.i64p", match_all_64),
    WAITING("bar.warp.sync", synchronise),
    WAITING("activemask", active_lanes),
    REDUCTION(add),
    REDUCTION(min),
    REDUCTION(max),
    REDUCTION(umin),
    REDUCTION(umax),
    REDUCTION(and),
    REDUCTION(or),
    REDUCTION(xor),
    EMU_REGISTER("laneid", own_lane),
    EMU_REGISTER("warpid", warp_index),
    EMU_REGISTER("warpsize", warp_size),
    EMU_REGISTER("lanemask.eq", lanes_equal),
    EMU_REGISTER("lanemask.lt", lanes_below),
    EMU_REGISTER("lanemask.le", lanes_up_to),
    EMU_REGISTER("lanemask.gt", lanes_above),
    EMU_REGISTER("lanemask.ge", lanes_from),
    {0},
};
