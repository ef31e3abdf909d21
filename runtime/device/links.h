// Peer links. On some machines peer copies damage data while every call succeeds, so each link
// carries a test pattern before it carries the program's bytes.
#pragma once

#include <cuda.h>
#include <stdbool.h>

/// The test uses this much of the start of each window.
enum { GS_LINK_TEST_BYTES = 256 * 1024 };

void gs_links_forbid(bool forbidden);

/// Whether `to` can copy straight from `from`. The first call for a pair tests it, if both have
/// memory left for that; until then the answer is no.
bool gs_link_works(int from, int to);

/// Sends the test pattern over a link that the driver offers.
CUresult gs_link_try(int from, int to, bool *intact);

/// Call before the devices fill up.
void gs_links_test_neighbours(void);

void gs_links_forget(void);
