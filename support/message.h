// Sentences for the user.
#pragma once

#include <stdbool.h>

typedef struct gs_message {
  char text[512];
} gs_message;

/// Fills `message` and returns false, so that a failing function can end in one line.
bool gs_fail(gs_message *message, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Prints one line on stderr. The program's stdout is never ours.
void gs_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
