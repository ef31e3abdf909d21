#include "runtime/api/batch/halo_groups.h"

#include "runtime/device/capacity.h"
#include "runtime/plan/deep_halos.h"
#include "support/array_values.h"

enum { MOST_KEPT = 16 };

typedef struct kept_group {
  char *key;
  gs_plan *plans;
} kept_group;

static kept_group *kept; ///< The oldest first.

static void drop_oldest(void) {
  GS_EACH (plan, kept->plans)
    gs_plan_free(plan);
  arrfree(kept->plans);
  arrfree(kept->key);
  arrdel(kept, 0);
}

void gs_halo_groups_forget(void) {
  while (arrlen(kept) > 0)
    drop_oldest();
  arrfree(kept);
}

static const gs_plan *plans_of(const gs_batch *batch, const gs_task *tasks, int count) {
  static char *key;
  GS_CLEAR(key);
  gs_tasks_add_key(&key, batch, tasks, count);
  GS_EACH (group, kept)
    if (GS_SAME(group->key, key))
      return group->plans;
  if (arrlen(kept) == MOST_KEPT)
    drop_oldest();
  kept_group group = {0};
  gs_launch launches[GS_DEEPEST_HALO];
  GS_ASSIGN(group.key, key);
  for (int i = 0; i < count; i++) {
    launches[i] = gs_task_request(batch, &tasks[i]);
    gs_plan_launch(arraddnptr(group.plans, 1), &launches[i]);
  }
  gs_deepen_halos(launches, group.plans, count);
  arrput(kept, group);
  return group.plans;
}

/// The launches of a group are planned together, so each must already have its cut and its devices.
static bool may_join(const gs_task *task, gs_tactic tactic) {
  return task->kernel && task->tactic.devices == tactic.devices &&
         task->tactic.halo_depth == tactic.halo_depth && task->kernel->history.splits > 1 &&
         gs_is_repeatable(task->kernel->summary);
}

const gs_plan *gs_halo_plan(gs_halo_group *group, const gs_batch *batch, const gs_task *task) {
  if (task->tactic.halo_depth < 2 || !gs_devices.are_alike || gs_is_crowded())
    return NULL;
  if (!group->end || task >= group->end) {
    int count = 0, room = (int)(arrlen(batch->tasks) - (task - batch->tasks));
    while (count < GS_MIN(task->tactic.halo_depth, room) && may_join(&task[count], task->tactic))
      count++;
    *group = (gs_halo_group){task, task + count, count > 1 ? plans_of(batch, task, count) : NULL};
  }
  const gs_plan *plan = group->plans ? &group->plans[task - group->first] : NULL;
  return plan && arrlen(plan->split.parts) > 1 ? plan : NULL;
}
