#!/usr/bin/env bash
# A device leaves at an awkward moment: the results are right, and it does stay out.
# usage: leaving.sh BUILD [gpu]
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:2 GRIDSPLIT_CONTROL=$scratch/control

# expect_case NAME EMULATOR_OPTIONS CONDITION
expect_case() {
  rm -f "$GRIDSPLIT_CONTROL"
  GRIDSPLIT_EMULATOR=$2 expect_pass timeout 20 "$build/tests/leaving" "$1"
  expect_report "$3"
}

# The emulator would run this case's endless kernel as soon as it was asked about it.
if [[ ${2:-} == gpu ]]; then
  require_gpu
  GRIDSPLIT_DEVICES=slices:2x16 expect_case waiting '' "split_launches == 1"
  exit
fi

GRIDSPLIT_SPLIT=auto expect_case short granule=4K,memory=280K "host_peak_bytes > 0"
expect_case capture check=1 "devices[0]['launches'] == 0"
expect_case streamed granule=4K,memory=1M,arch=90:80 "devices[1]['launches'] == 0"
expect_said stderr "build for sm_80 too"
expect_case roomy granule=4K,memory=1M "devices[0]['peak_bytes'] <= 2**18"
expect_case saved-again check=1 "devices[0]['launches'] == 0"
