// An address or a checked value, split into independent terms, each with the conditions under
// which it is computed.
#pragma once

#include "passes/values.h"

namespace gridsplit {

struct QueryLoop {
  Atom counter;
  Condition continues; ///< Affine in the counter. Its other variables are fixed in the loop.
};

/// The values of a polynomial where some conditions hold. Has no unknown leaf.
struct Query {
  Polynomial value;
  std::vector<QueryLoop> loops; ///< Each comes after those whose counters it uses.
  std::set<Condition> conditions;

  void forEachPolynomial(const std::function<void(const Polynomial &)> &visit) const;
};

struct QueryTerm {
  Polynomial stride; ///< Zero if all that matters is whether the conditions can hold.
  Query query;
};

/// offset + the sum of each term's stride times its query's value. No two terms share a variable,
/// so the x and y of a stencil are two small sets and not one large one.
struct QuerySum {
  Polynomial offset;
  std::vector<QueryTerm> terms;
  Checks checks;     ///< Those that the conditions rely on.
  bool exact = true; ///< Every point that the conditions allow is really reached.
};

/// `value`, whenever `block` runs and `also` holds.
QuerySum splitIntoTerms(Values &values, const Polynomial &value, const llvm::BasicBlock *block,
                        const Condition &also = Condition::always());

} // namespace gridsplit
