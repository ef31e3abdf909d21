// An address or a checked value, split into invariant strides and affine subscripts, together with
// the conditions under which it is computed.
#pragma once

#include "passes/values.h"

namespace gridsplit {

struct QueryLoop {
  Atom counter;
  Condition continues;

  bool operator<(const QueryLoop &other) const {
    return std::tie(counter, continues) < std::tie(other.counter, other.continues);
  }
};

/// All that Polly and isl need to bound a tuple of subscripts. Holds no unknown leaf.
struct Query {
  std::vector<QueryLoop> loops; ///< Outermost first.
  std::set<Condition> conditions;
  std::set<Condition> facts; ///< True of the invariants at every launch.
  std::vector<Polynomial> subscripts;
  bool exact = true; ///< Every point that the conditions allow is really reached.

  bool operator<(const Query &other) const {
    return std::tie(loops, conditions, subscripts, exact) <
           std::tie(other.loops, other.conditions, other.subscripts, other.exact);
  }
};

/// How many of the conditions to keep. Fewer give wider bounds, sooner.
enum class Detail : uint8_t { Full, Conjunctions, None };

/// offset + the sum of strides[i] * query.subscripts[i].
struct StridedSum {
  Polynomial offset;
  std::vector<Polynomial> strides;
  Query query;
  Checks checks; ///< Those that the conditions rely on.
};

StridedSum splitByStride(Values &values, const Polynomial &value, const llvm::BasicBlock *block,
                         Detail detail);

/// The iterations of `loop` and of the loops round it.
Query iterationsOf(Values &values, const llvm::Loop &loop, Detail detail);

} // namespace gridsplit
