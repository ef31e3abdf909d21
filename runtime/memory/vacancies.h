// The addresses of the window that no buffer has. Each call takes logarithmic time.
#pragma once

#include "runtime/memory/spans.h"

#include <stdbool.h>

/// Joins it with the vacancies on both sides.
void gs_vacancy_add(gs_span span);

/// Takes the smallest vacancy of at least `size`, all of it. False if there is none.
bool gs_vacancy_take(uint64_t size, gs_span *span);
