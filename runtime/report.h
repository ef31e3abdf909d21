// What the run did. Every stage counts into it, and output/ writes it at exit.
#pragma once

#include "analysis-db/summary.h"
#include "runtime/settings.h"

/// The time of one part, or of one whole launch.
typedef struct gs_part_time {
  double seconds, threads;
  double weight; ///< The launches that it stands for.
} gs_part_time;

typedef struct gs_timing {
  uint64_t launches, latest_launch; ///< Of those that were chosen.
  double most_threads;
  double seconds, threads, weighted_seconds, weighted_threads; ///< Sums over the samples.
} gs_timing;

/// What one launch did. Zeros unless the run is observed.
typedef struct gs_launch_facts {
  double threads;
  uint64_t moved_bytes;
  uint64_t devices; ///< A bit each.
  int cut[3];       ///< The parts along each axis.
} gs_launch_facts;

typedef enum gs_move_cause {
  GS_MOVED_FOR_READS,
  GS_MOVED_FOR_WIDE_ACCESS,
  GS_MOVED_FOR_MERGES,
  GS_MOVED_FOR_VARIABLES,
  GS_MOVED_FOR_WHOLE,
  GS_MOVED_FOR_ROOM,
} gs_move_cause;

/// Why a typical launch moved data.
typedef struct gs_movement {
  gs_move_cause cause;
  char argument[64]; ///< May be empty.
  int line;
} gs_movement;

/// Of the launches that GRIDSPLIT_VERIFY judged.
typedef struct gs_verdicts {
  uint64_t same, different;
  const char *excuse; ///< For the latest split launch that it did not judge; or NULL.
  char *first_difference;
} gs_verdicts;

typedef struct gs_kernel_record {
  const char *name;
  char *source_name, *file; ///< Demangled. Both are NULL without a summary.
  char *advice;             ///< The summary's; or NULL.
  int line;
  uint64_t launches;
  uint64_t split_launches;
  uint64_t missed_launches; ///< Those that ran whole, though large enough for a split to pay.
  uint64_t streamed_launches;
  gs_message reason;        ///< Of the latest launch that ran whole.
  gs_message missed_reason; ///< Of the latest that was missed.
  double threads, whole_threads;
  uint64_t moved_bytes, devices;
  gs_launch_facts split; ///< The latest of its largest split launches.
  gs_movement movement;
  gs_timing timing;
  gs_verdicts verdicts;
} gs_kernel_record;

/// An stb_ds array.
typedef const gs_kernel_record **gs_kernel_list;

typedef struct gs_device_record {
  char name[128];
  uint64_t launches;
  uint64_t blocks;
  uint64_t bytes;
  uint64_t peak_bytes;
} gs_device_record;

typedef struct gs_arrival {
  int device;
  uint64_t address, bytes;
} gs_arrival;

typedef struct gs_counters {
  bool is_observed; ///< A report or a trace was asked for.
  bool is_verified;
  uint64_t launches, split_launches;
  uint64_t host_to_device;
  uint64_t device_to_host;
  uint64_t device_to_device;
  uint64_t through_host;      ///< The part of device_to_device that had no peer link.
  uint64_t spilled, restored; ///< To the store, and back.
  uint64_t host_peak_bytes;
  gs_arrival largest_transfer; ///< For the present launch, if the run is observed.
  double link_bytes_per_second;
  int device_count;
  gs_device_record devices[GS_MAX_DEVICES];
} gs_counters;

extern gs_counters gs_report;

/// What commands add to the counters.
typedef struct gs_traffic {
  uint64_t device_to_device, through_host;
  uint64_t launches[GS_MAX_DEVICES], blocks[GS_MAX_DEVICES];
} gs_traffic;

/// Replaces the totals of an earlier call, or zeros, by what has been added since.
void gs_report_traffic_since(gs_traffic *traffic);
void gs_report_add_traffic(const gs_traffic *traffic);

/// The record of all kernels with this name. It lasts as long as the process.
gs_kernel_record *gs_report_kernel(const char *name);
/// The caller frees the list.
gs_kernel_list gs_report_launched_kernels(void);

void gs_report_name(gs_kernel_record *record, const gs_summary *summary);

static inline const char *gs_kernel_name(const gs_kernel_record *record) {
  return record->source_name ? record->source_name : record->name;
}

/// Counts one of the program's launches.
void gs_report_count(gs_kernel_record *record, bool was_split, const gs_launch_facts *facts);
void gs_report_sample(gs_kernel_record *record, gs_part_time sample);

void gs_report_launch(int device, const uint32_t grid[3]);
void gs_report_memory(int device, int64_t change);
