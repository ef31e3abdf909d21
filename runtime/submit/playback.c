#include "runtime/submit/playback.h"

#include "runtime/device/graph.h"
#include "runtime/submit/commands.h"
#include "support/array.h"
#include "support/sightings.h"

enum { MOST_GRAPHS = 64 };

typedef struct kept_graph {
  gs_graph graph;
  uint64_t outline;
  uint64_t lane_id; ///< Launches of one graph wait for each other, which two streams must not.
  uint64_t tape_id, tape_version;
  bool is_taken; ///< By a tape that recurs.
  uint64_t last_use;
} kept_graph;

static kept_graph *graphs;
static gs_sightings outlines;
static bool driver_refuses;
static uint64_t devices_used;

uint64_t gs_graphs_devices(void) {
  return devices_used;
}

static void drop(kept_graph *entry) {
  gs_graph_free(&entry->graph);
  arrdelswap(graphs, entry - graphs);
}

void gs_graphs_forget(void) {
  while (arrlen(graphs) > 0)
    drop(graphs);
  arrfree(graphs);
  gs_nodes_forget_functions();
  driver_refuses = false;
}

static kept_graph *find(const gs_tape *tape, const gs_lane *lane) {
  GS_EACH (entry, graphs)
    if (entry->tape_id == tape->id && entry->lane_id == lane->id)
      return entry;
  GS_EACH (entry, graphs)
    if (entry->outline == tape->outline && entry->lane_id == lane->id && !entry->is_taken &&
        gs_graph_fits(&entry->graph, tape->nodes, tape->count))
      return entry;
  return NULL;
}

static void drop_oldest(void) {
  kept_graph *oldest = graphs;
  GS_EACH (entry, graphs)
    oldest = entry->last_use < oldest->last_use ? entry : oldest;
  drop(oldest);
}

/// A graph that holds the tape's nodes; or NULL.
static kept_graph *graph_for(const gs_tape *tape, const gs_lane *lane, bool recurs) {
  // Even a single kernel starts sooner from a graph.
  if (driver_refuses || tape->count == 0)
    return NULL;
  kept_graph *entry = find(tape, lane);
  CUresult result = CUDA_SUCCESS;
  if (!entry) {
    // Building a graph costs about as much as queuing its nodes once.
    if (!gs_has_sighted(&outlines, tape->outline) && !recurs)
      return NULL;
    if (arrlen(graphs) == MOST_GRAPHS)
      drop_oldest();
    arrput(graphs, ((kept_graph){.outline = tape->outline, .lane_id = lane->id}));
    entry = &arrlast(graphs);
    result = gs_graph_build(&entry->graph, tape->nodes, tape->count);
  } else if (entry->tape_id != tape->id || entry->tape_version != tape->version) {
    result = gs_graph_update(&entry->graph, tape->nodes);
  }
  if (result == CUDA_SUCCESS)
    return entry;
  drop(entry);
  driver_refuses = true;
  return NULL;
}

CUresult gs_tape_play(gs_stream *stream, const gs_tape *tape, bool recurs) {
  static uint64_t uses;
  gs_lane *lane = stream->lanes[0];
  kept_graph *entry = graph_for(tape, lane, recurs);
  if (!entry)
    return gs_submit_nodes(stream, tape);
  entry->tape_id = tape->id;
  entry->tape_version = tape->version;
  entry->is_taken = recurs;
  entry->last_use = ++uses;
  devices_used |= tape->devices;
  GS_TRY(gs_submit_begin(stream, 0, tape->hulls, arrlenu(tape->hulls), &lane));
  GS_TRY(gs_graph_launch(&entry->graph, lane->queue));
  gs_submit_end(lane, tape->hulls, arrlenu(tape->hulls));
  return CUDA_SUCCESS;
}
