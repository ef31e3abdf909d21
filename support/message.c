#include "support/message.h"

#include "support/array.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

bool gs_fail(gs_message *message, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message->text, sizeof message->text, format, arguments);
  va_end(arguments);
  return false;
}

/// The bytes of the first character; or 0 if a terminal would not simply show it.
static size_t printable_length(const char *text) {
  wchar_t letter = 0;
  size_t length = mbrtowc(&letter, text, strnlen(text, 4), &(mbstate_t){0});
  bool reorders = (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
  return length <= 4 && iswprint(letter) && !reorders ? length : 0;
}

char *gs_escaped(const char *text) {
  char *copy = GS_NEW(char, strlen(text) * 4 + 1), *end = copy;
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), programs = uselocale(utf8);
  while (*text) {
    size_t length = printable_length(text);
    end = length ? mempcpy(end, text, length) : end + sprintf(end, "\\x%02x", *text & 0xFF);
    text += GS_MAX(length, 1);
  }
  uselocale(programs);
  if (utf8)
    freelocale(utf8);
  return copy;
}

static void print_line(const char *prefix, const char *format, va_list arguments) {
  char *line = NULL;
  if (vasprintf(&line, format, arguments) < 0)
    return;
  char *escaped = gs_escaped(line);
  fprintf(stderr, "%s%s\n", prefix, escaped);
  free(escaped);
  free(line);
}

void gs_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line("gridsplit: ", format, arguments);
  va_end(arguments);
}

void gs_warn_more(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line("  ", format, arguments);
  va_end(arguments);
}
