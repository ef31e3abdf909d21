// What `gridsplit-cc --doctor` builds and runs. Each part of the second launch reads what another
// device wrote in the first.
#include <cstdio>
#include <vector>

__global__ void number(int *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i;
}

__global__ void reverse(int *to, const int *from, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[count - 1 - i];
}

int main() {
  const int blocks = 256, threads = 128, count = blocks * threads;
  std::vector<int> result(count);
  int *first = nullptr, *second = nullptr;
  cudaMalloc(&first, count * sizeof(int));
  cudaMalloc(&second, count * sizeof(int));
  number<<<blocks, threads>>>(first);
  reverse<<<blocks, threads>>>(second, first, count);
  cudaMemcpy(result.data(), second, count * sizeof(int), cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) {
    std::printf("%s\n", cudaGetErrorString(error));
    return 1;
  }
  for (int i = 0; i < count; i++)
    if (result[i] != count - 1 - i) {
      std::printf("wrong result at element %d\n", i);
      return 1;
    }
}
