#include "runtime/api/inspection.h"

#include "runtime/plan/plan.h"
#include "runtime/submit/scratch.h"
#include "support/array.h"

static CUresult collect(const gs_parts_job *job, ptrdiff_t part, int stage, gs_answer *answer) {
  int device = job->split->parts[part].device;
  const gs_summary *summary = job->kernel->summary;
  gs_probe_result found[GS_MAX_PROBES];
  GS_TRY(gs_fence_wait_a_while(job->stream->lanes[device]->end));
  GS_TRY(gs_submit_download(job->stream, device, found, gs_use_reading(job->results[device])));
  GS_TRY(gs_queue_synchronize(job->stream->lanes[device]->queue));
  GS_EACH (access, summary->accesses)
    if (access->stage == stage && found[access->probe].end)
      answer->ranges[part * summary->probe_count + access->probe] =
          (gs_span){~found[access->probe].inverted_begin, found[access->probe].end};
  return CUDA_SUCCESS;
}

static CUresult run_stage(gs_parts_job job, gs_answer *answer, int stage) {
  gs_use results[GS_MAX_DEVICES];
  int probes = job.kernel->summary->probe_count;
  job.function = &job.kernel->inspector[stage - 1];
  job.results = results;
  GS_TRY(gs_submit_off_tape(job.stream));
  GS_TRY(gs_parts_prepare(&job));
  GS_EACH (part, job.split->parts) {
    GS_TRY(gs_scratch_take(part->device, probes * sizeof(gs_probe_result), &results[part->device]));
    GS_TRY(gs_submit_fill(job.stream, part->device, results[part->device], 0, sizeof(unsigned)));
  }
  GS_TRY(gs_parts_run(&job));
  GS_EACH (part, job.split->parts)
    GS_TRY(collect(&job, part - job.split->parts, stage, answer));
  return CUDA_SUCCESS;
}

static void seal_what_it_read(gs_answer *answer, const gs_split *split) {
  gs_span *spans = NULL;
  gs_range range;
  GS_EACH (part, split->parts)
    GS_EACH (reach, part->reaches)
      arrput(spans, *reach);
  gs_spans_normalise(spans);
  GS_EACH (span, spans)
    while (gs_next_range(span, &range))
      arrput(answer->seals, gs_seal_put(range));
  arrfree(spans);
}

static bool stays_in_buffers(const gs_answer *answer) {
  GS_EACH (range, answer->ranges)
    if (range->end && (!gs_buffer_at(range->begin) || !gs_buffer_at(range->end)))
      return false;
  return true;
}

gs_answer gs_answer_new(const gs_split *split, const gs_summary *summary) {
  gs_answer answer = {0};
  GS_EACH (part, split->parts) {
    arrput(answer.devices, part->device);
    arrput(answer.blocks, part->blocks);
  }
  do
    arrput(answer.ranges, (gs_span){0});
  while (arrlen(answer.ranges) < arrlen(answer.blocks) * summary->probe_count);
  return answer;
}

bool gs_inspect_stage(gs_answer *answer, gs_parts_job job, int stage, gs_message *reason) {
  CUresult result = run_stage(job, answer, stage);
  if (result != CUDA_SUCCESS) {
    job.kernel->cannot_inspect =
        result != CUDA_ERROR_NOT_READY && result != CUDA_ERROR_OUT_OF_MEMORY;
    return gs_fail(reason, "its inspector failed or was held up (%s)", gs_error_text(result));
  }
  if (stage == job.kernel->summary->stage_count)
    seal_what_it_read(answer, job.split);
  return stays_in_buffers(answer) ||
         gs_fail(reason, "it follows pointers to host, managed or module memory, or for too long");
}

bool gs_inspect(gs_answer *answer, gs_parts_job job, const gs_launch *launch, gs_message *reason) {
  bool ok = true;
  *answer = gs_answer_new(job.split, launch->summary);
  for (int stage = 1; ok && stage <= launch->summary->stage_count; stage++) {
    gs_split split = gs_plan_stage(launch, answer, stage);
    job.split = &split;
    ok = gs_inspect_stage(answer, job, stage, reason);
    gs_split_free(&split);
  }
  return ok;
}
