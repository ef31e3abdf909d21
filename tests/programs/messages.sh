#!/usr/bin/env bash
# What a user is told when work does not split, or the emulator cannot run it.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:3
tests=$build/tests

expect_pass "$tests/irregular_compact_last_block"
expect_said stderr "some work ran on one of 3 devices"
expect_said stderr "GRIDSPLIT_REPORT=1"
[[ $(wc -l <"$scratch/stderr") == 1 ]] || fail "more than one line: $(cat "$scratch/stderr")"

# Nothing is said if all was split, if it was too small to matter, or if there was no choice.
expect_pass "$tests/affine_stencil2d_pitch"
[[ ! -s $scratch/stderr ]] || fail "said: $(cat "$scratch/stderr")"
for setting in GRIDSPLIT_SPLIT=auto GRIDSPLIT_SPLIT=never GRIDSPLIT_DEVICES=emu:1; do
  expect_pass env "$setting" "$tests/irregular_compact_last_block"
  [[ ! -s $scratch/stderr ]] || fail "$setting said: $(cat "$scratch/stderr")"
done

for program in several_gpus several_gpus_with_peers; do
  expect_pass "$tests/$program"
  expect_said stderr "picks among several GPUs itself, so gridsplit leaves it alone"
done
expect_report "split_launches == 0"

expect_pass "$tests/device_features" print-alone
expect_said stdout "block 1: text  1.50 1099511627776 x %"
! "$tests/device_features" texture-alone &>"$scratch/stderr" || fail "the emulator read a texture"
expect_said stderr "which the emulator cannot run"
expect_said stderr "tex."
