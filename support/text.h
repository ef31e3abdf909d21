// Text as users write it: files, and the words and numbers of settings.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GS_MAX_FILE_BYTES = 1 << 30 };

/// The whole file with a NUL appended, for the caller to free. NULL with errno set on failure.
char *gs_read_file(const char *path);

const char *gs_skip_byte_order_mark(const char *text);

/// Cuts the blanks from both ends, in place.
char *gs_trim(char *text);

/// Reads a decimal number in [least, most] that has nothing but blanks round it.
bool gs_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);

/// The same for a number of bytes, which may end in K, M, G or T. It may change `text`.
bool gs_parse_size(char *text, uint64_t least, uint64_t most, uint64_t *bytes);

/// What follows `prefix` on every line that starts with it, joined, for the caller to free.
/// NULL if there is no such line.
char *gs_lines_after(const char *text, const char *prefix);

bool gs_starts_with(const char *text, const char *prefix);
bool gs_starts_with_any(const char *text, const char *const *prefixes, size_t count);
