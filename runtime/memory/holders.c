#include "runtime/memory/holders.h"

#include "runtime/device/devices.h"
#include "support/array.h"

// Below this, a copy costs its call and not its bytes.
enum { SMALLEST_STRIPE = 4096, STRIPE_ALIGNMENT = 256 };

gs_map gs_stripe(int64_t begin, int64_t end, int index, int count) {
  int64_t share = GS_ROUND_UP((end - begin + count - 1) / count, STRIPE_ALIGNMENT);
  int64_t stripe = GS_MAX(share, SMALLEST_STRIPE);
  return gs_set_of_range(begin + index * stripe, GS_MIN(begin + (index + 1) * stripe, end));
}

static gs_label just(int device) {
  return (gs_label){.devices = (uint64_t)1 << device};
}

gs_label gs_holders_reset(gs_label old, int device) {
  (void)old;
  return (gs_label){0, device, device};
}

gs_label gs_holders_read(gs_label old, int device) {
  if (gs_is_store(device))
    return old.devices ? gs_add_device(old, device) : old;
  return old.devices ? (gs_label){old.devices | just(device).devices,
                                  gs_is_store(old.writer) ? device : old.writer, device}
                     : gs_holders_reset(old, device);
}

gs_label gs_holders_write(gs_label old, int device) {
  return gs_add_device(gs_holders_reset(old, device), device);
}

gs_label gs_holders_write_at_home(gs_label old, int device) {
  (void)device;
  return gs_holders_write(old, old.home);
}

gs_label gs_holders_define(gs_label old, int device) {
  (void)device;
  return gs_add_device(old, old.writer);
}

gs_label gs_holders_forget_copies(gs_label old, int device) {
  (void)device;
  return (gs_label){just(old.writer).devices, old.writer,
                    gs_is_store(old.writer) ? old.home : old.writer};
}

gs_label gs_holders_drop(gs_label old, int device) {
  old.devices &= ~just(device).devices;
  if (old.devices && old.writer == device)
    old.writer = __builtin_ctzll(old.devices);
  return old;
}

gs_label gs_holders_if_only(gs_label old, int device) {
  return (gs_label){.devices = old.devices == just(device).devices};
}

static uint64_t crew_and_store(void) {
  return gs_crew.members | (gs_has_store() ? just(GS_STORE_DEVICE).devices : 0);
}

gs_label gs_holders_if_outside_crew(gs_label old, int device) {
  (void)device;
  return (gs_label){.devices = old.devices && !(old.devices & crew_and_store())};
}

gs_label gs_holders_keep_to_crew(gs_label old, int device) {
  if (gs_holders_if_outside_crew(old, device).devices)
    return old;
  old.devices &= crew_and_store();
  if (!(crew_and_store() >> old.writer & 1))
    old.writer = old.devices ? __builtin_ctzll(old.devices) : device;
  if (!gs_is_in_crew(old.home))
    old.home = gs_is_store(old.writer) ? device : old.writer;
  return old;
}

gs_label gs_holders_source_for(gs_label old, int device) {
  return old.devices && !(old.devices & just(device).devices) ? just(old.writer) : (gs_label){0};
}

gs_label gs_holders_writer(gs_label old, int device) {
  (void)device;
  return just(gs_is_store(old.writer) ? old.home : old.writer);
}

gs_label gs_holders_home(gs_label old, int device) {
  (void)device;
  return just(old.home);
}
