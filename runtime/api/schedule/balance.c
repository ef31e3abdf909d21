#include "runtime/api/schedule/balance.h"

#include "support/array.h"

#include <math.h>
#include <string.h>

#define EACH_PART(part, balance) for (int part = 0; (part) < (balance)->count; (part)++)

// Waste is the time beyond that of perfect balance, as a share of that.
static const double least_waste = 0.03;
// A move that leaves more than this share of the best waste so far has failed.
static const double progress = 0.95;
enum { MOST_FAILURES = 4 }; // In a row.
// After some share has changed by `clear_move`, rates within `same_rate` count as unchanged.
static const double clear_move = 0.2, same_rate = 1.1;
static const double smallest_weight = 1e-4, shortest_time = 1e-7;

static void normalise(double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  for (int i = 0; i < count; i++)
    values[i] /= sum;
}

static void forget_stretches(gs_balance *balance) {
  balance->stretch_count = 1;
  balance->stretches[0] = (struct gs_stretch){1, 1};
}

void gs_balance_start(gs_balance *balance, int count, const double *speeds) {
  balance->count = count;
  balance->has_moved = balance->has_new_shares = balance->is_trying_speeds = false;
  balance->moves = 0;
  memcpy(balance->speeds, speeds, count * sizeof *speeds);
  normalise(balance->speeds, count);
  memcpy(balance->weights, balance->speeds, sizeof balance->weights);
  forget_stretches(balance);
}

static bool are_level(const double *values, int count) {
  double least = INFINITY, most = 0;
  for (int i = 0; i < count; i++) {
    least = fmin(least, values[i]);
    most = fmax(most, values[i]);
  }
  return most <= same_rate * least;
}

/// If each device kept its rate when its share changed, the work may be even and the devices not.
static bool try_speeds(gs_balance *balance, const double *seconds) {
  double changes[GS_MAX_DEVICES] = {0}, largest_move = 0;
  EACH_PART (part, balance) {
    double growth = balance->weights[part] / balance->earlier_weights[part];
    changes[part] = growth * balance->earlier_seconds[part] / seconds[part];
    largest_move = fmax(largest_move, fabs(growth - 1));
  }
  // Near a balance, any rates would stay.
  if (balance->moves > 1 || largest_move < clear_move || !are_level(changes, balance->count))
    return false;
  memcpy(balance->earlier_speeds, balance->speeds, sizeof balance->speeds);
  EACH_PART (part, balance)
    balance->speeds[part] = balance->weights[part] / seconds[part];
  normalise(balance->speeds, balance->count);
  forget_stretches(balance);
  return true;
}

/// New speeds stand only if shares in proportion to them end together.
static void review_speeds(gs_balance *balance, const double *seconds) {
  bool was_trying = balance->is_trying_speeds && balance->has_new_shares;
  balance->found_speeds = was_trying && are_level(seconds, balance->count);
  if (was_trying && !balance->found_speeds) {
    memcpy(balance->speeds, balance->earlier_speeds, sizeof balance->speeds);
    forget_stretches(balance);
  }
  if (balance->has_new_shares)
    balance->is_trying_speeds = !was_trying && try_speeds(balance, seconds);
  balance->has_new_shares = false;
}

/// Makes a stretch end at `place`, and returns the one after it. It is not before `first`.
static int cut_stretch(gs_balance *balance, int first, double place) {
  struct gs_stretch *all = balance->stretches;
  int i = first;
  while (all[i].end < place && i + 1 < balance->stretch_count)
    i++;
  if (all[i].end - place < smallest_weight / 100)
    return i + 1;
  double begin = i > 0 ? all[i - 1].end : 0;
  memmove(&all[i + 1], &all[i], (balance->stretch_count++ - i) * sizeof *all);
  all[i] = (struct gs_stretch){place, all[i].work * (place - begin) / (all[i].end - begin)};
  all[i + 1].work -= all[i].work;
  return i + 1;
}

/// Scales the stretches of each part to its work. Within a part, earlier readings give the shape.
static void learn(gs_balance *balance, const double *seconds) {
  if (balance->stretch_count > 7 * balance->count)
    forget_stretches(balance);
  double place = 0;
  for (int part = 0, first = 0; part < balance->count && first < balance->stretch_count; part++) {
    place += balance->weights[part];
    int end = cut_stretch(balance, first, place);
    double sum = 0;
    for (int i = first; i < end; i++)
      sum += balance->stretches[i].work;
    for (; first < end; first++)
      balance->stretches[first].work *= seconds[part] * balance->speeds[part] / sum;
  }
}

/// Gives each part its speed's share of the work. Returns the share of the grid that changes hands.
static double propose(const gs_balance *balance, double total, double *weights) {
  const struct gs_stretch *stretch = balance->stretches;
  double due = 0, before = 0, begin = 0, bound = 0, old_bound = 0, moved = 0;
  EACH_PART (part, balance) {
    due += total * balance->speeds[part];
    for (;
         before + stretch->work < due && stretch + 1 < balance->stretches + balance->stretch_count;
         stretch++) {
      before += stretch->work;
      begin = stretch->end;
    }
    double place = begin + (stretch->end - begin) * fmin((due - before) / stretch->work, 1);
    bound += weights[part] = fmax(place - bound, smallest_weight);
    old_bound += balance->weights[part];
    moved += fabs(bound - old_bound);
  }
  normalise(weights, balance->count);
  return fmin(moved, 1);
}

static void keep_score(gs_balance *balance, double waste) {
  balance->failures =
      balance->moves && waste > progress * balance->best_waste ? balance->failures + 1 : 0;
  if (balance->moves == 0 || waste < balance->best_waste) {
    balance->best_waste = waste;
    memcpy(balance->best_weights, balance->weights, sizeof balance->weights);
  }
}

static gs_verdict end_campaign(gs_balance *balance, double waste) {
  bool goes_back = waste > balance->best_waste + least_waste;
  if (goes_back)
    memcpy(balance->weights, balance->best_weights, sizeof balance->weights);
  double left = balance->failures < MOST_FAILURES ? least_waste / 2
                : goes_back                       ? balance->best_waste
                                                  : waste;
  balance->tolerated_waste = balance->moves ? left : fmin(balance->tolerated_waste, waste);
  if (balance->is_trying_speeds)
    memcpy(balance->speeds, balance->earlier_speeds, sizeof balance->speeds);
  balance->moves = 0;
  balance->is_suspected = balance->is_trying_speeds = false;
  return (gs_verdict){goes_back, INFINITY};
}

gs_verdict gs_balance_judge(gs_balance *balance, const gs_reading *reading) {
  double seconds[GS_MAX_DEVICES] = {0}, weights[GS_MAX_DEVICES] = {0}, even = 0;
  int slowest = 0;
  EACH_PART (part, balance) {
    seconds[part] = fmax(reading->seconds[part], shortest_time);
    slowest = seconds[part] > seconds[slowest] ? part : slowest;
  }
  review_speeds(balance, seconds);
  EACH_PART (part, balance)
    even += seconds[part] * balance->speeds[part];
  double gain = seconds[slowest] - even, waste = gain / even;
  keep_score(balance, waste);
  // What was learnt before a campaign may be of other work.
  if (balance->moves == 0 && waste > least_waste)
    forget_stretches(balance);
  learn(balance, seconds);
  double bearable = fmax(least_waste, (1 + waste) / reading->layers[slowest]) +
                    (balance->moves ? 0 : balance->tolerated_waste);
  if (gain <= reading->noise || waste <= bearable || balance->failures >= MOST_FAILURES)
    return end_campaign(balance, waste);
  // One reading may have been disturbed.
  if (!balance->is_suspected) {
    balance->is_suspected = true;
    return (gs_verdict){false, 0};
  }
  double cost =
      propose(balance, even, weights) * reading->seconds_to_move_all + reading->seconds_to_replan;
  if (gain * reading->repeats < cost) {
    // The next reading will be of the same shares, and must not fail a second time.
    balance->failures -= balance->failures > 0;
    return (gs_verdict){false, cost / gain - reading->repeats};
  }
  memcpy(balance->earlier_weights, balance->weights, sizeof weights);
  memcpy(balance->earlier_seconds, seconds, sizeof seconds);
  memcpy(balance->weights, weights, sizeof weights);
  balance->has_moved = balance->has_new_shares = true;
  balance->moves++;
  return (gs_verdict){true, 0};
}
