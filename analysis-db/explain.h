// A summary in words.
#pragma once

#include "analysis-db/summary.h"

#include <stdio.h>

/// The verdict, then a line for each access.
void gs_summary_explain(const gs_summary *summary, FILE *out);
