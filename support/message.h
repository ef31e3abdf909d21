// Sentences for the user.
#pragma once

#include <stdbool.h>

typedef struct gs_message {
  char text[512];
} gs_message;

/// Fills `message` and returns false, so that a failing function can end in one line.
bool gs_fail(gs_message *message, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Prints one line on stderr, escaped. The program's stdout is never ours.
void gs_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// The same for a line that continues a warning.
void gs_warn_more(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// A copy, for the caller to free, with \xNN for each byte that is no part of printable UTF-8.
char *gs_escaped(const char *text);
