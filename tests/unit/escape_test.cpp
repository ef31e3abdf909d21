#include <cstdlib>
#include <gtest/gtest.h>
#include <jansson.h>

extern "C" {
#include "runtime/output/json_text.h"
}

TEST(Escape, OnlyPrintableTextReachesATerminal) {
  const std::pair<const char *, const char *> cases[] = {
      {"", ""},
      {R"(f<"a", '\n'> é 核)", R"(f<"a", '\n'> é 核)"},
      {"a\nb\t\033[2J\177", R"(a\x0ab\x09\x1b[2J\x7f)"},
      {"\xc2\x9b", R"(\xc2\x9b)"},
      {"\xe2\x80\xae|\xe2\x80\xac", R"(\xe2\x80\xae|\xe2\x80\xac)"},
      {"\xff|\xc0\x80|\xed\xa0\x80", R"(\xff|\xc0\x80|\xed\xa0\x80)"},
      {"\xf4\x90\x80\x80|\xe6\xa0", R"(\xf4\x90\x80\x80|\xe6\xa0)"}};
  for (auto [text, expected] : cases) {
    char *escaped = gs_escaped(text);
    EXPECT_STREQ(escaped, expected);
    free(escaped);
  }
}

TEST(Escape, JsonKeepsUtf8AndEscapesOtherBytes) {
  for (auto [text, expected] : {std::pair{"\"é\n", "\"é\n"}, {"é\xff", R"(é\xff)"}}) {
    json_t *string = gs_json_text(text);
    EXPECT_STREQ(json_string_value(string), expected);
    json_decref(string);
  }
}

TEST(Escape, ALongNameDoesNotCutAWarningShort) {
  std::string name(5000, 'k');
  testing::internal::CaptureStderr();
  gs_warn("%s\n: end", name.c_str());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "gridsplit: " + name + "\\x0a: end\n");
}
