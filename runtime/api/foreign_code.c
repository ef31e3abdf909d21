// The runtime answers to every name of the Driver API. So the driver can be reached behind its back
// only by code that opens libraries at run time, as CUDA's runtime and libraries do, or through a
// libcuda that the loader searches first.
#include "runtime/api/foreign_code.h"

#include "support/array.h"

#include <link.h>
#include <string.h>

/// These open libraries only for purposes of their own.
static const char *const trusted[] = {"libc.so",   "libdl.so",    "ld-linux", "libgomp.",
                                      "libomp.",   "libasan.",    "liblsan.", "libtsan.",
                                      "libubsan.", "libclang_rt."};

typedef struct search {
  gs_message *reason;
  bool passed_runtime;
} search;

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *object) {
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      return (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  return NULL;
}

static bool opens_libraries(const struct dl_phdr_info *object) {
  uintptr_t names = 0;
  size_t size = 0;
  for (const ElfW(Dyn) *entry = dynamic_section(object); entry && entry->d_tag != DT_NULL;
       entry++) {
    if (entry->d_tag == DT_STRTAB)
      names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ)
      size = entry->d_un.d_val;
  }
  // The loader relocates this entry everywhere but in the kernel's own read-only object.
  if (names < object->dlpi_addr)
    names += object->dlpi_addr;
  return size > 0 && (memmem((const void *)names, size, "dlopen", sizeof "dlopen") ||
                      memmem((const void *)names, size, "dlmopen", sizeof "dlmopen"));
}

static int visit(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  search *state = data;
  const char *name = basename(object->dlpi_name);
  if (dynamic_section(object) == _DYNAMIC) {
    state->passed_runtime = true;
    return 0;
  }
  if (starts_with(name, "libcuda.so"))
    return !state->passed_runtime &&
           !gs_fail(state->reason, "libcuda is linked before libgridsplit; leave out -lcuda");
  for (size_t i = 0; i < GS_COUNT(trusted); i++)
    if (starts_with(name, trusted[i]))
      return 0;
  return opens_libraries(object) &&
         !gs_fail(state->reason, "%s opens libraries at run time, so it could use the GPU unseen",
                  *name ? name : "the program");
}

bool gs_find_foreign_code(gs_message *reason) {
  return dl_iterate_phdr(visit, &(search){reason, false});
}
