#include "expect.h"

void reverseWithNvcc(const unsigned *in, unsigned *out, unsigned add) {
  reverse<<<(n + 63) / 64, 64>>>(in, out, n, add);
}
