// The files and tables that the settings ask for: opened at the first call, and written at exit.
#pragma once

#include "runtime/settings.h"

/// Fails now if the report or the trace could not be written at exit.
bool gs_output_open(const gs_settings *settings, gs_message *error);
void gs_output_write(void);
