// Thrust and CUB between kernels that split.
#include "expect.h"

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

static __global__ void blockSums(const unsigned *in, unsigned *sums) {
  using Reduce = cub::BlockReduce<unsigned, 128>;
  __shared__ Reduce::TempStorage storage;
  unsigned sum = Reduce(storage).Sum(in[blockIdx.x * 128 + threadIdx.x]);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

int main() {
  thrust::device_vector<unsigned> values(n);
  unsigned *cells = thrust::raw_pointer_cast(values.data()), *other = spread(0);
  launchReverse(other, cells, 1);
  thrust::sort(values.begin(), values.end());
  EXPECT(download(cells) == counting(1));
  EXPECT(thrust::reduce(values.begin(), values.end()) == n * (n + 1) / 2);

  blockSums<<<n / 128, 128>>>(cells, other);
  EXPECT(download(other)[2] == 128 * 257 + 127 * 64);
  thrust::transform(values.begin(), values.end(), values.begin(),
                    [] __host__ __device__(unsigned) { return 1U; });
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  launchReverse(cells, other, 0);
  EXPECT(download(other)[0] == n && download(cells) == counting(1));
  puts("PASS");
}
