#!/usr/bin/env bash
# A self-checking program passes on several numbers of devices, and its report meets a condition.
# usage: passes.sh BUILD emulator|quick|gpu CONDITION PROGRAM [ARGUMENTS...]
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
condition=$3
program=("${@:4}")

expect_all() {
  expect_pass "${program[@]}"
  expect_report "$condition"
}

case $2 in
gpu) require_gpu; GRIDSPLIT_DEVICES=slices:8x16 expect_all ;;
quick) GRIDSPLIT_DEVICES=emu:3 GRIDSPLIT_EMULATOR=check=1 expect_all ;;
*)
  for count in 2 3 8; do
    for options in seed=1 seed=2,peer=0 seed=3; do
      GRIDSPLIT_DEVICES=emu:$count GRIDSPLIT_EMULATOR=check=1,$options expect_all
    done
  done
  ;;
esac
