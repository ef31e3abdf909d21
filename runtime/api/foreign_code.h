// Loaded code that could reach the driver without passing through the runtime.
#pragma once

#include "support/message.h"

/// Whether the process holds such code. If so, `reason` names it.
bool gs_find_foreign_code(gs_message *reason);
