#include "tests/text.h"

extern "C" {
#include "analysis-db/evaluate.h"
}
#include "support/array.h"

namespace {

std::string matmulPtx() {
  return take(gs_read_file(SAMPLES "/matmul.ptx"));
}

std::string matmulJson() {
  return take(gs_lines_after(matmulPtx().c_str(), GS_DATABASE_PREFIX));
}

std::string verdict(const std::string &text, decltype(&gs_database_read) read = gs_database_read) {
  gs_database database;
  gs_message error;
  if (!read(&database, text.c_str(), &error))
    return error.text;
  std::string count = std::to_string(arrlen(database.kernels)) + " kernels";
  gs_database_free(&database);
  return count;
}

TEST(Database, ReadsAsPeopleSaveIt) {
  EXPECT_EQ(verdict(matmulJson()), "2 kernels");
  EXPECT_EQ(verdict("\xEF\xBB\xBF" + replaced(matmulJson(), "\n *", "\r\n\t")), "2 kernels");
  EXPECT_EQ(verdict("\xEF\xBB\xBF" + replaced(matmulPtx(), "\n", " \r\n"), gs_carrier_read),
            "2 kernels");
}

TEST(Database, NamesTheCause) {
  std::string json = matmulJson();
  EXPECT_SAYS(verdict(json.substr(0, json.size() / 2)), "damaged: line");
  EXPECT_SAYS(verdict(replaced(json, "inner - 1", "inner - 2")), "checksum does not match");
  EXPECT_SAYS(verdict(replaced(json, "\"version\": 1", "\"version\": 2")), "version 2, newer");
  EXPECT_SAYS(verdict("{}"), "not gridsplit's");
  EXPECT_SAYS(verdict(replaced(matmulPtx(), "add\\.s32", "sub.s32"), gs_carrier_read), "stale");
}

TEST(Database, RefusesWhatIsPastItsLimits) {
  EXPECT_SAYS(verdict(std::string(GS_MAX_DATABASE_BYTES + 1, ' ')), "larger than 256 MiB");
  EXPECT_SAYS(verdict(std::string(2049, '[') + std::string(2049, ']')), "maximum parsing depth");
}

TEST(Database, TrustsNoIndexOrSize) {
  const std::tuple<const char *, const char *, const char *> cases[] = {
      {"\"shape\": 0", "\"shape\": 99", "there is no shape 99"},
      {"\"offset\": 24", "\"offset\": 4000000", "lies outside the arguments"},
      {R"("subscripts": \[)",
       R"("subscripts": ["a","b","c","d","e","f","g","h","i","j","k"], "pieces": [], "relation": "", "value": "0"}, {"subscripts": [)",
       "more than 10 subscripts"},
      {" <= ", " < ", "not of the form a <= b"},
      {R"("pointer": "c")", R"("pointer": "d")", "there is no pointer 'd'"},
      {R"("pointer": "c")", R"("pointer": null)", "a loaded pointer needs a probe"},
      {R"("pointer": "c")", R"("pointer": "c", "stage": 1)", "no such stage"},
      {R"("store")", R"("swap")", "cannot combine 4 bytes with 'swap'"},
      {"inner - 1", "outer - 1", "a known name"},
      {"\"reaches_anything\": false", "\"reaches_anything\": true", "must be refused"},
  };
  for (auto [pattern, by, words] : cases)
    EXPECT_SAYS(verdict(withRightChecksum(replaced(matmulJson(), pattern, by))), words);
}

class NaiveProduct : public testing::Test {
protected:
  void SetUp() override {
    gs_message error;
    ASSERT_TRUE(gs_database_read(&database, matmulJson().c_str(), &error)) << error.text;
  }
  void TearDown() override {
    gs_evaluator_free(&evaluator);
    gs_database_free(&database);
  }

  gs_evaluator *launch(int n) {
    int arguments[9] = {0, 0, 0, 0, 0, 0, n, n, n};
    uint32_t blocks = (n + 15) / 16, grid[] = {blocks, blocks, 1}, block[] = {16, 16, 1};
    gs_evaluator_free(&evaluator);
    gs_evaluator_init(&evaluator, gs_database_find(&database, "naive"), grid, block, arguments);
    return &evaluator;
  }

  gs_database database{};
  gs_evaluator evaluator{};
};

TEST_F(NaiveProduct, WrapsRoundExactlyWhereItsIndicesDo) {
  EXPECT_EQ(gs_evaluator_wrapping_line(launch(46340)), -1);
  EXPECT_GT(gs_evaluator_wrapping_line(launch(46341)), 0);
}

TEST_F(NaiveProduct, NeedsItsRowsOfAAndAllOfB) {
  gs_blocks rows = {{0, 2, 0}, {6, 3, 0}};
  gs_box *boxes = nullptr;
  gs_evaluator_footprint(launch(100), &rows, &boxes);
  std::set<std::tuple<int, gs_access_kind, int64_t, int64_t, int>> found;
  GS_EACH (box, boxes) {
    found.emplace(evaluator.summary->accesses[box->access].pointer, box->kind, box->offset,
                  box->width, box->rank);
    EXPECT_TRUE(box->kind != GS_WRITE || box->certain);
  }
  arrfree(boxes);
  EXPECT_EQ(found, (decltype(found){{0, GS_READ, 32 * 400, 32 * 400, 0},
                                    {1, GS_READ, 0, 100 * 400, 0},
                                    {2, GS_WRITE, 32 * 400, 32 * 400, 0}}));
}

TEST_F(NaiveProduct, APartDoesNotDependOnThoseBeforeIt) {
  auto describe = [this](const gs_blocks &blocks) {
    gs_box *boxes = nullptr;
    gs_evaluator_footprint(&evaluator, &blocks, &boxes);
    std::vector<std::pair<int64_t, int64_t>> found;
    GS_EACH (box, boxes)
      found.emplace_back(box->offset, gs_box_bytes(box));
    arrfree(boxes);
    return std::pair(found, gs_evaluator_instructions(&evaluator, &blocks));
  };
  const gs_blocks parts[] = {{{0, 0, 0}, {0, 0, 0}},
                             {{0, 0, 0}, {6, 0, 0}},
                             {{2, 0, 0}, {6, 0, 0}},
                             {{0, 1, 0}, {6, 3, 0}},
                             {{0, 2, 0}, {6, 3, 0}}};
  for (const gs_blocks &part : parts) {
    launch(100);
    auto alone = describe(part);
    for (const gs_blocks &earlier : parts) {
      describe(earlier);
      EXPECT_EQ(describe(part), alone);
    }
  }
}

} // namespace
