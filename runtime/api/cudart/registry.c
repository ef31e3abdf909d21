#include "runtime/api/cudart/registry.h"

#include "runtime/api/cudart/thread.h"
#include "support/array.h"

#include <driver_types.h>
#include <pthread.h>
#include <stdlib.h>

/// The start of fatbinary_section.h's __fatBinC_Wrapper_t.
typedef struct wrapper {
  int magic, version;
  const void *image;
} wrapper;

/// A context, as long as it lasts.
typedef struct place {
  CUcontext context;
  uint64_t generation;
} place;

typedef struct code {
  const void *image;
  struct {
    place key;
    CUmodule value;
  } *modules;
  void ***managed;
} code;

typedef struct symbol {
  const void *key;
  code *owner;
  const char *name;
  bool is_kernel;
  place resolved_in;
  uint64_t value; ///< A CUfunction or a CUdeviceptr.
  size_t size;
} symbol;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static symbol *symbols;

void **gs_register_code(const void *fat_binary) {
  code *object = GS_NEW(code, 1);
  object->image = ((const wrapper *)fat_binary)->image;
  return (void **)object;
}

// The modules stay loaded: this runs at exit, when waiting for the device could take for ever.
void gs_unregister_code(void **handle) {
  code *object = (code *)handle;
  pthread_mutex_lock(&lock);
  for (ptrdiff_t i = hmlen(symbols) - 1; i >= 0; i--)
    if (symbols[i].owner == object)
      (void)hmdel(symbols, symbols[i].key);
  pthread_mutex_unlock(&lock);
  hmfree(object->modules);
  arrfree(object->managed);
  free(object);
}

void gs_register_symbol(void **handle, const void *host, const char *name, bool is_kernel) {
  symbol entry = {.key = host, .owner = (code *)handle, .name = name, .is_kernel = is_kernel};
  pthread_mutex_lock(&lock);
  // A template's kernel is registered by each object that uses it, and the copies are alike.
  if (hmgeti(symbols, host) < 0)
    hmputs(symbols, entry);
  pthread_mutex_unlock(&lock);
}

void gs_register_managed(void **handle, void **pointer, const char *name) {
  gs_register_symbol(handle, pointer, name, false);
  arrput(((code *)handle)->managed, pointer);
}

CUresult gs_load_managed(void **handle) {
  GS_EACH (pointer, ((code *)handle)->managed)
    GS_TRY(gs_find_variable(*pointer, (CUdeviceptr *)*pointer, NULL));
  return CUDA_SUCCESS;
}

static CUresult resolve(symbol *entry, place here) {
  CUmodule module = hmget(entry->owner->modules, here);
  if (!module) {
    GS_TRY(cuModuleLoadData(&module, entry->owner->image));
    hmput(entry->owner->modules, here, module);
  }
  CUfunction function = NULL;
  CUdeviceptr address = 0;
  GS_TRY(entry->is_kernel ? cuModuleGetFunction(&function, module, entry->name)
                          : cuModuleGetGlobal(&address, &entry->size, module, entry->name));
  entry->value = entry->is_kernel ? (uint64_t)function : address;
  entry->resolved_in = here;
  // Programs also name a kernel by its handle, and a managed variable by its address.
  symbol alias = *entry;
  alias.key = (const void *)entry->value;
  hmputs(symbols, alias);
  return CUDA_SUCCESS;
}

static CUresult find_locked(const void *host, bool is_kernel, symbol *found) {
  place here = {.generation = gs_context_generation()};
  GS_TRY(cuCtxGetCurrent(&here.context));
  symbol *entry = hmgetp_null(symbols, host);
  if (!entry || entry->is_kernel != is_kernel)
    return (CUresult)(is_kernel ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidSymbol);
  if (entry->resolved_in.context != here.context ||
      entry->resolved_in.generation != here.generation)
    GS_TRY(resolve(entry, here));
  *found = hmgets(symbols, host);
  return CUDA_SUCCESS;
}

static CUresult find(const void *host, bool is_kernel, symbol *found) {
  pthread_mutex_lock(&lock);
  CUresult result = find_locked(host, is_kernel, found);
  pthread_mutex_unlock(&lock);
  return result;
}

CUresult gs_find_kernel(const void *host, CUfunction *function) {
  symbol found;
  GS_TRY(function ? find(host, true, &found) : CUDA_ERROR_INVALID_VALUE);
  *function = (CUfunction)found.value;
  return CUDA_SUCCESS;
}

CUresult gs_find_variable(const void *host, CUdeviceptr *address, size_t *size) {
  symbol found;
  GS_TRY(find(host, false, &found));
  if (address)
    *address = found.value;
  if (size)
    *size = found.size;
  return CUDA_SUCCESS;
}

const void *gs_host_address_of(CUfunction function) {
  const void *host = function;
  pthread_mutex_lock(&lock);
  for (ptrdiff_t i = 0; i < hmlen(symbols); i++)
    if (symbols[i].value == (uint64_t)function && symbols[i].key != function)
      host = symbols[i].key;
  pthread_mutex_unlock(&lock);
  return host;
}
