// The C interface of analysis-db, for the C++ files.
#pragma once

#include <jansson.h>

#include <cstdlib>
#include <memory>

extern "C" {
#include "analysis-db/carrier.h"
#include "analysis-db/explain.h"
}

namespace gridsplit {

using Json = std::unique_ptr<json_t, void (*)(json_t *)>;
inline Json own(json_t *json) {
  return {json, json_decref};
}

using CString = std::unique_ptr<char, void (*)(void *)>;
inline CString own(char *text) {
  return {text, std::free};
}

} // namespace gridsplit
