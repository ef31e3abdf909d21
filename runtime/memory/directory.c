#include "runtime/memory/directory.h"

#include "support/array_values.h"

enum { LONGEST_PAGE = 64 };

typedef struct entry {
  uint64_t end;
  struct gs_buffer *buffer;
} entry;

typedef struct page {
  uint64_t end; ///< That of its last entry. No page is empty.
  entry *entries;
} page;

static page *pages;

#define FIRST_FROM(array, address) GS_FIRST_WHERE(array, item, item->end >= (address))

static void halve(ptrdiff_t index) {
  page *full = &pages[index], upper = {.end = full->end};
  GS_APPEND(upper.entries, full->entries + LONGEST_PAGE / 2, LONGEST_PAGE / 2);
  arrdeln(full->entries, LONGEST_PAGE / 2, LONGEST_PAGE / 2);
  full->end = arrlast(full->entries).end;
  arrins(pages, index + 1, upper);
}

void gs_directory_add(uint64_t end, struct gs_buffer *buffer) {
  if (!pages)
    arrput(pages, (page){0});
  ptrdiff_t index = FIRST_FROM(pages, end);
  index -= index == arrlen(pages);
  page *own = &pages[index];
  ptrdiff_t place = FIRST_FROM(own->entries, end);
  arrins(own->entries, place, ((entry){end, buffer}));
  own->end = GS_MAX(own->end, end);
  if (arrlen(own->entries) == LONGEST_PAGE)
    halve(index);
}

gs_span gs_directory_remove(uint64_t end) {
  page *own = &pages[FIRST_FROM(pages, end)];
  ptrdiff_t place = FIRST_FROM(own->entries, end);
  arrdel(own->entries, place);
  gs_span neighbours = {0, UINT64_MAX};
  if (place > 0 || own > pages)
    neighbours.begin = place > 0 ? own->entries[place - 1].end : own[-1].end;
  if (place < arrlen(own->entries) || own < &arrlast(pages))
    neighbours.end = (place < arrlen(own->entries) ? &own->entries[place] : own[1].entries)->end;
  if (arrlen(own->entries) > 0) {
    own->end = arrlast(own->entries).end;
  } else {
    arrfree(own->entries);
    arrdel(pages, own - pages);
  }
  if (arrlen(pages) == 0)
    arrfree(pages);
  return neighbours;
}

struct gs_buffer *gs_directory_find(uint64_t address) {
  ptrdiff_t index = FIRST_FROM(pages, address);
  if (index == arrlen(pages))
    return NULL;
  const entry *entries = pages[index].entries;
  return entries[FIRST_FROM(entries, address)].buffer;
}
