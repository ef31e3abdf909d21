#!/usr/bin/env bash
# The regular samples move the bytes that their kernels read from other devices, and little else.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"

# Prints the bytes that moved, and the fewest that the emulator's record allows.
moved_and_least() {
  GRIDSPLIT_EMULATOR=record=1 "$build/samples/$1" "${@:2}" >"$scratch/stdout" 2>"$scratch/stderr"
  echo "$(report "bytes['device_to_device']") $(sed -n 's/.*kernels read \([0-9]*\) bytes.*/\1/p' "$scratch/stderr")"
}

expect_close() {
  echo "$1 on $GRIDSPLIT_DEVICES: moved $2 bytes, at least $3"
  (($3 > 0 && $2 * 100 <= $3 * 105)) || fail "too many bytes"
}

for count in 2 4 7 16; do
  export GRIDSPLIT_DEVICES=emu:$count
  for sample in "matmul naive 261 119 135" "matmul tiled 245 119 113" "nbody 3851 2"; do
    # shellcheck disable=SC2046,SC2086 # Both are lists of words.
    expect_close "$sample" $(moved_and_least $sample)
  done
  for points in 5 25; do
    read -r moved least < <(moved_and_least stencil "$points" 403 501 14)
    read -r moved_early least_early < <(moved_and_least stencil "$points" 403 501 4)
    expect_close "stencil $points" "$moved" "$least"
    expect_close "stencil $points, a step" $(((moved - moved_early) / 10)) $(((least - least_early) / 10))
    # Slabs would cross each cut both ways with whole rows. Tiles do better on many devices.
    reach=$((points == 5 ? 1 : 2))
    slabs=$((2 * (count - 1) * reach * 403 * 4))
    (((moved - moved_early) / 10 <= (count == 16 ? slabs / 2 : slabs))) || fail "a poor cut"
  done
done
