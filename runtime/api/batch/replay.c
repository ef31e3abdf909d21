#include "runtime/api/batch/replay.h"

#include "runtime/api/schedule/layouts.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/memory/placement.h"
#include "runtime/submit/playback.h"
#include "support/array_values.h"
#include "support/hash.h"
#include "support/sightings.h"

enum { MOST_RECORDINGS = 32, FAMILIAR_LAUNCHES = 64 };

typedef struct recording {
  char *key;
  uint64_t hash, last_use;
  gs_placement *placements;
  gs_seal *seals;
  char *arguments; ///< The batch's, as the tape has them.
  gs_task_result *results;
  gs_tape tape;
  gs_traffic traffic;
} recording;

static recording *recordings;
static gs_sightings orders_of_kernels, keys;
static gs_tape scratch_tape;
static uint64_t uses;

static void drop(recording *entry) {
  arrfree(entry->key);
  gs_placements_free(&entry->placements);
  arrfree(entry->seals);
  arrfree(entry->arguments);
  arrfree(entry->results);
  gs_tape_free(&entry->tape);
  arrdelswap(recordings, entry - recordings);
}

void gs_recordings_forget(void) {
  while (arrlen(recordings) > 0)
    drop(recordings);
  arrfree(recordings);
  gs_tape_free(&scratch_tape);
}

/// The other devices' copies of a variable stay current while its version stays the same.
static uint64_t version_of_variables(const gs_batch *batch) {
  uint64_t version = 0;
  GS_EACH (task, batch->tasks)
    if (task->kernel)
      GS_EACH (variable, task->kernel->variables) {
        if (version == 0)
          gs_variables_review(batch->stream);
        version += gs_variable_version(*variable);
      }
  return version;
}

static const char *key_of(const gs_batch *batch) {
  static char *key;
  const uint64_t state[] = {batch->stream->lanes[0]->id, version_of_variables(batch)};
  GS_CLEAR(key);
  GS_APPEND(key, (const char *)state, sizeof state);
  gs_tasks_add_key(&key, batch, batch->tasks, arrlen(batch->tasks));
  return key;
}

static bool still_applies(const recording *entry) {
  GS_EACH (seal, entry->seals)
    if (!gs_seal_is_intact(*seal))
      return false;
  return gs_placements_match(entry->placements);
}

/// Arguments that no footprint depends on may differ. A part has them where the kernel does.
static void patch(gs_node *node, const char *old, const char *fresh, int size) {
  for (int i = 0; i < size; i++)
    if (old[i] != fresh[i])
      node->arguments[i] = fresh[i];
}

static void patch_arguments(recording *entry, const gs_batch *batch) {
  gs_node *node = entry->tape.nodes;
  GS_EACH (task, batch->tasks)
    for (; node < entry->tape.nodes + entry->results[task - batch->tasks].end_node; node++)
      if (task->kernel && (node->function == task->function ||
                           node->function == task->kernel->part.handles[node->device]))
        patch(node, entry->arguments + task->first_argument,
              batch->arguments + task->first_argument, task->kernel->summary->argument_bytes);
  GS_ASSIGN(entry->arguments, batch->arguments);
  entry->tape.version++;
}

static CUresult replay(recording *entry, gs_batch *batch) {
  entry->last_use = ++uses;
  batch->was_replayed = true;
  gs_timetable_clear();
  if (!GS_SAME(entry->arguments, batch->arguments))
    patch_arguments(entry, batch);
  GS_TRY(gs_tape_play(batch->stream, &entry->tape, true));
  gs_placements_apply(entry->placements);
  gs_report_add_traffic(&entry->traffic);
  GS_ASSIGN(batch->results, entry->results);
  GS_EACH (task, batch->tasks)
    if (task->kernel)
      gs_count_launch(task->kernel, entry->results[task - batch->tasks].outcome);
  return CUDA_SUCCESS;
}

/// `*is_whole` says whether the tape has all of the batch.
static CUresult write_tape(gs_batch *batch, bool *is_whole) {
  gs_timetable_clear();
  gs_tape_start(&scratch_tape);
  CUresult result = gs_tasks_run(batch, &scratch_tape);
  gs_timetable_clear();
  *is_whole = gs_tape_stop();
  return result == CUDA_SUCCESS ? scratch_tape.early_result : result;
}

static CUresult run_through_tape(gs_batch *batch) {
  bool is_whole = false;
  GS_TRY(write_tape(batch, &is_whole));
  return is_whole ? gs_tape_play(batch->stream, &scratch_tape, false) : CUDA_SUCCESS;
}

static bool is_settled(const gs_batch *batch) {
  GS_EACH (result, batch->results)
    if (!result->outcome.is_settled)
      return false;
  return true;
}

static void keep(recording entry, const gs_batch *batch, const char *key) {
  if (arrlen(recordings) == MOST_RECORDINGS) {
    recording *oldest = recordings;
    GS_EACH (other, recordings)
      oldest = other->last_use < oldest->last_use ? other : oldest;
    drop(oldest);
  }
  GS_ASSIGN(entry.key, key);
  GS_ASSIGN(entry.seals, batch->seals);
  GS_ASSIGN(entry.arguments, batch->arguments);
  GS_ASSIGN(entry.results, batch->results);
  entry.last_use = ++uses;
  entry.tape = scratch_tape;
  scratch_tape = (gs_tape){0};
  arrput(recordings, entry);
}

static CUresult record(gs_batch *batch, const char *key, uint64_t hash) {
  recording entry = {.hash = hash};
  bool is_whole = false;
  gs_report_traffic_since(&entry.traffic);
  gs_placements_watch();
  CUresult result = write_tape(batch, &is_whole);
  entry.placements = gs_placements_finish();
  gs_report_traffic_since(&entry.traffic);
  bool is_kept = is_whole && is_settled(batch);
  // One that leaves the data where it found it can follow itself.
  if (result == CUDA_SUCCESS && is_whole)
    result = gs_tape_play(batch->stream, &scratch_tape,
                          is_kept && gs_placements_match(entry.placements));
  if (result == CUDA_SUCCESS && is_kept)
    keep(entry, batch, key);
  else
    gs_placements_free(&entry.placements);
  return result;
}

/// Call by call, such a batch starts idle devices at once, and still stays ahead of them.
static bool outlasts_its_calls(const gs_batch *batch) {
  static const double longest_call = 20e-6;
  const gs_kernel *first = batch->tasks->kernel;
  return batch->is_full && !batch->follows_full && first &&
         first->instructions / gs_devices.instructions_per_second / gs_crew.count >
             longest_call * gs_crew.count;
}

/// A graph cannot be timed, and it ends before the next begins. Long whole launches gain nothing
/// from one, and may overlap those of other batches.
static bool is_better_by_calls(const gs_batch *batch) {
  static const double long_launch = 40e-6;
  double whole_seconds = 0;
  bool wants_timing = false;
  for (const gs_task *task = batch->tasks; task < batch->tasks + arrlen(batch->tasks); task++) {
    if (!task->kernel)
      continue;
    if (task == batch->tasks || task->kernel != task[-1].kernel) {
      gs_pace_review(&task->kernel->pace, false);
      wants_timing |= gs_layout_wants_timing(task->kernel);
    }
    whole_seconds += task->kernel->pace.expected;
  }
  return wants_timing || whole_seconds > long_launch * (double)arrlen(batch->tasks);
}

CUresult gs_batch_run(gs_batch *batch) {
  if (is_better_by_calls(batch))
    return gs_tasks_run(batch, NULL);
  const char *key = key_of(batch);
  uint64_t hash = gs_key_hash(key), order = 0;
  GS_EACH (entry, recordings)
    if (entry->hash == hash && GS_SAME(entry->key, key) && still_applies(entry))
      return replay(entry, batch);
  bool is_familiar = true;
  GS_EACH (task, batch->tasks) {
    order = gs_hash(order, (uint64_t)task->kernel);
    is_familiar &= !task->kernel || task->kernel->record->launches > FAMILIAR_LAUNCHES;
  }
  bool recurs = gs_has_sighted(&keys, hash);
  // A tape keeps the devices waiting until all of it is planned.
  if ((!gs_has_sighted(&orders_of_kernels, order) && !is_familiar) || outlasts_its_calls(batch))
    return gs_tasks_run(batch, NULL);
  return recurs ? record(batch, key, hash) : run_through_tape(batch);
}
