// Arrays that hold one field after another, so that a part needs a few stretches, far apart.
// usage: fields sweep|overlap|neighbours|table CELLS
#include "expect.h"

#include <cstdlib>

enum { FIELDS = 6, BLOCK = 128, STEPS = 3, REACH = 50 };

static int cells;

#define CELL static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)

static __global__ void mix(const unsigned *in, unsigned *out, int count, int fields) {
  for (int field = 0; field < fields; field++)
    out[field * count + CELL] = 3 * in[field * count + CELL] + in[CELL];
}

static void sweep() {
  Words expected = counting(0, static_cast<size_t>(FIELDS) * cells);
  unsigned *a = upload(expected), *b = upload(Words(expected.size()));
  for (int step = 0; step < STEPS; step++) {
    mix<<<cells / BLOCK, BLOCK>>>(a, b, cells, FIELDS);
    std::swap(a, b);
    for (size_t i = expected.size(); i-- > 0;)
      expected[i] = 3 * expected[i] + expected[i % cells];
  }
  EXPECT(download(a, expected.size()) == expected);
}

static __global__ void spread(unsigned *sums, unsigned *marks, int count, int fields) {
  for (int field = 0; field < fields && CELL + REACH < count; field++)
    for (int cell = CELL; cell <= CELL + REACH; cell += REACH) {
      atomicAdd(&sums[field * count + cell], field);
      if (cell % 3 == 0)
        marks[field * count + cell] = 7;
    }
}

/// Parts write some of the same cells in each field.
static void overlap() {
  Words sums = counting(0, static_cast<size_t>(FIELDS) * cells), marks = sums;
  unsigned *a = upload(sums), *b = upload(marks);
  for (int step = 0; step < STEPS; step++)
    spread<<<cells / BLOCK, BLOCK>>>(a, b, cells, FIELDS);
  for (size_t i = 0; i < sums.size(); i++) {
    int cell = static_cast<int>(i % cells);
    sums[i] += STEPS * (i / cells) * ((cell + REACH < cells) + (cell >= REACH));
    marks[i] = cell % 3 == 0 ? 7 : marks[i];
  }
  EXPECT(download(a, sums.size()) == sums && download(b, marks.size()) == marks);
}

static __global__ void pull(const unsigned *from, const unsigned *in, unsigned *out, int count) {
  unsigned other = from[from[CELL]];
  out[CELL] = in[other + count] + 1;
  out[CELL + count] = in[other + 2 * count];
  out[CELL + 2 * count] = in[other];
}

static void pullFrom(unsigned (*source)(unsigned)) {
  Words from(cells), expected = counting(0, static_cast<size_t>(3) * cells);
  for (int i = 0; i < cells; i++)
    from[i] = source(i) % cells;
  unsigned *sources = upload(from), *a = upload(expected), *b = upload(Words(expected.size()));
  for (int step = 0; step < STEPS; step++) {
    pull<<<cells / BLOCK, BLOCK>>>(sources, a, b, cells);
    std::swap(a, b);
    Words old = expected;
    for (size_t i = 0; i < old.size(); i++)
      expected[i] = old[from[from[i % cells]] + (i / cells + 1) % 3 * cells] + (i / cells == 0);
  }
  EXPECT(download(a, expected.size()) == expected);
}

static void neighbours() {
  pullFrom([](unsigned i) { return i < REACH ? i : i - i * 7 % REACH; });
}

/// Any block needs nearly all of the input.
static void table() {
  pullFrom([](unsigned i) { return i * 2654435761U >> 4; });
}

int main(int argc, char **argv) {
  cells = argc > 2 ? static_cast<int>(strtol(argv[2], nullptr, 10)) / BLOCK * BLOCK : BLOCK;
  return runTests(
      argc, argv,
      {{"sweep", sweep}, {"overlap", overlap}, {"neighbours", neighbours}, {"table", table}});
}
