#include "runtime/api/dispatch.h"

#include "runtime/api/inspection.h"
#include "runtime/api/observe.h"
#include "runtime/api/schedule/layouts.h"
#include "runtime/api/schedule/placing.h"
#include "runtime/api/schedule/rebinding.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/api/session.h"
#include "runtime/api/streaming.h"
#include "runtime/api/verify/verify.h"
#include "runtime/api/visible.h"
#include "runtime/device/capacity.h"
#include "runtime/device/helpers.h"
#include "runtime/plan/cost.h"
#include "runtime/plan/tiles.h"
#include "runtime/submit/holds.h"
#include "support/array_values.h"
#include "support/threads.h"
#include "support/volume.h"

#include <inttypes.h>

typedef struct launch {
  CUstream handle;
  const gs_kernel_call *call;
  gs_kernel *kernel;
  gs_launch request;
  gs_plan plan;
  bool was_streamed;
} launch;

/// The most devices that any of the latest splits wanted.
static struct demand {
  int devices, launches_left;
} demand;

static void note_demand(const gs_plan *plan) {
  enum { LAUNCHES_REMEMBERED = 32 };
  demand.launches_left -= demand.launches_left > 0;
  if (arrlen(plan->split.parts) == 1)
    return;
  int wanted = plan->wanted_devices ? plan->wanted_devices : (int)arrlen(plan->split.parts);
  if (wanted >= demand.devices || demand.launches_left <= 0)
    demand = (struct demand){wanted, LAUNCHES_REMEMBERED};
}

gs_launch gs_describe_launch(const gs_kernel_call *call, gs_kernel *kernel, const char *arguments) {
  gs_launch request = {.summary = arguments ? kernel->summary : NULL,
                       .arguments = arguments,
                       .grid = call->grid,
                       .block = call->block,
                       .obstacle = kernel->obstacle.text[0] ? kernel->obstacle.text : NULL,
                       .always_split =
                           gs_settings_in_use.split == GS_SPLIT_ALWAYS || gs_is_crowded(),
                       .gathers_again = gs_mode.kind == GS_RESTING,
                       .credit = gs_credit_seconds(&kernel->credit),
                       .history = kernel->history,
                       .weights = gs_layout_weights(kernel),
                       .follows_data = gs_placing_follows_data(),
                       .lull = &kernel->lull,
                       .fewest_devices = demand.launches_left > 0 ? demand.devices : 0,
                       .seconds_a_part = kernel->seconds_a_part};
  if (!kernel->summary)
    return request;
  if (call->cooperative || call->attribute_count > 0) {
    request.obstacle = "it is a cooperative launch, or has launch attributes";
    request.is_visible = true;
  } else if (gs_mode.holds > 0)
    request.obstacle = "it was launched during a stream capture or a library call";
  else if (!arguments)
    request.obstacle = "its arguments do not match the kernel";
  else if (gs_volume(call->block) > (uint32_t)kernel->part.max_threads)
    request.obstacle = "its partitioned code needs too many registers for blocks of this size";
  return request;
}

static CUresult run_blind(CUstream handle, const gs_kernel_call *call,
                          const gs_footprint *footprint) {
  gs_visible visible;
  GS_TRY(gs_visible_begin(&visible, handle, footprint));
  GS_TRY(gs_visible_end_writing_variables(&visible, gs_queue_launch(visible.queue, call)));
  gs_report_launch(0, call->grid);
  return CUDA_SUCCESS;
}

static void plan_again(launch *work) {
  gs_plan_free(&work->plan);
  work->request.recalled = work->request.given = NULL;
  gs_plan_launch(&work->plan, &work->request);
}

static bool is_split(const launch *work) {
  return arrlen(work->plan.split.parts) > 1;
}

static void inspect(launch *work, gs_parts_job job) {
  gs_answers *answers = &work->kernel->answers;
  gs_answer answer;
  gs_message reason;
  if (gs_inspect(&answer, job, &work->request, &reason)) {
    work->request.answer = gs_answers_keep(answers, &work->request, answer);
  } else {
    gs_answer_free(&answer);
    gs_answers_waste(answers);
    work->kernel->no_answer = reason;
  }
  work->request.may_inspect = false;
  plan_again(work);
}

/// The plain program would load nothing at this launch, and so would not wait for the device.
static bool may_set_up(const launch *work) {
  const gs_kernel *kernel = work->kernel;
  bool is_first_split =
      kernel->history.splits == 0 && (kernel->record->launches > 0 || !work->request.always_split);
  return !(is_first_split || work->plan.needs_answer || gs_mode.kind == GS_RESTING) ||
         gs_holds_are_over();
}

static gs_parts_job job_of(launch *work) {
  return (gs_parts_job){.call = work->call,
                        .arguments = work->request.arguments,
                        .kernel = work->kernel,
                        .function = &work->kernel->part,
                        .split = &work->plan.split};
}

/// Before an inspection, the parts are taken to need all that their pointers reach between them.
static bool fits(const launch *work) {
  uint64_t bytes = gs_split_backing_bytes(&work->plan.split), reached = 0;
  if (work->plan.needs_answer)
    GS_EACH (pointer, work->request.summary->pointers) {
      const gs_buffer *buffer = gs_buffer_at(gs_pointer_argument(pointer, work->request.arguments));
      reached += buffer ? buffer->span.end - buffer->span.begin : 0;
    }
  uint64_t room = gs_capacity_when_crowded(0);
  return bytes <= room && reached <= room * arrlenu(work->plan.split.parts);
}

static void plan_without_the_unfit(launch *work) {
  gs_parts_job job = job_of(work);
  if (!gs_leave_out_the_unfit(&job))
    return;
  work->request.answer = NULL;
  work->request.weights = NULL;
  plan_again(work);
}

static CUresult stream_unless_it_fits(launch *work) {
  if (!gs_is_crowded() || !gs_is_tracking() || fits(work) ||
      gs_tiling_obstacle(&work->request, &work->plan) || !gs_holds_are_over())
    return CUDA_SUCCESS;
  // Parts with deep halos overlap, and tiles would run those blocks twice on the same data.
  if (work->request.given)
    plan_again(work);
  if (!is_split(work))
    plan_without_the_unfit(work);
  gs_parts_job job = job_of(work);
  GS_TRY(gs_stream_find(work->handle, &job.stream));
  work->was_streamed = true;
  return gs_stream_tiles(job, &work->request);
}

/// Leaves a plan that runs whole if the launch turns out not to be split after all.
static CUresult try_split(launch *work) {
  gs_kernel *kernel = work->kernel;
  gs_parts_job job = job_of(work);
  GS_TRY(gs_mode_resume());
  GS_TRY(gs_stream_find(work->handle, &job.stream));
  if (arrlen(work->plan.split.parts) > gs_devices.open_count) {
    gs_devices_open_all();
    gs_helpers_load();
    plan_again(work);
  }
  if (is_split(work))
    plan_without_the_unfit(work);
  GS_TRY(stream_unless_it_fits(work));
  if (work->plan.needs_answer && !work->was_streamed) {
    inspect(work, job);
    GS_TRY(stream_unless_it_fits(work));
  }
  if (!is_split(work) || work->was_streamed)
    return CUDA_SUCCESS;
  gs_verify_before(&job);
  CUresult result = gs_parts_prepare(&job);
  if (result == CUDA_SUCCESS) {
    job.sample = gs_layout_enter(kernel, &work->request, &work->plan);
    if (!job.sample && kernel->pace.is_wanted)
      job.sample = gs_pace_enter(&kernel->pace, work->plan.instructions);
    result = gs_verify_after(&job, gs_parts_run(&job));
  } else {
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
      gs_fail(&kernel->obstacle, "another device could not take its part (%s)",
              gs_error_text(result));
    work->request.obstacle = kernel->obstacle.text[0] ? kernel->obstacle.text
                                                      : "another device had no memory for its part";
    plan_again(work);
    result = CUDA_SUCCESS;
  }
  gs_parts_free(&job);
  return result;
}

/// Even with no split to come.
static bool ends_the_rest(const launch *work) {
  return gs_mode.kind == GS_RESTING && gs_mode.holds == 0 &&
         (gs_is_crowded() || (work->plan.exact && !gs_is_in_crew(0))) && gs_holds_are_over();
}

static CUresult run_plan(launch *work) {
  if (ends_the_rest(work))
    GS_TRY(gs_mode_resume());
  if (is_split(work) && !may_set_up(work)) {
    work->request.obstacle = "a host function held up the preparations for a split";
    plan_again(work);
  }
  if (is_split(work) && gs_is_sooner_whole(work->kernel, &work->request, &work->plan)) {
    work->request.runs_beside = true;
    plan_again(work);
  }
  GS_TRY(is_split(work) ? try_split(work) : stream_unless_it_fits(work));
  if (is_split(work) || work->was_streamed) {
    work->kernel->pace.expected = 0;
    gs_timetable_clear();
    return CUDA_SUCCESS;
  }
  work->kernel->uses_whole_crew = false;
  gs_mode.has_run_blind |= !work->plan.exact && !work->request.is_coarse;
  const gs_part *whole = work->plan.split.parts;
  if (!work->plan.exact || !gs_is_tracking())
    return run_blind(work->handle, work->call, &whole->footprint);
  gs_parts_job job = job_of(work);
  GS_TRY(gs_stream_find(work->handle, &job.stream));
  return gs_place_and_run(job, &work->request, &work->plan);
}

void gs_count_launch(gs_kernel *kernel, gs_outcome outcome) {
  gs_report_count(kernel->record, outcome.was_split, &outcome.facts);
  kernel->record->missed_launches += !outcome.was_split && outcome.missed && gs_crew.count > 1;
  if (outcome.was_split)
    gs_layout_count_split(kernel);
}

static void give_reason(gs_kernel *kernel, const gs_message *reason, bool was_missed) {
  gs_kernel_record *record = kernel->record;
  if (strcmp(record->reason.text, reason->text) != 0)
    record->reason = *reason;
  if (was_missed && strcmp(record->missed_reason.text, reason->text) != 0)
    record->missed_reason = *reason;
}

CUresult gs_dispatch_directly(CUstream handle, const gs_kernel_call *call, gs_kernel *kernel) {
  gs_observe_begin(kernel, call);
  CUresult result = run_blind(handle, call, NULL);
  gs_launch_facts facts = gs_observe_end(kernel, call, NULL);
  GS_TRY(result);
  gs_launch request = {.grid = call->grid,
                       .block = call->block,
                       .always_split = gs_settings_in_use.split == GS_SPLIT_ALWAYS};
  bool is_wanted = gs_settings_in_use.split == GS_SPLIT_NEVER || gs_mode.shows_all_devices;
  gs_outcome outcome = {.missed = !is_wanted && gs_launch_matters(&request), .facts = facts};
  gs_count_launch(kernel, outcome);
  give_reason(kernel, &gs_mode.reason, outcome.missed);
  return CUDA_SUCCESS;
}

static CUresult review_variables(launch *work) {
  gs_stream *stream = NULL;
  if (gs_is_tracking()) {
    GS_TRY(gs_stream_find(work->handle, &stream));
    gs_variables_review(stream);
  }
  for (ptrdiff_t i = 0; i < arrlen(work->kernel->variables); i++)
    if (!work->request.summary->variables[i].combiner.with)
      work->request.variables_version += gs_variable_version(work->kernel->variables[i]);
  return CUDA_SUCCESS;
}

static void explain_shortage(const launch *work) {
  const gs_kernel_record *record = work->kernel->record;
  const char *reason = gs_holds_are_over_now() ? gs_tiling_obstacle(&work->request, &work->plan)
                                               : "a host function had not ended";
  gs_warn("out of memory: %s needs %" PRIu64 " bytes on one device, which has %" PRIu64
          ", and the host may take %" PRIu64
          " in all (GRIDSPLIT_SPILL). It was not cut smaller: %s",
          gs_kernel_name(record), gs_split_backing_bytes(&work->plan.split),
          gs_capacity_when_crowded(0), gs_capacity.host,
          reason ? reason : "fewer blocks reach as much memory");
}

static CUresult consult_kernel(launch *work) {
  gs_kernel *kernel = work->kernel;
  if (!work->request.summary || work->request.is_coarse)
    return CUDA_SUCCESS;
  gs_layout_consult(kernel, &work->request);
  if (kernel->variables)
    GS_TRY(review_variables(work));
  if (kernel->inspector && !kernel->cannot_inspect)
    gs_answers_consult(&kernel->answers, &work->request);
  work->request.recalled = gs_recall_find(&kernel->recall, &work->request);
  return CUDA_SUCCESS;
}

static void count_streak(gs_kernel *kernel, gs_plan *plan, bool is_coarse) {
  if (is_coarse)
    plan->instructions = kernel->instructions;
  kernel->instructions = plan->instructions;
  kernel->small_streak = plan->is_too_small && !plan->is_recalled ? kernel->small_streak + 1 : 0;
}

/// Keeps a moving average of the host's time, which a rare search or a lost time slice barely
/// moves. It fades while the kernel runs whole, so that a bad spell is not held against it for
/// good.
static void time_parts(gs_kernel *kernel, const gs_plan *plan, double seconds) {
  double *average = &kernel->seconds_a_part, parts = (double)arrlen(plan->split.parts);
  if (parts == 1) {
    *average -= GS_MAX(*average - GS_USUAL_SECONDS_A_PART, 0) / 1024;
    return;
  }
  seconds = seconds / parts - (gs_is_taping() ? 0 : GS_SECONDS_TO_QUEUE_A_PART);
  *average += (GS_MIN(GS_MAX(seconds, 1e-6), 4 * *average) - *average) / 8;
}

CUresult gs_dispatch(CUstream handle, const gs_kernel_call *call, gs_kernel *kernel,
                     const gs_launch *request, gs_outcome *outcome, gs_seal **seals) {
  launch work = {.handle = handle, .call = call, .kernel = kernel, .request = *request};
  double start = gs_now();
  GS_TRY(consult_kernel(&work));
  gs_plan_launch(&work.plan, &work.request);
  bool is_sampled = gs_observe_begin(kernel, call);
  CUresult result = run_plan(&work);
  if (result == CUDA_ERROR_OUT_OF_MEMORY && gs_is_crowded())
    explain_shortage(&work);
  count_streak(kernel, &work.plan, request->is_coarse);
  const gs_answer *answer = work.request.answer;
  bool awaits_answer =
      kernel->inspector && !kernel->cannot_inspect && !answer && !work.request.may_inspect;
  *outcome = (gs_outcome){is_split(&work),
                          work.plan.missed,
                          work.plan.is_settled && !awaits_answer,
                          (int)arrlen(work.plan.split.parts),
                          work.plan.instructions,
                          gs_observe_end(kernel, call, &work.plan.split)};
  if (seals && answer)
    GS_APPEND(*seals, answer->seals, arrlenu(answer->seals));
  if (result == CUDA_SUCCESS) {
    gs_count_launch(kernel, *outcome);
    kernel->record->streamed_launches += work.was_streamed;
    if (is_split(&work))
      kernel->history = work.plan.history;
    else
      give_reason(kernel, work.plan.reason.text[0] ? &work.plan.reason : &kernel->no_answer,
                  outcome->missed);
  }
  if (!gs_devices.are_emulated && kernel->history.splits > 2 && !request->given && !is_sampled)
    time_parts(kernel, &work.plan, gs_now() - start);
  note_demand(&work.plan);
  gs_lull_update(&kernel->lull, &work.plan);
  gs_credit_settle(&kernel->credit, work.request.credit, work.plan.gain, is_split(&work));
  gs_recall_keep(&kernel->recall, &work.request, &work.plan);
  return result;
}
