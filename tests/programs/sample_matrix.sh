#!/usr/bin/env bash
# A sample gives the same bits on any number of devices, in any order, over any links.
# usage: sample_matrix.sh BUILD emulator|gpu SAMPLE ARGUMENTS...
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
machine=$2
program=("$build/samples/$3" "${@:4}")

expect_same() {
  [[ $(checksum_of "${program[@]}") == "$unsplit" ]] || fail "other bits under $(env | grep GRIDSPLIT)"
  expect_report "launches > 0 and split_launches == (launches if len(devices) > 1 else 0)"
}

if [[ $machine == gpu ]]; then
  require_gpu
  unsplit=$(GRIDSPLIT_DEVICES=0 checksum_of "${program[@]}")
  for peer in auto off; do
    GRIDSPLIT_DEVICES=slices:8x16 GRIDSPLIT_PEER=$peer expect_same
    expect_report "all(d['blocks'] > 0 for d in devices) and len(devices) == 8"
  done
  GRIDSPLIT_DEVICES=all expect_same
  exit
fi

unsplit=$(GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_SPLIT=never checksum_of "${program[@]}")
for count in 1 2 3 4 7 16; do
  for peer in 1 0 corrupt; do
    for seed in 1 2 3; do
      GRIDSPLIT_DEVICES=emu:$count GRIDSPLIT_EMULATOR=check=1,peer=$peer,seed=$seed expect_same
    done
    expect_report "len(devices) == $count and all(d['blocks'] > 0 for d in devices)"
    if [[ $peer != 1 ]]; then
      expect_report "bytes['through_host'] == bytes['device_to_device']"
    elif ((count <= 7)); then
      expect_report "bytes['through_host'] == 0"
    fi
    if [[ $peer == corrupt ]] && ((count > 1)); then
      grep -q "damages data" "$scratch/stderr" || fail "no word of the corrupt link"
    fi
  done
done
