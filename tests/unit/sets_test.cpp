// Boxes, spans and holders against one entry a byte.
#include <gtest/gtest.h>
#include <jansson.h>

#include <bitset>
#include <random>

extern "C" {
#include "analysis-db/box.h"
#include "runtime/memory/holders.h"
}
#include "support/array.h"

namespace {

constexpr int size = 512;
using Bytes = std::bitset<size>;

class Sets : public testing::Test {
protected:
  int below(int limit) { return static_cast<int>(random() % limit); }

  gs_span *someSpans(Bytes &bytes) {
    gs_span *spans = nullptr;
    for (int count = below(6); count > 0; count--) {
      uint64_t begin = below(size - 60);
      arrput(spans, (gs_span{begin, begin + below(60)}));
    }
    bytes = bytesOf(spans);
    gs_spans_normalise(spans);
    return spans;
  }

  static Bytes bytesOf(const gs_span *spans) {
    Bytes bytes;
    GS_EACH (span, spans)
      for (uint64_t at = span->begin; at < span->end; at++)
        bytes.set(at);
    return bytes;
  }

  std::mt19937 random{1};
};

TEST_F(Sets, ASimplifiedBoxHasTheSameBytes) {
  for (int round = 0; round < 3000; round++) {
    gs_box box{};
    box.width = 1 + below(8);
    box.rank = below(4);
    Bytes bytes((1U << box.width) - 1);
    for (int i = 0; i < box.rank; i++) {
      box.steps[i] = {below(33), 1 + below(5)};
      Bytes row = bytes;
      for (int copy = 1; copy < box.steps[i].count; copy++)
        bytes |= row << (copy * box.steps[i].stride);
    }
    gs_box_simplify(&box);
    for (int at = 0; at < size; at++)
      ASSERT_EQ(gs_box_column(&box, at) >= 0, bytes[at]) << "round " << round;
    ASSERT_TRUE(bytes[gs_box_end(&box) - 1] && (bytes >> gs_box_end(&box)).none());
  }
}

TEST_F(Sets, SpansSubtractAndOverlap) {
  for (int round = 0; round < 3000; round++) {
    Bytes a, b;
    gs_span *first = someSpans(a), *second = someSpans(b), *rest = nullptr;
    gs_spans_subtract(&rest, first, second);
    EXPECT_EQ(bytesOf(first), a);
    EXPECT_EQ(bytesOf(rest), a & ~b);
    EXPECT_EQ(gs_spans_overlap(first, second), (a & b).any());
    arrfree(first);
    arrfree(second);
    arrfree(rest);
  }
}

TEST_F(Sets, HoldersFollowReadsAndWrites) {
  gs_holders holders = gs_holders_new({0, size}, 4);
  std::vector<uint64_t> model(size);
  for (int round = 0; round < 3000; round++) {
    uint64_t begin = below(size), end = begin + 1 + below(size - static_cast<int>(begin));
    int device = below(64);
    bool writes = below(3) == 0;
    (writes ? gs_holders_write : gs_holders_read)(&holders, {begin, end}, device);
    for (uint64_t at = begin; at < end; at++)
      if (writes || model[at])
        model[at] = (writes ? 0 : model[at]) | uint64_t{1} << device;
    for (uint64_t at = 0; at < size; at++) {
      gs_segment segment = gs_holders_at(holders, {at, size});
      ASSERT_EQ(segment.holders, model[at]);
      ASSERT_FALSE(gs_segment_is_stale_on(&segment, segment.writer));
    }
  }
  gs_holders_write(&holders, {0, size}, 1);
  EXPECT_EQ(arrlen(holders), 1);
  arrfree(holders);
}

} // namespace
