// Strided boxes that cover the values of a polytope's form.
#pragma once

#include "analysis-db/polytope.h"

#include <stddef.h>

/// Appends them to the stb_ds array `*cells`, using `polytope` up. There are few at any size; those
/// that hold nothing else are `certain`.
void gs_polytope_cover(gs_polytope *polytope, gs_cell **cells);

/// Joins the cells from `first` on that continue each other.
void gs_cells_join(gs_cell *cells, ptrdiff_t first);

/// Roughly how many tuples the form's subscripts take, counting `unknown` for one without bounds.
double gs_polytope_points(gs_polytope *polytope, double unknown);
