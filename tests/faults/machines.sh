#!/usr/bin/env bash
# Under default settings, programs run right on machines whose links are bad, partial or limited.
# usage: machines.sh BUILD emulator|gpu
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
program=$build/tests/persistent

if [[ $2 == gpu ]]; then
  require_gpu
  uuid=$(nvidia-smi --query-gpu=uuid --format=csv,noheader --id=0)
  CUDA_VISIBLE_DEVICES=$uuid expect_pass "$program"
  expect_report "len(devices) == 1"
  CUDA_VISIBLE_DEVICES=$uuid GRIDSPLIT_DEVICES=slices:4x16 expect_pass "$program"
  expect_report "split_launches > 0"
  exit
fi

# on DEVICES OPTIONS [PART]
on() {
  GRIDSPLIT_DEVICES=emu:$1 GRIDSPLIT_EMULATOR=check=1,granule=64K,$2 expect_pass "$program" "${@:3}"
}

some_through_host="0 < bytes['through_host'] < bytes['device_to_device']"

for peer in corrupt lossy bad-loads; do
  on 3 peer=$peer
  expect_said stderr "damages data"
  expect_report "bytes['through_host'] == bytes['device_to_device'] > 0"
done

# A transposition joins every pair of devices.
on 9 peer=1 layouts
expect_report "bytes['through_host'] == 0 < bytes['device_to_device']"
for machine in "12 peer=1" "4 peer=pairs" "4 arch=90:90:80"; do
  read -r count options <<<"$machine"
  on "$count" "$options" layouts
  expect_report "$some_through_host"
  on "$count" "$options"
done

# These links carry no atomics.
on 4 link=20 reduction
expect_report "split_launches == launches and $some_through_host"

# Only the driver may read that variable.
CUDA_VISIBLE_DEVICES=GPU-8932f937-d72c,MIG-GPU-8932f937/1/0 on 4 peer=1 steps
expect_report "all(d['blocks'] > 0 for d in devices) and len(devices) == 4"
! grep -qF CUDA_VISIBLE_DEVICES "$build/lib/libgridsplit.so" || fail "the runtime names the variable"
