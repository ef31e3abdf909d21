// A summary in words.
#pragma once

#include "analysis-db/summary.h"

#include <stdio.h>

void gs_summary_explain(const gs_summary *summary, FILE *out);
