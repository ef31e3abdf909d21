// Calls CUDA before the program's own constructors have run.
#include <cuda.h>

__attribute__((constructor)) static void start(void) {
  cuInit(0);
}
