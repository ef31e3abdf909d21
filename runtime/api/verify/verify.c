#include "runtime/api/verify/verify.h"

#include "runtime/api/session.h"
#include "runtime/api/verify/compare.h"
#include "runtime/device/timeline.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

#include <inttypes.h>
#include <string.h>

static gs_region *regions;
static const char *obstacle; ///< To checking the present launch; or NULL.

/// A fault is left for the program's next call to find, as it would be without the check.
static const char *obstacle_of(CUresult result) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return "there was no memory for the copies";
  return result == CUDA_SUCCESS ? NULL : "a device had failed";
}

static CUresult take_snapshot(const gs_parts_job *job) {
  GS_TRY(gs_regions_find(&regions, job));
  return gs_regions_gather(regions, job->stream, GS_BEFORE);
}

void gs_verification_begin(const gs_parts_job *job) {
  gs_regions_free(&regions);
  if (gs_driver.skips_work)
    obstacle = "the emulator executes nothing";
  else if (gs_is_crowded())
    obstacle = "the primary has no room for all the data";
  else if (!gs_holds_are_over())
    obstacle = "a host function had not ended";
  else
    obstacle = obstacle_of(take_snapshot(job));
}

/// Pointers that the kernel loads or stores are the program's, so it needs the primary's window.
static CUresult run_whole(const gs_parts_job *job, gs_version version) {
  gs_queue queue = job->stream->lanes[0]->queue;
  GS_TRY(gs_regions_write_primary(regions, job->stream, GS_BEFORE));
  // The check's own run is no sample of the kernel's time.
  gs_timeline_subject.weight = 0;
  GS_TRY(gs_queue_launch(queue, job->call));
  GS_TRY(gs_queue_synchronize(queue));
  GS_TRY(gs_regions_read_primary(regions, job->stream, version));
  return gs_regions_write_primary(regions, job->stream, GS_ON_PRIMARY);
}

/// The argument that points closest below the byte; else above it, in the same buffer; or NULL.
static const gs_field *argument_for(const gs_parts_job *job, const gs_region *region,
                                    uint64_t address) {
  const gs_field *best = NULL;
  uint64_t least = UINT64_MAX;
  GS_EACH (pointer, job->kernel->summary->pointers) {
    uint64_t value = gs_pointer_argument(pointer, job->arguments);
    if (value >= region->span.begin && value <= region->span.end && address - value <= least) {
      best = pointer;
      least = address - value;
    }
  }
  return best;
}

static gs_message place_of(const gs_parts_job *job, const gs_region *region, size_t offset) {
  uint64_t address = region->span.begin + offset;
  const gs_field *pointer = region->buffer ? argument_for(job, region, address) : NULL;
  gs_message place;
  if (pointer)
    gs_fail(&place, "argument '%.200s', offset %" PRId64, pointer->name,
            (int64_t)(address - gs_pointer_argument(pointer, job->arguments)));
  else if (region->buffer)
    gs_fail(&place, "the allocation at 0x%" PRIx64 ", offset %zu", region->span.begin, offset);
  else
    gs_fail(&place, "variable '%.200s', offset %zu", region->variable->field->name, offset);
  return place;
}

static void report_difference(const gs_parts_job *job, gs_difference found) {
  gs_kernel_record *record = job->kernel->record;
  const gs_region *region = found.region;
  if (record->verdicts.different++ > 0)
    return;
  gs_message text, sums = {""};
  if (found.float_width)
    gs_fail(&sums, " (sums of %.17g and %.17g)",
            gs_float_at(region, GS_AFTER_SPLIT, found.offset, found.float_width),
            gs_float_at(region, GS_AFTER_WHOLE, found.offset, found.float_width));
  gs_fail(&text, "launch %" PRIu64 " (its own %" PRIu64 "), %s: 0x%02x split, 0x%02x whole%s",
          gs_report.launches + 1, record->launches + 1, place_of(job, region, found.offset).text,
          region->bytes[GS_AFTER_SPLIT][found.offset], region->bytes[GS_AFTER_WHOLE][found.offset],
          sums.text);
  record->verdicts.first_difference = strdup(text.text);
  gs_warn("verify: %s differs in %s", gs_kernel_name(record), text.text);
}

static CUresult judge(const gs_parts_job *job) {
  GS_TRY(run_whole(job, GS_AFTER_WHOLE));
  gs_difference found = gs_first_difference(regions, job, GS_AFTER_SPLIT);
  if (!found.region) {
    job->kernel->record->verdicts.same += !found.excuse;
    obstacle = found.excuse;
    return CUDA_SUCCESS;
  }
  if ((obstacle = gs_order_matters(job)))
    return CUDA_SUCCESS;
  GS_TRY(run_whole(job, GS_AFTER_WHOLE_AGAIN));
  if (gs_first_difference(regions, job, GS_AFTER_WHOLE_AGAIN).region) {
    obstacle = "two whole runs differed from each other";
    return CUDA_SUCCESS;
  }
  report_difference(job, found);
  return gs_regions_adopt(regions, job->stream, GS_AFTER_WHOLE);
}

CUresult gs_verification_end(const gs_parts_job *job) {
  if (!obstacle)
    obstacle = obstacle_of(gs_regions_gather(regions, job->stream, GS_AFTER_SPLIT));
  if (!obstacle)
    obstacle = obstacle_of(gs_regions_read_primary(regions, job->stream, GS_ON_PRIMARY));
  CUresult result = obstacle ? CUDA_SUCCESS : judge(job);
  if (obstacle)
    job->kernel->record->verdicts.excuse = obstacle;
  gs_regions_free(&regions);
  // The primary may be left with the check's data.
  return result == CUDA_SUCCESS ? result : gs_session_poison(result);
}
