// Tells whether a hash has come by lately, in fixed memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GS_SIGHTING_ROWS = 128 };

/// Two to a row, so that two hashes that take turns never put each other out.
typedef struct gs_sightings {
  uint64_t rows[GS_SIGHTING_ROWS][2];
} gs_sightings;

/// Notes this sighting too.
static inline bool gs_has_sighted(gs_sightings *table, uint64_t hash) {
  uint64_t *row = table->rows[hash % GS_SIGHTING_ROWS];
  if (row[0] == hash || row[1] == hash)
    return true;
  row[1] = row[0];
  row[0] = hash;
  return false;
}
