// What the run did. Every stage counts into it, and it is written at exit.
#pragma once

#include "runtime/settings.h"

typedef struct gs_kernel_record {
  const char *name;
  char *source_name; ///< Demangled; or NULL.
  uint64_t launches;
  uint64_t split_launches;
  uint64_t missed_launches; ///< Those that ran whole, though large enough for a split to pay.
  uint64_t streamed_launches;
  gs_message reason; ///< Of the latest launch that ran whole.
} gs_kernel_record;

typedef struct gs_device_record {
  char name[128];
  uint64_t launches;
  uint64_t blocks;
  uint64_t bytes;
  uint64_t peak_bytes;
} gs_device_record;

typedef struct gs_counters {
  uint64_t host_to_device;
  uint64_t device_to_host;
  uint64_t device_to_device;
  uint64_t through_host;      ///< The part of device_to_device that had no peer link.
  uint64_t spilled, restored; ///< To the store, and back.
  uint64_t host_peak_bytes;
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

/// Fails now if the report could not be written at exit.
bool gs_report_open(const gs_settings *settings, gs_message *error);
void gs_report_write(void);

/// The record of all kernels with this name. It lasts as long as the process.
gs_kernel_record *gs_report_kernel(const char *name);

void gs_report_name(gs_kernel_record *record, const char *source_name);

void gs_report_launch(int device, const uint32_t grid[3]);
void gs_report_memory(int device, int64_t change);
