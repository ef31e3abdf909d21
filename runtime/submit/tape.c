#include "runtime/submit/tape.h"

#include "runtime/device/helpers.h"
#include "support/array_values.h"
#include "support/hash.h"

enum { NO_NODE = -1 };

typedef struct past_use {
  gs_use use;
  int node;
  int previous; ///< In its trail.
} past_use;

/// One device's reads, or its writes, of one copy of one buffer.
typedef struct trail {
  int device;
  int latest;
  gs_use hull;
} trail;

typedef struct chain {
  int last;
  gs_moves moves;             ///< Of the last node, if it makes moves.
  int passed[GS_MAX_DEVICES]; ///< The latest node of each device that the chain has waited for.
} chain;

static gs_tape *running;
static past_use *past;
static trail **histories; ///< The trails of each copy that the tape uses.
static int history_count;
static chain chains[GS_MAX_DEVICES];

void gs_tape_start(gs_tape *tape) {
  static uint64_t last_id;
  GS_CLEAR(tape->hulls);
  *tape =
      (gs_tape){.id = ++last_id, .nodes = tape->nodes, .uses = tape->uses, .hulls = tape->hulls};
  running = tape;
  history_count = 0;
  GS_CLEAR(past);
}

bool gs_is_taping(void) {
  return running;
}

uint64_t gs_tape_id(void) {
  return running->id;
}

static void widen(gs_use *hull, const gs_use *use) {
  *hull = (gs_use){.hazards = use->hazards,
                   .begin = hull->hazards ? GS_MIN(hull->begin, use->begin) : use->begin,
                   .end = GS_MAX(hull->end, use->end),
                   .writes = use->writes};
}

static void add_hull(gs_tape *tape, const trail *trails, bool writes) {
  gs_use hull = {0};
  GS_EACH (own, trails)
    if (own->hull.writes == writes)
      widen(&hull, &own->hull);
  if (hull.hazards)
    arrput(tape->hulls, hull);
}

gs_tape *gs_tape_stop(void) {
  gs_tape *tape = running;
  running = NULL;
  for (int i = 0; tape && i < 2 * history_count; i++)
    add_hull(tape, histories[i / 2], i % 2);
  for (ptrdiff_t i = 0; tape && i < tape->count; i++) {
    tape->outline = gs_hash(tape->outline, (uint64_t)tape->nodes[i].function);
    GS_EACH (earlier, tape->nodes[i].after)
      tape->outline = gs_hash(tape->outline, *earlier);
  }
  return tape;
}

void gs_tape_free(gs_tape *tape) {
  for (ptrdiff_t i = 0; i < arrlen(tape->nodes); i++) {
    gs_node_free(&tape->nodes[i]);
    arrfree(tape->uses[i]);
  }
  arrfree(tape->nodes);
  arrfree(tape->uses);
  arrfree(tape->hulls);
}

static trail **trails_of(gs_hazards *hazards) {
  if (hazards->tape_id != running->id) {
    hazards->tape_id = running->id;
    hazards->tape_entry = history_count++;
    if (history_count > arrlen(histories))
      arrput(histories, NULL);
    GS_CLEAR(histories[hazards->tape_entry]);
  }
  return &histories[hazards->tape_entry];
}

static chain *chain_of(int device) {
  chain *own = &chains[device];
  if (!(running->devices >> device & 1)) {
    running->devices |= (uint64_t)1 << device;
    own->last = NO_NODE;
    own->moves.count = 0;
    for (int other = 0; other < gs_devices.count; other++)
      own->passed[other] = NO_NODE;
  }
  return own;
}

/// The latest conflicting node of each device, and of all, but for those that come first anyway.
typedef struct conflicts {
  uint64_t devices;
  int on[GS_MAX_DEVICES];
  int latest;
} conflicts;

static void search_trail(conflicts *found, const trail *own, const gs_use *use, int passed) {
  if (found->devices >> own->device & 1)
    passed = found->on[own->device];
  for (int i = own->latest; i != NO_NODE && past[i].node > passed; i = past[i].previous)
    if (gs_uses_conflict(&past[i].use, use)) {
      found->on[own->device] = past[i].node;
      found->devices |= (uint64_t)1 << own->device;
      found->latest = GS_MAX(found->latest, past[i].node);
      return;
    }
}

static void find_conflicts(conflicts *found, int device, const gs_use *uses, size_t count) {
  chain *own = chain_of(device);
  own->passed[device] = own->last - 1;
  found->devices = 0;
  found->latest = NO_NODE;
  for (const gs_use *use = uses; use < uses + count; use++)
    GS_EACH (earlier, *trails_of(use->hazards))
      if (gs_uses_conflict(&earlier->hull, use))
        search_trail(found, earlier, use, own->passed[earlier->device]);
}

static trail *trail_of(const gs_use *use, int device) {
  trail **all = trails_of(use->hazards);
  GS_EACH (own, *all)
    if (own->device == device && own->hull.writes == use->writes)
      return own;
  arrput(*all, ((trail){.device = device, .latest = NO_NODE}));
  return &arrlast(*all);
}

static void remember(gs_use use, int device, int node) {
  trail *own = trail_of(&use, device);
  use.layout = NULL;
  arrput(running->uses[node], use);
  arrput(past, ((past_use){use, node, own->latest}));
  own->latest = (int)arrlen(past) - 1;
  widen(&own->hull, &use);
}

static void add_node(chain *own) {
  if (running->count == arrlen(running->nodes)) {
    arrput(running->nodes, (gs_node){0});
    arrput(running->uses, NULL);
  }
  gs_node *node = &running->nodes[running->count];
  GS_CLEAR(node->after);
  GS_CLEAR(running->uses[running->count]);
  if (own->last != NO_NODE)
    arrput(node->after, own->last);
  own->last = (int)running->count++;
  own->moves.count = 0;
}

/// Gives the chain's last node its call, and one more command's waits and uses.
static void fill_node(int device, const gs_kernel_call *call, const conflicts *found,
                      const gs_use *uses, size_t count) {
  chain *own = &chains[device];
  gs_node_set(&running->nodes[own->last], device, call);
  for (uint64_t rest = found->devices & ~((uint64_t)1 << device); rest; rest &= rest - 1) {
    int other = __builtin_ctzll(rest);
    arrput(running->nodes[own->last].after, own->passed[other] = found->on[other]);
  }
  for (size_t i = 0; i < count; i++)
    remember(uses[i], device, own->last);
}

void gs_tape_add_kernel(int device, const gs_kernel_call *call, const gs_use *uses, size_t count) {
  conflicts found;
  find_conflicts(&found, device, uses, count);
  add_node(chain_of(device));
  fill_node(device, call, &found, uses, count);
}

CUresult gs_tape_add_move(int device, gs_move move, const gs_use *uses, size_t count) {
  conflicts found;
  find_conflicts(&found, device, uses, count);
  chain *own = chain_of(device);
  bool joins = own->moves.count % GS_MOST_MOVES != 0 && found.latest < own->last;
  gs_moves moves = joins ? own->moves : (gs_moves){0};
  moves.at[moves.count++] = move;
  gs_helper helper;
  GS_TRY(gs_helper_move(&helper, device, &moves));
  if (!joins)
    add_node(own);
  own->moves = moves;
  fill_node(device, &helper.call, &found, uses, count);
  return CUDA_SUCCESS;
}
