// Copies of ordinary host memory, one way, again and again.
// usage: transfer up|down [BYTES [STEPS]]
#include "../common/runtime_sample.h"

#include <cstring>

int main(int argc, char **argv) {
  bool uploads = argc < 2 || strcmp(argv[1], "up") == 0;
  size_t count = number_argument(argc, argv, 2, 1 << 20) / sizeof(float),
         bytes = count * sizeof(float);
  float *sent = random_floats(count, 1), *on_device = nullptr;
  std::vector<float> received(count);
  CHECK(cudaMalloc(&on_device, bytes));
  auto up = [&] { CHECK(cudaMemcpy(on_device, sent, bytes, cudaMemcpyHostToDevice)); };
  auto down = [&] { CHECK(cudaMemcpy(received.data(), on_device, bytes, cudaMemcpyDeviceToHost)); };
  up();
  run_steps(number_argument(argc, argv, 3, 2), [&] { uploads ? up() : down(); });
  down();
  print_checksum(received.data(), count);
  bool is_right = memcmp(sent, received.data(), bytes) == 0;
  free(sent);
  return verdict(is_right);
}
