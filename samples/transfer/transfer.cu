// Copies of ordinary host memory, one way, again and again.
// usage: transfer up|down [BYTES [STEPS [pinned]]]
#include "../common/runtime_sample.h"

#include <cstring>

int main(int argc, char **argv) {
  bool uploads = argc < 2 || strcmp(argv[1], "up") == 0;
  size_t count = number_argument(argc, argv, 2, 1 << 20) / sizeof(float);
  Floats sent(random_floats(count, 1)), received(new_floats(count));
  auto *values = on_device<float>(count);
  if (argc > 4)
    for (float *host : {sent.get(), received.get()})
      CHECK(cudaHostRegister(host, count * sizeof(float), cudaHostRegisterDefault));
  auto up = [&] { copy(values, sent.get(), count, cudaMemcpyHostToDevice); };
  auto down = [&] { copy(received.get(), values, count, cudaMemcpyDeviceToHost); };
  up();
  run_steps(number_argument(argc, argv, 3, 2), [&] { uploads ? up() : down(); });
  down();
  print_checksum(received.get(), count);
  return verdict(memcmp(sent.get(), received.get(), count * sizeof(float)) == 0);
}
