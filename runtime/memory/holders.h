// Which devices hold the current value of each byte of one buffer, as the labels of a map.
//
// `devices` are the holders: none for bytes that were never written. `writer` is the holder that
// had the bytes first, which is the best source. `home` used them last, so uploads go there.
#pragma once

#include "runtime/memory/map.h"

/// The bytes of [begin, end) that an even spread over `count` devices gives to one of them.
gs_map gs_stripe(int64_t begin, int64_t end, int index, int count);

/// Bytes that were never written, and whose home is `device`.
gs_rule gs_holders_reset;
/// `device` has copied the bytes that it lacked.
gs_rule gs_holders_read;
/// `device` alone holds the bytes.
gs_rule gs_holders_write;
/// The home alone holds the bytes.
gs_rule gs_holders_write_at_home;
/// Bytes that were never written now count as the writer's, so that all devices see one value.
gs_rule gs_holders_define;
/// The writer alone holds the bytes, written or not.
gs_rule gs_holders_forget_copies;

/// `device` gives up its copy, which is not the only one.
gs_rule gs_holders_drop;
/// Selects the bytes that only `device` holds.
gs_rule gs_holders_if_only;
/// Selects the bytes that only devices outside the crew hold.
gs_rule gs_holders_if_outside_crew;
/// Those devices give up all other bytes. Bytes that are left with no home go to `device`.
gs_rule gs_holders_keep_to_crew;

/// These select one device for each byte. The first skips the bytes that `device` need not copy,
/// and alone may select the store: for that, the second gives the home.
gs_rule gs_holders_source_for, gs_holders_writer, gs_holders_home;
