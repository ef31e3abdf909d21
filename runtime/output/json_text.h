// Names and paths as JSON strings.
#pragma once

#include "support/message.h"

#include <jansson.h>
#include <stdlib.h>

/// JSON holds only UTF-8, so other text is escaped as on a terminal. NULL for NULL.
static inline json_t *gs_json_text(const char *text) {
  json_t *string = json_string(text);
  if (string || !text)
    return string;
  char *escaped = gs_escaped(text);
  string = json_string(escaped);
  free(escaped);
  return string;
}
