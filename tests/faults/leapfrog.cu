// Two fields that update each other in place, so a block that runs twice on one memory shows.
#include "../cuda/expect.h"

constexpr int blocks = 48, width = 64, share = 8192, cells = blocks * share, steps = 16;

static __global__ void advance(unsigned *field, const unsigned *other, int side) {
  for (int turn = 0, i = blockIdx.x * share + threadIdx.x; turn < share / width; turn++, i += width)
    if (i > 0 && i < cells - 1)
      field[i] += 3 * other[i] - other[i + side];
}

static void require(cudaError_t error) {
  if (error != cudaSuccess)
    exit(fprintf(stderr, "a call failed: error %d\n", error) > 0);
}

int main() {
  constexpr size_t bytes = cells * sizeof(unsigned);
  Words fields[] = {counting(1, cells), counting(7, cells)}, found(cells);
  unsigned *copies[2] = {};
  for (int i = 0; i < 2; i++) {
    require(cudaMalloc(&copies[i], bytes));
    require(cudaMemcpy(copies[i], fields[i].data(), bytes, cudaMemcpyHostToDevice));
  }
  for (int step = 0; step < 2 * steps; step++) {
    int own = step % 2, side = own ? 1 : -1;
    advance<<<blocks, width>>>(copies[own], copies[1 - own], side);
    require(cudaGetLastError());
    for (int i = 1; i < cells - 1; i++)
      fields[own][i] += 3 * fields[1 - own][i] - fields[1 - own][i + side];
  }
  require(cudaMemcpy(found.data(), copies[0], bytes, cudaMemcpyDeviceToHost));
  EXPECT(found == fields[0]);
  return puts("PASS") < 0;
}
