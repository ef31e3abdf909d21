#include "runtime/api/outside/linkage.h"

#include "runtime/api/outside/imports.h"

#include <err.h>

static void *runtime;

void gs_linkage_start(void) {
  // Neither of two runtimes would know where the other keeps its data.
  if (dlsym(RTLD_DEFAULT, "gridsplit_static_runtime"))
    errx(127, "gridsplit: the program has the static runtime, and a library needs the shared one. "
              "Link the program to the shared runtime too");
  Dl_info self;
  if (dladdr((void *)gs_linkage_start, &self))
    runtime = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void *gs_linkage_find(const char *name) {
  return dlsym(runtime, name);
}

bool gs_linkage_is_own(const struct dl_phdr_info *object) {
  return gs_object_is_runtime(object);
}
