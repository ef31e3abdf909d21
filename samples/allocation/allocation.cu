// Frees one of many small allocations and makes another, again and again.
// usage: allocation [LIVE [STEPS]]
#include "../common/runtime_sample.h"

#include <map>

int main(int argc, char **argv) {
  struct Block {
    char *begin;
    size_t size;
  };
  auto fresh = [] {
    size_t size = 1 + lrand48() % 4096;
    return Block{on_device<char>(size), size};
  };
  std::vector<Block> live(number_argument(argc, argv, 1, 100));
  for (Block &block : live)
    block = fresh();
  run_steps(number_argument(argc, argv, 2, 1000), [&] {
    Block &block = live[lrand48() % live.size()];
    CHECK(cudaFree(block.begin));
    block = fresh();
  });

  std::map<char *, size_t> in_order;
  for (Block block : live)
    in_order[block.begin] = block.size;
  const char *end = nullptr;
  bool are_apart = in_order.size() == live.size();
  for (auto [begin, size] : in_order) {
    are_apart &= begin >= end;
    end = begin + size;
  }
  return verdict(are_apart);
}
