#include "project/src/scale.h"

#include <dlfcn.h>
#include <stdlib.h>

void scale(const int *in, int *out, int count) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  __typeof__(&scale) theirs = plugin ? dlsym(plugin, "scale") : NULL;
  if (!theirs)
    exit(1);
  theirs(in, out, count);
}
