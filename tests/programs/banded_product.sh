#!/usr/bin/env bash
# With an inspector's answer, a banded CSR product moves its halo and each device holds its own rows.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:4
rows=2000000 band=300

moved_in() {
  expect_pass "$build/tests/banded_product" "$rows" "$band" "$1"
  expect_report "split_launches == launches == $1"
  report "bytes['device_to_device']"
}

moved=$((($(moved_in 6) - $(moved_in 3)) / 3))
halo=$((2 * 3 * band * 4))
data=$(report "bytes['host_to_device']")
peak=$(report "max(d['peak_bytes'] for d in devices)")
echo "$moved bytes a step for a halo of $halo; at most $peak of $data bytes on a device"
((moved >= halo && moved <= 2 * halo)) || fail "not the halo"
((peak * 100 <= data * 40)) || fail "a device holds too much"
