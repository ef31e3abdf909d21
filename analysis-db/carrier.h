// A database that travels in the comments of the code that it describes.
#pragma once

#include "analysis-db/database.h"

#define GS_CARRIED_PREFIX "// gridsplit-"
#define GS_DATABASE_PREFIX GS_CARRIED_PREFIX "db: "
#define GS_SEAL_PREFIX GS_CARRIED_PREFIX "seal: "

/// A hash of the code in `text`, blind to line ends and to gridsplit's own comments.
uint64_t gs_carrier_seal(const char *text);

/// Reads the database in `text`; with none there, succeeds and leaves `database` empty.
/// Fails if the code has a seal and was changed after it was sealed.
bool gs_carrier_read(gs_database *database, const char *text, gs_message *error);
