// Commands written down instead of queued: kernels, and the order that their hazards demand.
#pragma once

#include "runtime/device/helper_job.h"
#include "runtime/device/node.h"
#include "runtime/submit/hazards.h"

typedef struct gs_tape {
  uint64_t id;
  uint64_t version;      ///< Its owner adds one whenever it changes an argument.
  ptrdiff_t count;       ///< Of nodes. The two arrays keep spare items beyond it.
  gs_node *nodes;        ///< Those of one device run in order.
  gs_use **uses;         ///< Of each node, with no layouts.
  gs_use *hulls;         ///< What the whole tape uses.
  uint64_t devices;      ///< A bit for each that has a node.
  uint64_t outline;      ///< A hash of the functions and their order.
  CUresult early_result; ///< Of queuing what it had, if it was ended early.
} gs_tape;

/// Empties `tape`, which takes the commands from now on.
void gs_tape_start(gs_tape *tape);
/// Returns the tape that was running; or NULL.
gs_tape *gs_tape_stop(void);
bool gs_is_taping(void);
uint64_t gs_tape_id(void);
void gs_tape_free(gs_tape *tape);

void gs_tape_add_kernel(int device, const gs_kernel_call *call, const gs_use *uses, size_t count);
/// Moves that follow each other on a device share a kernel.
CUresult gs_tape_add_move(int device, gs_move move, const gs_use *uses, size_t count);
