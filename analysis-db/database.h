// A set of summaries as versioned, checksummed JSON.
#pragma once

#include "analysis-db/summary.h"

enum { GS_DATABASE_VERSION = 1, GS_MAX_DATABASE_BYTES = 256 << 20 };

typedef struct gs_database {
  json_t *json;
  gs_summary *kernels;
} gs_database;

/// The text of a database that holds `kernels`, for the caller to free. Takes the reference.
char *gs_database_write(json_t *kernels);

/// On failure leaves `database` empty, and `error` says whether the text is damaged or newer.
bool gs_database_read(gs_database *database, const char *text, gs_message *error);

const gs_summary *gs_database_find(const gs_database *database, const char *kernel);
void gs_database_free(gs_database *database);
