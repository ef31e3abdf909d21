// Devices that join and leave the crew while the program runs.
#pragma once

#include "runtime/api/parts.h"

/// `numbers` are as the user knows the devices. With none, all are meant. An invalid list changes
/// nothing. Behind work that may wait for the host, or in a capture, the change waits for
/// gs_rebinding_catch_up.
CUresult gs_rebind(const int *numbers, int count, gs_message *error);
void gs_rebinding_catch_up(void);
/// Counts the valid lists so far.
uint64_t gs_rebinding_requests(void);

/// Loads the job's code on the crew if a part lacks it. True if some member has had to leave.
bool gs_leave_out_the_unfit(const gs_parts_job *job);
