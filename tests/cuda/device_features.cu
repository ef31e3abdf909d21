// Device features against their definitions, so that the emulator and a GPU must agree.
#include "expect.h"

#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace groups = cooperative_groups;

constexpr int threads = 96, blocks = 8;

template <class Body> __global__ void each(unsigned *out, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = body(i);
}

/// `body` runs for every thread, and must give what `expected` gives.
template <class Body, class Expected> void expectEach(int line, Body body, Expected expected) {
  unsigned *out = upload(Words(threads * blocks));
  each<<<blocks, threads, threads * sizeof(unsigned)>>>(out, body);
  Words got = download(out, threads * blocks);
  for (int i = 0; i < threads * blocks; i++)
    if (got[i] != static_cast<unsigned>(expected(i))) {
      printf("line %d, thread %d: got %u, not %u\n", line, i, got[i],
             static_cast<unsigned>(expected(i)));
      exit(1);
    }
}

#define SAME(on_device, on_host)                                                                   \
  expectEach(                                                                                      \
      __LINE__, [=] __device__(int i) -> unsigned { return on_device; },                           \
      [=](int i) { return (void)i, on_host; })
constexpr unsigned everyone = 0xffffffff;

static void warps() {
  SAME(__shfl_sync(everyone, i, 3, 8), i / 8 * 8 + 3);
  SAME(__shfl_up_sync(everyone, i, 2, 16), i % 16 < 2 ? i : i - 2);
  SAME(__shfl_down_sync(everyone, 0.5F * i, 5) * 2, i % 32 < 27 ? i + 5 : i);
  SAME(__shfl_xor_sync(everyone, static_cast<double>(i), 6), i ^ 6);
  SAME(__ballot_sync(everyone, i % 4 == 0), 0x11111111);
  SAME(2 * __any_sync(everyone, i == 40) + __all_sync(everyone, i != 7),
       2 * (i / 32 == 1) + (i >= 32));
  SAME(i % 2 ? __shfl_xor_sync(0xaaaaaaaa, i, 2) : __popc(__ballot_sync(0x55555555, true)),
       i % 2 ? i ^ 2 : 16);
  SAME(__match_any_sync(everyone, i / 16), i % 32 < 16 ? 0xffff : 0xffff0000);
  SAME(groups::reduce(groups::tiled_partition<8>(groups::this_thread_block()), i,
                      groups::plus<int>()),
       i / 8 * 64 + 28);
}

static __device__ unsigned throughSharedMemory(int i) {
  extern __shared__ unsigned tile[];
  __shared__ unsigned sum;
  sum = 0;
  tile[threadIdx.x] = i;
  int odd = __syncthreads_count(i % 2);
  atomicAdd(&sum, 1);
  __syncthreads();
  return tile[threads - 1 - threadIdx.x] + 1000 * odd + sum;
}

static void blocksAndAtomics() {
  SAME(throughSharedMemory(i), i / threads * threads + threads - 1 - i % threads + 48000 + threads);
  unsigned *cells = upload(Words(4));
  SAME((atomicInc(cells, 99), atomicMax(cells + 1, i), atomicXor(cells + 2, 1),
        atomicAdd(reinterpret_cast<float *>(cells + 3), 1.0F), 0),
       0);
  EXPECT(download(cells, 4) ==
         (Words{threads * blocks % 100, threads * blocks - 1, 0, 0x44400000}));
}

static __device__ unsigned onHeap(int i) {
  auto *cell = static_cast<volatile int *>(malloc(sizeof(int)));
  *cell = i;
  int value = *cell;
  free(const_cast<int *>(cell));
  return value;
}

static void arithmetic() {
  SAME(fabsf(sinf(i * 1e4F) - static_cast<float>(sin(i * 1e4))) < 1e-6F, 1);
  SAME(fabs(cos(i * 1e12) * cos(i * 1e12) + sin(i * 1e12) * sin(i * 1e12) - 1) < 1e-14, 1);
  SAME(lrintf(expf(logf(i + 1.0F))) + lrint(pow(i, 2.0)) + lrintf(100 * tanhf(20 + erff(i))),
       i + 1 + i * i + 100);
  SAME(__float_as_uint(sqrtf(i)), ([](float root) {
         unsigned bits = 0;
         memcpy(&bits, &root, 4);
         return bits;
       }(std::sqrt(static_cast<float>(i)))));
  SAME(__float2int_rd(i / 4.0F) + __float2int_ru(-i / 4.0F) + __umulhi(i, 1U << 31) +
           __brev(i) % 2 + __clz(1),
       i / 2 + 31);
  SAME(min(static_cast<size_t>(i), 5) + max(i, 2.5F), std::min(i, 5) + std::max<float>(i, 2.5F));
  SAME(onHeap(i), i);
}

static void halves() {
  SAME(__half2int_rn(__hfma(__int2half_rn(i), __float2half(2), __float2half(1))), 2 * i + 1);
  SAME(__high2float(__hmul2(__floats2half2_rn(1, i), __float2half2_rn(0.5F))) * 2, i);
  SAME(__hlt(__int2half_rn(i), __float2half(9)) + __half2float(__habs(-__float2half(4))),
       (i < 9) + 4);
  SAME(__bfloat162float(__hadd(__float2bfloat16(i % 100), __float2bfloat16(1))), i % 100 + 1);
}

static void cacheHints() {
  unsigned *in = upload(counting(0)), *out = upload(Words(n));
  SAME((__stcs(out + i, __ldcs(in + i) + __ldg(in + i)),
        __ldcs(reinterpret_cast<const uint4 *>(in) + i).z),
       4 * i + 2);
  EXPECT(download(out)[700] == 1400);
}

static __global__ void say() {
  if (threadIdx.x == 1)
    printf("block %d: %s %5.2f %lld %c %%\n", blockIdx.x, "text", 1.5, 1LL << 40, 'x');
}

static void printAlone() {
  say<<<2, 2>>>();
  CHECK(cudaDeviceSynchronize());
}

static __global__ void sample(cudaTextureObject_t texture, float *out) {
  *out = tex1Dfetch<float>(texture, 0);
}

static void textureAlone() {
  sample<<<1, 1>>>(0, reinterpret_cast<float *>(spread(0)));
  CHECK(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"warps", warps},
                   {"blocks", blocksAndAtomics},
                   {"arithmetic", arithmetic},
                   {"halves", halves},
                   {"hints", cacheHints},
                   {"print-alone", printAlone},
                   {"texture-alone", textureAlone}});
}
