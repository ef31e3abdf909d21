// Code that gridsplit cannot see into, between kernels that split. It needs a real GPU.
#include "expect.h"

#include <cuda.h>

static __global__ void fetch(cudaTextureObject_t texture, unsigned *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = tex1Dfetch<unsigned>(texture, i);
}

static void textures() {
  unsigned *cells = spread(0), *other = spread(0), *out = spread(9);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {cells, cudaCreateChannelDesc<unsigned>(), n * sizeof(unsigned)};
  cudaTextureDesc description = {};
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  launchReverse(cells, other, 1);
  launchReverse(other, cells, 1);
  fetch<<<(n + 63) / 64, 64>>>(texture, out);
  EXPECT(download(out) == counting(2));
  // An error of NVIDIA's runtime is the thread's last error too.
  EXPECT(cudaCreateTextureObject(nullptr, nullptr, nullptr, nullptr) == cudaErrorInvalidValue);
  EXPECT(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);
}

static void editedGraphs() {
  unsigned *a = spread(0), *b = spread(0), add = 1;
  int count = n;
  void *arguments[] = {&a, &b, &count, &add};
  cudaKernelNodeParams kernel = {
      reinterpret_cast<void *>(reverse), dim3(10), dim3(512), 0, arguments, nullptr};
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  CHECK(cudaGraphCreate(&graph, 0) || cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  for (add = 1; add <= 3; add++) {
    CHECK(cudaGraphExecKernelNodeSetParams(executable, node, &kernel) ||
          cudaGraphLaunch(executable, nullptr));
    launchReverse(b, a, 0);
  }
  EXPECT(download(a) == counting(6));
}

static void entryPointsAlone() {
  unsigned *a = spread(0), *b = spread(0);
  decltype(&cuMemsetD32) fill = nullptr;
  CHECK(
      cuGetProcAddress("cuMemsetD32", reinterpret_cast<void **>(&fill), CUDA_VERSION, 0, nullptr));
  launchReverse(a, b, 0);
  CHECK(fill(reinterpret_cast<CUdeviceptr>(b), 4, n - 1));
  launchReverse(b, a, 0);
  Words expected(n, 4);
  expected[0] = 0;
  EXPECT(download(a) == expected);
}

void reverseWithNvcc(const unsigned *in, unsigned *out, unsigned add);

static void nvccObjects() {
  unsigned *a = spread(0), *b = spread(0);
  reverseWithNvcc(a, b, 1);
  launchReverse(b, a, 1);
  EXPECT(download(a) == counting(2));
}

static __global__ void awaitFlag(volatile unsigned *flags) {
  constexpr long patience = 8000000000;
  for (long start = clock64(); !flags[0] && clock64() - start < patience;) {
  }
  flags[1] = flags[0];
}

/// Building graphs must not wait for a kernel that is waiting for this thread.
static void spinning() {
  unsigned *a = spread(0), *b = spread(0), *flags = pinned();
  cudaStream_t waiting, working;
  flags[0] = flags[1] = 0;
  CHECK(cudaStreamCreateWithFlags(&waiting, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&working, cudaStreamNonBlocking));
  awaitFlag<<<1, 1, 0, waiting>>>(flags);
  for (int round = 0; round < 100; round++) {
    launchReverse(a, b, 1, working);
    launchReverse(b, a, 1, working);
  }
  *static_cast<volatile unsigned *>(flags) = 1;
  CHECK(cudaDeviceSynchronize());
  EXPECT(flags[1] == 1 && download(a) == counting(200));
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"textures", textures},
                   {"graphs", editedGraphs},
                   {"nvcc", nvccObjects},
                   {"spinning-alone", spinning},
                   {"entry-points-alone", entryPointsAlone}});
}
