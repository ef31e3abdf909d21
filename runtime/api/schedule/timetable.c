#include "runtime/api/schedule/timetable.h"

#include "support/array.h"

#include <math.h>

enum { MOST_BOOKINGS = 128 };
// The host's time for a launch.
static const double call_seconds = 3e-6;

typedef struct booking {
  gs_span span;
  bool writes;
  gs_readiness end;
} booking;

static booking bookings[MOST_BOOKINGS];
static struct timetable {
  int count;
  double now, end, ideal_end, work;
  double free_at[GS_MAX_DEVICES];
} table;

void gs_timetable_clear(void) {
  if (table.now > 0)
    table = (struct timetable){0};
}

bool gs_timetable_is_empty(void) {
  return table.count == 0;
}

static gs_span hull_of(const gs_buffer *buffer, gs_map set) {
  return arrlen(set)
             ? (gs_span){buffer->span.begin + set->begin, buffer->span.begin + arrlast(set).end}
             : (gs_span){0};
}

static void wait_for(gs_readiness *ready, gs_span span, bool writes) {
  for (const booking *other = bookings; other < bookings + table.count; other++) {
    if (other->span.begin >= span.end || span.begin >= other->span.end ||
        !(writes || other->writes))
      continue;
    ready->device = other->end.time > ready->time ? other->end.device : ready->device;
    ready->time = GS_MAX(ready->time, other->end.time);
    ready->ideal_time = GS_MAX(ready->ideal_time, other->end.ideal_time);
  }
}

gs_readiness gs_timetable_readiness(const gs_footprint *footprint) {
  gs_readiness ready = {table.now, -1, table.now};
  GS_EACH (area, footprint->areas) {
    wait_for(&ready, hull_of(area->buffer, area->needs), false);
    wait_for(&ready, hull_of(area->buffer, area->writes), true);
  }
  return ready;
}

double gs_timetable_end(void) {
  return table.end;
}

double gs_timetable_end_on(int device, gs_readiness ready, double seconds) {
  double start =
      ready.time + (ready.device >= 0 && ready.device != device ? GS_HANDING_SECONDS : 0);
  return GS_MAX(start, table.free_at[device]) + seconds / gs_devices.at[device].speed;
}

/// It replaces those that it covers, and if there is no room, the one that ends first.
static void add(gs_span span, bool writes, gs_readiness end) {
  if (span.begin == span.end)
    return;
  int kept = 0, first = 0;
  for (const booking *old = bookings; old < bookings + table.count; old++) {
    bool is_covered =
        span.begin <= old->span.begin && old->span.end <= span.end && (writes || !old->writes);
    if (is_covered) {
      end.time = GS_MAX(end.time, old->end.time);
      end.ideal_time = GS_MAX(end.ideal_time, old->end.ideal_time);
    } else if (old->end.time > table.now) {
      bookings[kept] = *old;
      first = old->end.time < bookings[first].end.time ? kept : first;
      kept++;
    }
  }
  bookings[kept < MOST_BOOKINGS ? kept : first] = (booking){span, writes, end};
  table.count = GS_MIN(kept + 1, MOST_BOOKINGS);
}

static double lag(void) {
  return table.end - GS_MAX(table.ideal_end, table.work / gs_crew.power[gs_crew.count]);
}

double gs_timetable_book(const gs_footprint *footprint, int device, gs_readiness ready,
                         double seconds) {
  double before = lag(), fastest = 0;
  GS_EACH_MEMBER (member)
    fastest = GS_MAX(fastest, gs_crew.speeds[member]);
  gs_readiness end = {gs_timetable_end_on(device, ready, seconds), device,
                      ready.ideal_time + seconds / fastest};
  GS_EACH (area, footprint->areas) {
    add(hull_of(area->buffer, area->needs), false, end);
    add(hull_of(area->buffer, area->writes), true, end);
  }
  table.free_at[device] = end.time;
  table.end = GS_MAX(table.end, end.time);
  table.ideal_end = GS_MAX(table.ideal_end, end.ideal_time);
  table.work += seconds;
  table.now += call_seconds;
  double change = lag() - before;
  return change > 0 ? fmax(change - GS_HANDING_SECONDS, 0) : change;
}

void gs_timetable_book_move(CUdeviceptr to, CUdeviceptr from, size_t size) {
  if (gs_timetable_is_empty())
    return;
  gs_readiness ready = {table.now, -1, table.now};
  gs_span source = {from, from ? from + size : 0}, target = {to, to + size};
  wait_for(&ready, source, false);
  wait_for(&ready, target, true);
  add(source, false, ready);
  add(target, true, ready);
}
