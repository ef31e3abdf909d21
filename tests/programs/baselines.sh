#!/usr/bin/env bash
# The benchmark's hand-written programs are right on separate devices too, not only on slices.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
ln -s "$build/lib/gridsplit/libgridsplit-emulator.so" "$scratch/libcuda.so.1"
export GRIDSPLIT_DEVICES=emu:1

compare() {
  local sample=$build/samples/$1 variant=$2 expected
  shift 2
  expected=$(checksum_of "$sample" ${variant:+"$variant"} "$@")
  for seed in 1 2 3 4; do
    [[ $(GRIDSPLIT_EMULATOR=seed=$seed LD_LIBRARY_PATH=$scratch checksum_of "${sample}_by_hand" 0,1,2,5 "$@") == "$expected" ]] ||
      fail "$sample differs by hand"
  done
}

compare stencil 5 77 91 9
compare nbody "" 700 3
compare jacobi "" 77 91 5
compare cg "" 50 5
compare histogram "" 20000 2
