// A program that picks its devices, after it has left the folder of the control file.
#include "expect.h"

#include <gridsplit.h>
#include <unistd.h>

int main() {
  CHECK(cudaFree(nullptr));
  FILE *control = fopen("control", "w");
  EXPECT(control && chdir("/") == 0 && fputs("0,1\n", control) >= 0 && fclose(control) == 0);
  unsigned *first = spread(1);
  const int devices[] = {3, 4};
  EXPECT(gridsplit_use_devices(devices, 2) == 0);
  EXPECT(download(first) == counting(1) && download(spread(2)) == counting(2));
  puts("PASS");
}
