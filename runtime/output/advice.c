#include "runtime/output/advice.h"

#include "runtime/output/figures.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

// A shorter launch has nothing to gain, unless planning said so.
static const double shortest_worth_splitting = 100e-6;
// Of the time that the devices spent on all kernels, each.
static const double smallest_share = 0.02;

/// Small launches often follow the large ones, as at the end of a reduction.
static const gs_message *weightiest_reason(const gs_kernel_record *kernel) {
  return kernel->missed_launches ? &kernel->missed_reason : &kernel->reason;
}

/// By words of the reason. The first that matches holds.
static const struct {
  const char *words, *remedy;
} remedies[] = {
#define GS_REMEDY(words, remedy) {words, remedy},
#include "runtime/output/remedies.def"
};

static const struct {
  const char *reason, *remedy;
} movements[] = {
    [GS_MOVED_FOR_READS] = {"its parts use data that other devices hold",
                            "index that array as the kernel or copy that writes it does, or do "
                            "more work between exchanges"},
    [GS_MOVED_FOR_WIDE_ACCESS] = {"each part may reach all of an array",
                                  "compute the index from the block and thread numbers, or sort "
                                  "the data so that neighbouring blocks use neighbouring elements"},
    [GS_MOVED_FOR_MERGES] = {"several parts may write the same bytes, which are then merged",
                             "give each block its own range of the output, gather in place of "
                             "scattering, or reduce into fewer elements"},
    [GS_MOVED_FOR_VARIABLES] = {"its module variables are copied whole",
                                "allocate large variables with cudaMalloc and pass them as "
                                "arguments, or write them less often"},
    [GS_MOVED_FOR_ROOM] = {"the data does not fit the devices",
                           "add devices, raise GRIDSPLIT_MEMORY, or free buffers sooner"},
};

static const char *remedy_for_running_whole(const gs_kernel_record *kernel) {
  if (kernel->advice && kernel->file && strstr(kernel->file, "/cccl/"))
    return "it is a kernel of Thrust or CUB: call it less often, or write that step as a kernel of "
           "your own";
  for (size_t i = 0; i < GS_COUNT(remedies); i++)
    if (strstr(weightiest_reason(kernel)->text, remedies[i].words))
      return remedies[i].remedy;
  return kernel->advice ? kernel->advice
                        : "compile it with gridsplit-cc --explain, which prints what each access "
                          "reaches";
}

static double lost_by_running_whole(const gs_kernel_record *kernel) {
  double launches = (double)(kernel->launches - kernel->split_launches);
  double seconds = gs_kernel_seconds(kernel) * kernel->whole_threads / GS_MAX(kernel->threads, 1);
  bool could_gain = kernel->missed_launches || seconds > launches * shortest_worth_splitting;
  // A kernel that has been placed on several devices has used them already.
  int used = kernel->split_launches ? 1 : __builtin_popcountll(kernel->devices | !kernel->devices);
  return could_gain ? seconds / used - seconds / gs_report.device_count : 0;
}

/// A reason that has a line of its own ends in ":line)".
static int line_of_reason(const gs_kernel_record *kernel) {
  const char *colon = strrchr(weightiest_reason(kernel)->text, ':');
  size_t length = kernel->file ? strlen(kernel->file) : 0;
  bool is_in_file = colon && length &&
                    (size_t)(colon - weightiest_reason(kernel)->text) >= length &&
                    memcmp(colon - length, kernel->file, length) == 0;
  return is_in_file ? (int)strtol(colon + 1, NULL, 10) : kernel->line;
}

static gs_advice advice_on(const gs_kernel_record *kernel) {
  double whole = lost_by_running_whole(kernel), moving = gs_kernel_moving_seconds(kernel);
  const gs_movement *movement = &kernel->movement;
  gs_advice advice = {kernel, whole >= moving || movement->cause == GS_MOVED_FOR_WHOLE,
                      .lost_seconds = whole + moving};
  if (advice.runs_whole) {
    advice.reason = *weightiest_reason(kernel);
    advice.line = line_of_reason(kernel);
    advice.remedy = remedy_for_running_whole(kernel);
    return advice;
  }
  const char *reason = movements[movement->cause].reason;
  if (movement->argument[0])
    gs_fail(&advice.reason, "%s ('%s')", reason, movement->argument);
  else
    gs_fail(&advice.reason, "%s", reason);
  advice.line = movement->line ? movement->line : kernel->line;
  bool is_over_budget = kernel->advice && movement->cause == GS_MOVED_FOR_WIDE_ACCESS;
  advice.remedy = is_over_budget ? kernel->advice : movements[movement->cause].remedy;
  return advice;
}

gs_advice gs_advise(gs_kernel_list kernels) {
  gs_advice worst = {0};
  double seconds = 0;
  GS_EACH (kernel, kernels) {
    gs_advice advice = advice_on(*kernel);
    worst = advice.lost_seconds > worst.lost_seconds ? advice : worst;
    seconds += gs_kernel_seconds(*kernel) / gs_report.device_count;
  }
  return worst.lost_seconds > smallest_share * seconds ? worst : (gs_advice){0};
}
