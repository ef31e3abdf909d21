#include <gtest/gtest.h>

extern "C" {
#include "analysis-db/expression.h"
}

namespace {

constexpr const char *names[] = {"n", "min", "blockDim.x"};
constexpr int64_t values[] = {7, -3, 256};

std::string evaluate(const std::string &text) {
  gs_expression expression;
  gs_message error;
  if (!gs_expression_compile(&expression, text.c_str(), names, 3, &error))
    return error.text;
  bool overflow = false;
  int64_t value = gs_expression_value(&expression, values, &overflow);
  gs_expression_free(&expression);
  return overflow ? "overflow" : std::to_string(value);
}

TEST(Expression, EvaluatesAsCDoes) {
  const std::pair<const char *, const char *> cases[] = {
      {"1 + 2 * 3 - 4", "3"},
      {"10 - 3 - 2", "5"},
      {"-n * 2 + -(3)", "-17"},
      {"n - (min - 2 * n) * 1", "24"},
      {"n - (min - -n * min * 2)", "52"},
      {"n * n * n * n", "2401"},
      {"n * 4611686018427387904", "overflow"},
      {"-n / 2", "-3"},
      {"-n % 2", "-1"},
      {"floord(-n, 2)", "-4"},
      {"n / 0", "0"},
      {"min(min, max(n, blockDim.x))", "-3"},
      {"n >= 7 && min > 0 || n == 7", "1"},
      {"n < 7 ? 1 : n <= 7 ? 2 : 3", "2"},
      {"and(n, 12) + or(n, 8) + xor(n, 1) + shl(n, 2) + shr(min, 1)", "51"},
      {"9223372036854775807 + 1", "overflow"},
      {"4294967296 * 4294967296", "overflow"},
      {"shl(1, 64)", "overflow"},
      {"(-9223372036854775807 - 1) / -1", "overflow"},
  };
  for (auto [text, expected] : cases)
    EXPECT_EQ(evaluate(text), expected) << text;
}

/// The constant of a constraint's slack, and its factors of `i` and `j`.
std::string factorsOf(const char *text) {
  const char *all[] = {"n", "i", "j"};
  int64_t variables[] = {7, 0, 0}, factors[2] = {}, constant = 0;
  gs_expression slack;
  gs_message error;
  EXPECT_TRUE(gs_expression_compile(&slack, text, all, 3, &error) &&
              gs_expression_make_slack(&slack));
  bool fits = gs_expression_factors(&slack, variables, 1, 2, factors, &constant);
  gs_expression_free(&slack);
  return fits ? testing::PrintToString(std::vector{constant, factors[0], factors[1]}) : "overflow";
}

TEST(Expression, ShowsItsFactorsInAnyForm) {
  const std::pair<const char *, const char *> cases[] = {
      {"i + 1 <= n", "{ 6, -1, 0 }"},
      {"0 <= n * j + i * 2 * n - j", "{ 0, 14, 6 }"},
      {"-i - (n - j) <= -n * n", "{ -42, 1, -1 }"},
      {"n * (i + j) <= min(n, 3)", "{ 3, -7, -7 }"},
      {"0 <= j + 4611686018427387904 * n * i", "overflow"},
  };
  for (auto [text, expected] : cases)
    EXPECT_EQ(factorsOf(text), expected) << text;
}

TEST(Expression, NamesWhatIsWrong) {
  EXPECT_EQ(evaluate("n + m"), "expected a known name or a number at 'm'");
  EXPECT_EQ(evaluate("(n"), "expected ')' before ''");
  EXPECT_EQ(evaluate("n n"), "unexpected 'n'");
  EXPECT_EQ(evaluate("99999999999999999999"),
            "the number '99999999999999999999' does not fit in 64 bits");
  EXPECT_EQ(evaluate(std::string(100000, '(')), "an expression nests deeper than 200");
}

} // namespace
