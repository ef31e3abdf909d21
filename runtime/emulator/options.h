// GRIDSPLIT_EMULATOR.
#pragma once

#include "support/message.h"

#include <stdint.h>

/// The runtime uses as many of them as GRIDSPLIT_DEVICES says.
enum { EMU_DEVICES = 64 };

typedef enum emu_peer {
  EMU_PEER_NONE,
  EMU_PEER_WORKS,
  EMU_PEER_PAIRS,
  EMU_PEER_CORRUPT,
  EMU_PEER_LOSSY,
  EMU_PEER_BAD_LOADS
} emu_peer;

typedef struct emu_settings {
  uint64_t seed;
  uint64_t memory; ///< Of each device.
  uint64_t granule;
  emu_peer peer;
  double speeds[EMU_DEVICES];
  int architectures[EMU_DEVICES]; ///< Such as 90.
  uint64_t busy;                  ///< A bit for each device that refuses a context.
  bool counts_work;
  double link_gigabytes; ///< A second.
  uint64_t failing_call; ///< Counted from 1; or 0.
  bool prints_clock;
  bool prints_leaks;
  bool check;
  bool record;
  bool execute;
} emu_settings;

extern emu_settings emu_options;

bool emu_options_read(gs_message *error);
