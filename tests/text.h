// Editing databases and PTX, for the tests that damage them.
#pragma once

#include <gtest/gtest.h>
#include <jansson.h>

#include <regex>

extern "C" {
#include "analysis-db/carrier.h"
#include "support/text.h"
}

#define EXPECT_SAYS(text, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text)

inline std::string take(char *text) {
  std::string copy = text ? text : "";
  free(text);
  return copy;
}

inline std::string replaced(const std::string &text, const char *pattern, const char *by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

/// As a tool would write it that has a fault of its own.
inline std::string withRightChecksum(const std::string &text) {
  json_t *root = json_loads(text.c_str(), 0, nullptr);
  std::string result = take(gs_database_write(json_incref(json_object_get(root, "kernels"))));
  json_decref(root);
  return result;
}
