// Heat spreading from the hot top edge of a plate. A plain single-GPU CUDA program.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#define CHECK(call) check((call), #call)

static void check(cudaError_t error, const char *call) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(error));
    exit(1);
  }
}

__constant__ float conductivity;

__host__ __device__ float next_temperature(const float *cell, int width, float rate) {
  return cell[0] + rate * (cell[-width] + cell[-1] + cell[1] + cell[width] - 4 * cell[0]);
}

__global__ void diffuse(const float *in, float *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
    out[y * width + x] = next_temperature(&in[y * width + x], width, conductivity);
}

int main() {
  const int width = 1000, height = 1000, steps = 20;
  const float rate = 0.2F;
  std::vector<float> plate(width * height);
  for (size_t i = 0; i < plate.size(); i++)
    plate[i] = i < width ? 100 : static_cast<float>(i % 7);

  float *in = nullptr, *out = nullptr;
  size_t bytes = plate.size() * sizeof(float);
  CHECK(cudaMalloc(&in, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemcpy(in, plate.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice));
  CHECK(cudaMemcpyToSymbol(conductivity, &rate, sizeof rate));
  for (int step = 0; step < steps; step++, std::swap(in, out))
    diffuse<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(in, out, width, height);
  CHECK(cudaGetLastError());
  std::vector<float> result(plate.size());
  CHECK(cudaMemcpy(result.data(), in, bytes, cudaMemcpyDeviceToHost));

  std::vector<float> next = plate;
  for (int step = 0; step < steps; step++, plate.swap(next))
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        next[y * width + x] = next_temperature(&plate[y * width + x], width, rate);
  for (size_t i = 0; i < plate.size(); i++)
    if (!(std::fabs(result[i] - plate[i]) < 1e-3F)) {
      printf("FAIL: cell %zu is %g, not %g\n", i, result[i], plate[i]);
      return 1;
    }
  puts("PASS");
}
