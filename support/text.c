#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *gs_read_file(const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  char *text = NULL;
  size_t size = 0;
  FILE *copy = open_memstream(&text, &size);
  char chunk[BUFSIZ];
  // A pipe or a device has no size to go by.
  struct stat status;
  bool fits = fstat(fileno(file), &status) != 0 || status.st_size <= GS_MAX_FILE_BYTES;
  while (copy && fits && !feof(file) && !ferror(file)) {
    fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, file), copy);
    fits = ftell(copy) <= GS_MAX_FILE_BYTES;
  }
  int cause = fits ? errno : EFBIG;
  if (!copy || fclose(copy) != 0 || ferror(file) || !fits) {
    free(text);
    text = NULL;
  }
  fclose(file);
  errno = cause;
  return text;
}

const char *gs_skip_byte_order_mark(const char *text) {
  return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

char *gs_trim(char *text) {
  while (isspace((unsigned char)*text))
    text++;
  for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
    text[--length] = '\0';
  return text;
}

bool gs_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
  static const char blanks[] = " \t\r\n\v\f";
  text += strspn(text, blanks);
  char *end = NULL;
  errno = 0;
  *number = strtoull(text, &end, 10);
  return isdigit((unsigned char)*text) && errno == 0 && end[strspn(end, blanks)] == '\0' &&
         *number >= least && *number <= most;
}

bool gs_parse_size(char *text, uint64_t least, uint64_t most, uint64_t *bytes) {
  static const char units[] = "KMGT";
  text = gs_trim(text);
  size_t length = strlen(text);
  const char *unit = length ? strchr(units, toupper((unsigned char)text[length - 1])) : NULL;
  int shift = unit ? 10 * (int)(unit - units + 1) : 0;
  if (unit)
    text[length - 1] = '\0';
  return gs_parse_number(text, 0, most >> shift, bytes) && (*bytes <<= shift) >= least;
}

char *gs_lines_after(const char *text, const char *prefix) {
  char *joined = NULL;
  size_t size = 0;
  FILE *stream = NULL;
  size_t prefix_length = strlen(prefix);
  while (*text) {
    size_t length = strcspn(text, "\r\n");
    if (strncmp(text, prefix, prefix_length) == 0) {
      if (!stream && !(stream = open_memstream(&joined, &size)))
        return NULL;
      fprintf(stream, "%.*s\n", (int)(length - prefix_length), text + prefix_length);
    }
    text += length + strspn(text + length, "\r\n");
  }
  if (stream)
    fclose(stream);
  return joined;
}

bool gs_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool gs_starts_with_any(const char *text, const char *const *prefixes, size_t count) {
  while (count > 0 && !gs_starts_with(text, prefixes[count - 1]))
    count--;
  return count > 0;
}
