// Polly's model of a query, projected onto the variables that a launch needs.
#pragma once

#include "passes/query.h"

namespace gridsplit {

struct Pieces {
  std::string relation;                        ///< In isl's notation.
  std::vector<std::vector<Polynomial>> convex; ///< In each, no polynomial is negative.
  bool exact = true;
};

/// Nothing if Polly cannot model the query, or if isl runs out of its budget.
std::optional<Pieces> piecesWithPolly(const Query &query, const std::set<Atom> &kept,
                                      const Atoms &atoms);

} // namespace gridsplit
