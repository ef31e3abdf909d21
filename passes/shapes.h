// Queries as shapes of the database, worked out within a budget.
#pragma once

#include "passes/query.h"

namespace gridsplit {

struct Shape {
  Json json;
  bool exact;   ///< It holds no more than the query's values.
  bool bounded; ///< A launch can expect to find ends to them.
  bool overBudget;
};

/// By the text of their queries, so one serves all the kernels of a module.
using ShapeCache = std::map<std::string, Shape>;

/// One kernel's budget. It counts queries by their form and not by the clock, which keeps builds
/// repeatable.
class ShapeMaker {
public:
  explicit ShapeMaker(ShapeCache &cache) : cache(cache) {}

  /// Past the budget, a shape ignores the query's loops and alternatives.
  const Shape &shapeOf(const Query &query, const Atoms &atoms);

private:
  ShapeCache &cache;
  std::map<std::string, const Shape *> given;
  int spent = 0;
};

} // namespace gridsplit
