#define STB_DS_IMPLEMENTATION
#include "support/array.h"

#include "support/message.h"

#include <stdlib.h>

void *gs_zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) {
    gs_warn("the host is out of memory");
    abort();
  }
  return memory;
}
