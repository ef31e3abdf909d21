// Here the runtime shares the program's table of imports, which foreign_code.c points at the
// runtime. So the build (cmake/StaticRuntime.cmake) sends the runtime's own loader calls round it.
#include "runtime/api/outside/linkage.h"

#include "runtime/api/outside/imports.h"
#include "support/array.h"
#include "support/message.h"

#include <err.h>
#include <string.h>

/// The link flags ask for this, which brings in the archive, and export it for linkage_shared.c.
const char gridsplit_static_runtime = 0; // NOLINT(misc-use-internal-linkage)

#define GS_DRIVER_NAME(name) void name(void);
#include "driver_names.def"
#undef GS_DRIVER_NAME

static const struct {
  const char *name;
  void (*function)(void);
} entries[] = {
#define GS_DRIVER_NAME(name) {#name, name},
#include "driver_names.def"
};

static __typeof__(&dlopen) open_library;
static __typeof__(&dlsym) find_symbol;

// The linker's --wrap option dictates these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_dlopen(const char *path, int flags), *__real_dlsym(void *library, const char *name);
bool __real_gs_driver_load(bool emulated, gs_message *error);

void *__wrap_dlopen(const char *path, int flags) {
  return (open_library ? open_library : __real_dlopen)(path, flags);
}

void *__wrap_dlsym(void *library, const char *name) {
  return (find_symbol ? find_symbol : __real_dlsym)(library, name);
}

/// Libraries are initialised before the program, and so before anything is watched.
bool __wrap_gs_driver_load(bool emulated, gs_message *error) {
  return open_library ? __real_gs_driver_load(emulated, error)
                      : gs_fail(error, "a library calls CUDA as it is loaded, which the static "
                                       "runtime cannot follow. Link to the shared runtime");
}
// NOLINTEND(bugprone-reserved-identifier)

/// The program comes first.
static int is_runtime(struct dl_phdr_info *object, size_t size, void *answer) {
  (void)size;
  *(bool *)answer = gs_object_is_runtime(object);
  return 1;
}

void gs_linkage_start(void) {
  void *system = __real_dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  bool is_in_program = false;
  if (system)
    dl_iterate_phdr(is_runtime, &is_in_program);
  if (!is_in_program ||
      __real_dlsym(RTLD_DEFAULT, "gridsplit_static_runtime") != &gridsplit_static_runtime)
    errx(127, "gridsplit: the static runtime works only in a program, not a shared library, that "
              "is linked without -static and with the flags of `pkg-config gridsplit-static`");
  open_library = __real_dlsym(system, "dlopen");
  find_symbol = __real_dlsym(system, "dlsym");
}

void *gs_linkage_find(const char *name) {
  for (size_t i = 0; i < GS_COUNT(entries); i++)
    if (strcmp(entries[i].name, name) == 0)
      return (void *)entries[i].function;
  return NULL;
}

bool gs_linkage_is_own(const struct dl_phdr_info *object) {
  (void)object;
  return false;
}
