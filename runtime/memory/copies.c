#include "runtime/memory/copies.h"

#include "runtime/device/capacity.h"
#include "runtime/memory/coherence.h"
#include "runtime/memory/eviction.h"
#include "runtime/memory/placement.h"
#include "runtime/memory/seals.h"
#include "runtime/memory/stretches.h"
#include "runtime/memory/transfers.h"
#include "runtime/submit/commands.h"
#include "support/array.h"

// A copy engine spends as long on a row as on this many bytes.
enum { NARROWEST_HOST_ROW = 128 };

/// The range, by the device that `rule` selects for each byte.
static gs_patch *patches_of(gs_range range, gs_rule *rule) {
  gs_placements_note(range.buffer);
  gs_map all = gs_range_set(range), places = gs_map_select(range.buffer->holders, all, rule, 0);
  gs_patch *patches = gs_stretches_of(range.buffer, places);
  gs_map_free(&places);
  gs_map_free(&all);
  return patches;
}

static bool suit_host_copies(const gs_patch *patches) {
  int64_t rows = 0, bytes = 0;
  GS_EACH (patch, patches) {
    if (patch->box.rank > 0 && !gs_queue_can_copy_with_host(&patch->box))
      return false;
    rows += gs_box_bytes(&patch->box) / patch->box.width - 1;
    bytes += gs_box_bytes(&patch->box);
  }
  return rows * NARROWEST_HOST_ROW <= bytes;
}

typedef struct job {
  gs_stream *stream;
  gs_range target, source; ///< A range on the host has no buffer.
  bool lands;              ///< The target is the runtime's own pinned memory.
} job;

/// When memory is short, the source may have been spilled, even since its patch was found.
static CUresult make_ready(const job *work, int device, const gs_box *from, const gs_box *to) {
  gs_span *wanted = NULL;
  if (work->source.buffer)
    arrput(wanted, ((gs_span){from->offset, gs_box_end(from)}));
  if (work->target.buffer)
    arrput(wanted, ((gs_span){to->offset, gs_box_end(to)}));
  CUresult result = gs_make_room(work->stream, device, wanted);
  arrfree(wanted);
  if (result != CUDA_SUCCESS || !work->source.buffer)
    return result;
  gs_map set = gs_box_set(work->source.buffer, from);
  result = gs_memory_fetch(work->stream, device, work->source.buffer, set, 0);
  gs_map_free(&set);
  return result;
}

/// `patch` is in the source if that is a buffer, and else in the target.
static CUresult copy_patch(const job *work, const gs_patch *patch) {
  int device = __builtin_ctzll(patch->devices);
  gs_buffer *target = work->target.buffer, *source = work->source.buffer;
  int64_t distance = (int64_t)(work->target.span.begin - work->source.span.begin);
  gs_box box = patch->box;
  box.offset += source ? distance : 0;
  GS_TRY(gs_is_crowded() ? make_ready(work, device, &patch->box, &box) : CUDA_SUCCESS);
  gs_use to, from;
  if (source)
    GS_TRY(gs_backed_use(&from, source, &patch->box, device, false));
  if (!target)
    return (work->lands ? gs_submit_to_landing : gs_submit_download)(work->stream, device,
                                                                     (void *)box.offset, from);
  GS_TRY(gs_backed_use(&to, target, &box, device, true));
  GS_TRY(source ? gs_submit_copy(work->stream, device, to, from)
                : gs_submit_upload(work->stream, device, to, (void *)(box.offset - distance)));
  gs_map set = gs_box_set(target, &box);
  gs_buffer_write(target, set, gs_holders_write, device);
  gs_map_free(&set);
  return CUDA_SUCCESS;
}

static CUresult copy_patches(const job *work, gs_patch *patches) {
  CUresult result = CUDA_SUCCESS;
  GS_EACH (patch, patches)
    if (result == CUDA_SUCCESS)
      result = copy_patch(work, patch);
  arrfree(patches);
  return result;
}

static CUresult upload(gs_stream *stream, gs_range target, const char *source) {
  gs_patch *patches = patches_of(target, gs_holders_home);
  if (!suit_host_copies(patches)) {
    arrfree(patches);
    gs_range_reset(target);
    patches = patches_of(target, gs_holders_home);
  }
  return copy_patches(&(job){stream, target, {.span.begin = (uint64_t)source}, false}, patches);
}

static CUresult download(gs_stream *stream, char *target, bool is_landing, gs_range source) {
  gs_patch *patches = patches_of(source, gs_holders_writer);
  if (!suit_host_copies(patches)) {
    arrfree(patches);
    GS_TRY(gs_memory_restripe(stream, source));
    patches = patches_of(source, gs_holders_writer);
  }
  return copy_patches(&(job){stream, {.span.begin = (uint64_t)target}, source, is_landing},
                      patches);
}

// No byte changes device: the target takes the layout of the source.
static CUresult copy(gs_stream *stream, gs_range target, gs_range source) {
  gs_patch *patches = patches_of(source, gs_holders_writer);
  gs_placements_note(target.buffer);
  // Its old layout could clash with the new one.
  if (target.buffer != source.buffer)
    gs_range_reset(target);
  return copy_patches(&(job){stream, target, source, false}, patches);
}

static gs_label if_at_home(gs_label old, int device) {
  return (gs_label){.devices = old.home == device};
}

/// Where homes interleave, each fills the gaps too: they get the same value anyway.
static CUresult fill_home(gs_stream *stream, gs_buffer *buffer, const gs_run *all, int device,
                          unsigned value, int element_size) {
  gs_map own = gs_map_select(buffer->holders, all, if_at_home, device);
  gs_set_make_solid(&own);
  CUresult result = gs_make_room_for(stream, device, buffer, own);
  GS_EACH (run, own) {
    run->begin -= run->begin % element_size;
    run->end = GS_ROUND_UP(run->end, element_size);
    gs_box box = gs_box_of_run(buffer, run);
    gs_use use;
    if (result == CUDA_SUCCESS)
      result = gs_backed_use(&use, buffer, &box, device, true);
    if (result == CUDA_SUCCESS)
      result = gs_submit_fill(stream, device, use, value, element_size);
  }
  gs_map_free(&own);
  return result;
}

static CUresult fill(gs_stream *stream, gs_range target, unsigned value, int element_size) {
  gs_placements_note(target.buffer);
  gs_map all = gs_range_set(target);
  CUresult result = CUDA_SUCCESS;
  GS_EACH_DEVICE (device)
    if (result == CUDA_SUCCESS)
      result = fill_home(stream, target.buffer, all, device, value, element_size);
  if (result == CUDA_SUCCESS)
    gs_buffer_write(target.buffer, all, gs_holders_write_at_home, 0);
  gs_map_free(&all);
  return result;
}

/// When memory is short, a command goes piece by piece, so that each can push out an earlier one.
static gs_range piece_at(gs_range whole, uint64_t offset) {
  enum { PIECES_A_DEVICE = 8 };
  uint64_t begin = whole.span.begin + offset, size = whole.span.end - begin;
  if (gs_is_crowded())
    size = GS_MIN(
        size, GS_ROUND_UP(gs_capacity_when_crowded(0) / PIECES_A_DEVICE + 1, gs_devices.granule));
  return (gs_range){whole.buffer, {begin, begin + size}};
}

#define EACH_PIECE(piece, whole)                                                                   \
  for (gs_range piece = piece_at(whole, 0); (piece).span.begin < (whole).span.end;                 \
       (piece) = piece_at(whole, (piece).span.end - (whole).span.begin))

CUresult gs_memory_upload(gs_stream *stream, gs_range target, const char *source) {
  EACH_PIECE (piece, target)
    GS_TRY(GS_INSIST(upload(stream, piece, source + (piece.span.begin - target.span.begin))));
  return CUDA_SUCCESS;
}

CUresult gs_memory_download(gs_stream *stream, char *target, bool is_landing, gs_range source) {
  EACH_PIECE (piece, source)
    GS_TRY(GS_INSIST(
        download(stream, target + (piece.span.begin - source.span.begin), is_landing, piece)));
  return CUDA_SUCCESS;
}

CUresult gs_memory_copy(gs_stream *stream, gs_range target, gs_range source) {
  uint64_t distance = target.span.begin - source.span.begin;
  EACH_PIECE (piece, source)
    GS_TRY(GS_INSIST(copy(
        stream, (gs_range){target.buffer, {piece.span.begin + distance, piece.span.end + distance}},
        piece)));
  return CUDA_SUCCESS;
}

CUresult gs_memory_fill(gs_stream *stream, gs_range target, unsigned value, int element_size) {
  EACH_PIECE (piece, target)
    GS_TRY(GS_INSIST(fill(stream, piece, value, element_size)));
  return CUDA_SUCCESS;
}
