#!/usr/bin/env bash
# Programs that are larger than one device, or than all together, run right under default settings.
# usage: short_memory.sh BUILD emulator|gpu
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
unset GRIDSPLIT_SPLIT
machine=$2 samples=$build/samples
export DEVICES DEVICE_BYTES

# The emulator's granules are made small, and so are its problems.
if [[ $machine == gpu ]]; then
  require_gpu
  combined=$((128 << 20)) side=7168 order=5824 rows=6000000
else
  combined=$((256 << 10)) side=320 order=256 rows=12000
fi

# limit DEVICES [OPTION]
limit() {
  DEVICES=$1 DEVICE_BYTES=$((combined / $1))
  if [[ $machine == gpu ]]; then
    export GRIDSPLIT_DEVICES=slices:${1}x16 GRIDSPLIT_MEMORY=$DEVICE_BYTES
  else
    export GRIDSPLIT_DEVICES=emu:$1 GRIDSPLIT_EMULATOR=check=1,granule=4K,memory=$DEVICE_BYTES,seed=$1,${2:-}
  fi
}

expect_within_limits() {
  expect_pass "$@"
  expect_report "max(d['peak_bytes'] for d in devices) <= $DEVICE_BYTES"
}

expect_streamed() {
  expect_within_limits "$@"
  expect_report "bytes['host_to_device'] > 1.9 * $combined and kernels[0]['streamed_launches'] == launches"
}

for count in 1 4; do
  limit $count
  expect_streamed "$samples/stencil" 5 $side $side 3
  # The array that it overwrites does not come back.
  expect_report "bytes['restored'] < 3 * 1.6 * 4 * $side**2 + bytes['device_to_host']"
  expect_streamed "$samples/matmul" tiled $order
  expect_streamed "$build/tests/banded_product" $rows 100 2
  expect_within_limits "$build/tests/short_memory"
  expect_within_limits "$build/tests/short_memory" reuse-alone
  expect_report "host_peak_bytes == 0"
  expect_within_limits "$build/tests/short_memory" relief-alone
  expect_report "host_peak_bytes > 0 and split_launches == 0"
  expect_within_limits timeout 20 "$build/tests/short_memory" held-early-alone
  for spill in 0 $((2 * combined)); do
    GRIDSPLIT_SPILL=$spill expect_within_limits "$build/tests/short_memory" brim-alone
  done
done

GRIDSPLIT_SPILL=0 expect_within_limits "$build/tests/short_memory" refusal-alone
expect_said stderr "out of memory: addInTurn"
expect_said stderr "atomic"
GRIDSPLIT_SPILL=$((2 * combined)) expect_within_limits timeout 20 "$build/tests/short_memory" held-alone
expect_said stderr "a host function"
GRIDSPLIT_SPILL=0 expect_within_limits "$build/tests/short_memory" opening-alone
expect_report "split_launches == 1"

# Fields lie many granules apart only on larger devices. The arrays are over twice one device.
combined=$((8 * combined))
limit 4
cells=$((DEVICE_BYTES * 3 / 64))
for part in sweep:$cells overlap:$cells neighbours:$((2 * cells)); do
  expect_within_limits "$build/tests/fields" "${part%:*}" "${part#*:}"
  expect_report "split_launches == 3 and kernels[0]['streamed_launches'] == 0"
  expect_report "bytes['device_to_device'] + bytes['restored'] < bytes['host_to_device']"
done

if [[ $machine == emulator ]]; then
  # Tiles that would need no less are not halved.
  combined=$DEVICE_BYTES
  limit 1
  expect_within_limits "$build/tests/fields" table $((2 * cells))
  expect_report "kernels[0]['streamed_launches'] == 3 and devices[0]['launches'] <= 3 * 16"

  combined=$((256 << 10))
  for seed in {1..8}; do
    limit 4 seed="$seed"
    expect_within_limits "$build/tests/short_memory" streams
  done

  # A full device must not pass a link's test with host memory.
  combined=$((4 << 20))
  limit 4 peer=corrupt
  expect_within_limits "$samples/stencil" 5 1024 800 2

  # 3.5 times one device, with real granules.
  GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_EMULATOR=memory=48M expect_pass "$samples/stencil" 5 4096 5376 2
  expect_report "split_launches == 2 and host_peak_bytes == 0"
  expect_report "max(d['peak_bytes'] for d in devices) <= 2 * (4 * 4096 * (5376 / 4 + 2) + 2 * 2**21)"
fi
