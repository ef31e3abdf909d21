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

/// A scan's cache misses overlap, and a binary search's do not.
static ptrdiff_t first_from(const entry *entries, uint64_t address) {
  ptrdiff_t place = 0;
  while (entries[place].end < address)
    place++;
  return place;
}

/// The last entry has no buffer and the highest end, so every search finds one.
static page *page_for(uint64_t address) {
  if (!pages) {
    arrput(pages, ((page){UINT64_MAX, NULL}));
    arrput(pages->entries, ((entry){UINT64_MAX, NULL}));
  }
  return &pages[GS_FIRST_WHERE(pages, each, each->end >= address)];
}

static void halve(page *full) {
  page upper = {.end = full->end};
  ptrdiff_t place = full - pages + 1;
  GS_APPEND(upper.entries, full->entries + LONGEST_PAGE / 2, LONGEST_PAGE / 2);
  arrdeln(full->entries, LONGEST_PAGE / 2, LONGEST_PAGE / 2);
  full->end = arrlast(full->entries).end;
  arrins(pages, place, upper);
}

void gs_directory_add(uint64_t end, struct gs_buffer *buffer) {
  page *own = page_for(end);
  ptrdiff_t place = first_from(own->entries, end);
  arrins(own->entries, place, ((entry){end, buffer}));
  if (arrlen(own->entries) == LONGEST_PAGE)
    halve(own);
}

gs_span gs_directory_remove(uint64_t end) {
  page *own = page_for(end);
  entry *entries = own->entries;
  ptrdiff_t place = first_from(entries, end);
  uint64_t before_page = own > pages ? own[-1].end : 0;
  gs_span neighbours = {place > 0 ? entries[place - 1].end : before_page,
                        end < own->end ? entries[place + 1].end : own[1].entries->end};
  arrdel(entries, place);
  if (arrlen(entries) > 0) {
    own->end = arrlast(entries).end;
  } else {
    arrfree(entries);
    arrdel(pages, own - pages);
  }
  return neighbours;
}

struct gs_buffer *gs_directory_find(uint64_t address) {
  const entry *entries = page_for(address)->entries;
  return entries[first_from(entries, address)].buffer;
}
