// Runs a launch that does not fit: tile after tile on each device, with the next tile's bytes
// coming in and the last one's going out meanwhile.
#pragma once

#include "runtime/api/parts.h"

/// job.split gives each device its share.
CUresult gs_stream_tiles(gs_parts_job job, const gs_launch *launch);
