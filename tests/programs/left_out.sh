#!/usr/bin/env bash
# A device that is busy, too old, or unable to run the code is left out, with one message.
# usage: left_out.sh BUILD
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:4

# expect_left_out PROGRAM OPTIONS NUMBERS...
expect_left_out() {
  local number
  GRIDSPLIT_EMULATOR=check=1,$2 expect_pass "$1"
  [[ $(grep -c 'leaving out' "$scratch/stderr") == $(($# - 2)) ]] || fail "$2: $(cat "$scratch/stderr")"
  for number in "${@:3}"; do expect_said stderr "leaving out device '$number:"; done
  expect_report "split_launches == launches and sum(d['launches'] > 0 for d in devices) == 6 - $#"
}

compile() {
  "$build/bin/gridsplit-cc" --emulator "${@:2}" "$root/tests/cases/irregular_pointer_table.cu" -o "$scratch/$1"
}

compile new -arch=sm_90
expect_left_out "$scratch/new" busy=2 2
expect_left_out "$scratch/new" busy=0:1 0 1
expect_left_out "$scratch/new" arch=52:90:61:90 0 2
expect_left_out "$scratch/new" arch=90:80:90 1
expect_said stderr "build for sm_80 too"

compile both -gencode arch=compute_90,code=sm_90 -gencode arch=compute_80,code=sm_80
expect_left_out "$scratch/both" arch=90:80:86:90
expect_left_out "$scratch/both" arch=80:90:75:90 2
