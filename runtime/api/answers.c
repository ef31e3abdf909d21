#include "runtime/api/answers.h"

#include "runtime/api/recall.h"
#include "support/array.h"

#include <string.h>

// A few buffers may take turns as arguments.
enum { MOST_KEPT = 8, LONGEST_PAUSE_EXPONENT = 16 };

typedef struct gs_kept_answer {
  gs_answer answer;
  char *key; ///< An stb_ds array.
  uint64_t variables_version;
  bool was_reused;
} kept_answer;

/// The launch's shape and shares, and the arguments that the addresses depend on.
static char *key_of(const gs_launch *launch) {
  char *key = NULL;
  gs_key_add_shape(&key, launch);
  gs_key_add_arguments(&key, launch, launch->summary->inspector.arguments);
  return key;
}

static bool still_holds(const kept_answer *entry, const gs_launch *launch) {
  GS_EACH (seal, entry->answer.seals)
    if (!gs_seal_is_intact(*seal))
      return false;
  return !launch->summary->inspector.reads_variables ||
         entry->variables_version == launch->variables_version;
}

void gs_answers_waste(gs_answers *answers) {
  answers->wasted = GS_MIN(answers->wasted + 1, LONGEST_PAUSE_EXPONENT);
  answers->pause = ((uint64_t)1 << answers->wasted) - 2;
}

static void drop(gs_answers *answers, ptrdiff_t index) {
  kept_answer *entry = &answers->kept[index];
  if (!entry->was_reused)
    gs_answers_waste(answers);
  gs_answer_free(&entry->answer);
  arrfree(entry->key);
  arrdel(answers->kept, index);
}

void gs_answers_consult(gs_answers *answers, gs_launch *launch) {
  char *key = key_of(launch);
  for (ptrdiff_t i = arrlen(answers->kept) - 1; i >= 0; i--)
    if (!still_holds(&answers->kept[i], launch))
      drop(answers, i);
  GS_EACH (entry, answers->kept)
    if (memcmp(entry->key, key, arrlenu(key)) == 0) {
      launch->answer = &entry->answer;
      entry->was_reused = true;
      answers->wasted = 0;
    }
  arrfree(key);
  launch->may_inspect =
      answers->pause == 0 || (launch->always_split && launch->summary->follows_pointers);
  answers->pause -= answers->pause > 0;
}

const gs_answer *gs_answers_keep(gs_answers *answers, const gs_launch *launch, gs_answer answer) {
  static uint64_t serial;
  answer.serial = ++serial;
  if (arrlen(answers->kept) == MOST_KEPT)
    drop(answers, 0);
  arrput(answers->kept, ((kept_answer){answer, key_of(launch), launch->variables_version, false}));
  return &arrlast(answers->kept).answer;
}

void gs_answer_free(gs_answer *answer) {
  arrfree(answer->devices);
  arrfree(answer->blocks);
  arrfree(answer->ranges);
  arrfree(answer->seals);
}

void gs_answers_free(gs_answers *answers) {
  while (arrlen(answers->kept) > 0)
    drop(answers, 0);
  arrfree(answers->kept);
}
