// Independent chains of one-block kernels in one stream. Each kernel advances its chain's random
// number generators. They are launched in turn, or one whole chain after another.
// usage: chains [interleaved|sequential [CHAINS [LENGTH [ITERATIONS [PASSES]]]]]
#include "../common/runtime_sample.h"

#include <cstring>
#include <numeric>

namespace {

constexpr int threads = 256;

__host__ __device__ unsigned advanced(unsigned state, long iterations) {
  for (long i = 0; i < iterations; i++)
    state = (state ^ state >> 15) * 747796405 + 2891336453;
  return state;
}

__global__ void advance(unsigned *states, int iterations) {
  states[threadIdx.x] = advanced(states[threadIdx.x], iterations);
}

struct Chains {
  bool is_interleaved;
  int count, length, iterations;
  std::vector<unsigned> seeds;
  unsigned *states;
};

void restart(void *state) {
  Chains &chains = *static_cast<Chains *>(state);
  copy(chains.states, chains.seeds.data(), chains.seeds.size(), cudaMemcpyHostToDevice);
}

void launch(void *state, int index) {
  Chains &chains = *static_cast<Chains *>(state);
  int chain = chains.is_interleaved ? index % chains.count : index / chains.length;
  advance<<<1, threads>>>(chains.states + chain * threads, chains.iterations);
}

} // namespace

int main(int argc, char **argv) {
  Chains chains = {argc < 2 || strcmp(argv[1], "sequential") != 0,
                   number_argument(argc, argv, 2, 8), number_argument(argc, argv, 3, 10),
                   number_argument(argc, argv, 4, 1000)};
  chains.seeds.resize(static_cast<size_t>(chains.count) * threads);
  std::iota(chains.seeds.begin(), chains.seeds.end(), 1);
  chains.states = on_device<unsigned>(chains.seeds.size());
  run_passes(number_argument(argc, argv, 5, 2), restart, chains.count * chains.length, launch,
             wait_for_device, &chains);

  std::vector<unsigned> result = to_host(chains.states, chains.seeds.size());
  bool is_right = true;
  for (size_t i = 0; i < result.size(); i += threads + 1)
    is_right &= result[i] == advanced(chains.seeds[i], 1L * chains.length * chains.iterations);
  print_checksum(reinterpret_cast<const float *>(result.data()), result.size());
  return verdict(is_right);
}
