// The GRIDSPLIT_ variables.
#pragma once

#include "support/message.h"

#include <stdint.h>

enum { GS_MAX_DEVICES = 64, GS_DEEPEST_HALO = 16 };

#define GS_NO_CAP UINT64_MAX

typedef enum gs_device_kind { GS_ALL_GPUS, GS_LISTED_GPUS, GS_SLICES, GS_EMULATED } gs_device_kind;
typedef enum gs_split_mode { GS_SPLIT_AUTO, GS_SPLIT_ALWAYS, GS_SPLIT_NEVER } gs_split_mode;

typedef struct gs_settings {
  gs_device_kind device_kind;
  int device_count; ///< Unless all GPUs are meant.
  int ordinals[GS_MAX_DEVICES];
  int slice_sizes[GS_MAX_DEVICES]; ///< In SMs.
  int shares[GS_MAX_DEVICES];      ///< Of each device. Zeros leave them to measurement.
  gs_split_mode split;
  uint64_t memory_cap, spill_cap; ///< Of each device, and of the host. GS_NO_CAP unless given.
  bool peer_off;
  bool batch_off;
  int halo_depth; ///< 0 leaves it to measurement.
  bool report_table;
  const char *report_path, *control_path, *trace_path; ///< Or NULL. They last until the next read.
  bool verify;
} gs_settings;

/// On failure `error` names the variable.
bool gs_settings_read(gs_settings *settings, gs_message *error);

/// Reads distinct numbers such as "0,2,3", and may change `text`. Gives their count; 0 if it is
/// not valid.
int gs_parse_device_list(char *text, int numbers[GS_MAX_DEVICES]);
