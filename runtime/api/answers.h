// The answers that a kernel's inspector has given, each kept while it holds.
#pragma once

#include "runtime/plan/request.h"

typedef struct gs_answers {
  struct gs_kept_answer *kept;
  int wasted;     ///< Answers in a row that served one launch at most.
  uint64_t pause; ///< Launches to go before the next inspection.
} gs_answers;

/// Sets launch->answer and launch->may_inspect.
void gs_answers_consult(gs_answers *answers, gs_launch *launch);

/// Takes `answer`, which was found for this launch, and returns where it is kept.
const gs_answer *gs_answers_keep(gs_answers *answers, const gs_launch *launch, gs_answer answer);

/// Notes an inspection that gave nothing.
void gs_answers_waste(gs_answers *answers);

void gs_answer_free(gs_answer *answer);
void gs_answers_free(gs_answers *answers);
