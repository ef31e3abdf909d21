// Polly's model of a skeleton, turned into a shape of the database.
#pragma once

#include "passes/query.h"

namespace gridsplit {

/// Null if Polly cannot model the query, or if isl runs out of its budget.
Json shapeWithPolly(const Query &query, const Atoms &atoms);

} // namespace gridsplit
