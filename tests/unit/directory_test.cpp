#include <gtest/gtest.h>

#include <random>
#include <set>

extern "C" {
#include "runtime/memory/directory.h"
}

namespace {

constexpr uint64_t last_end = 3000;

/// The directory never looks inside a buffer.
gs_buffer *buffer_ending_at(uint64_t end) {
  static char places[last_end + 1];
  return reinterpret_cast<gs_buffer *>(places + end);
}

void remove_from_both(std::set<uint64_t> &ends, std::set<uint64_t>::iterator entry) {
  gs_span neighbours = gs_directory_remove(*entry);
  auto after = ends.erase(entry);
  EXPECT_EQ(neighbours.begin, after == ends.begin() ? 0 : *std::prev(after));
  EXPECT_EQ(neighbours.end, after == ends.end() ? UINT64_MAX : *after);
}

TEST(Directory, AgreesWithAnOrderedSetAsItFillsAndEmpties) {
  std::mt19937 random(1);
  std::set<uint64_t> ends;
  for (unsigned percent_added : {90, 50, 0, 70, 0}) {
    for (int step = 0; step < 20000 && !HasFailure(); step++) {
      uint64_t address = 1 + random() % last_end;
      auto found = ends.lower_bound(address);
      EXPECT_EQ(gs_directory_find(address),
                found == ends.end() ? nullptr : buffer_ending_at(*found));
      if (random() % 100 >= percent_added && !ends.empty())
        remove_from_both(ends, found == ends.end() ? ends.begin() : found);
      else if (percent_added > 0 && ends.insert(address).second)
        gs_directory_add(address, buffer_ending_at(address));
    }
  }
  EXPECT_TRUE(ends.empty());
  EXPECT_EQ(gs_directory_find(0), nullptr);
}

} // namespace
