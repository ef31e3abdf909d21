#!/usr/bin/env bash
# The benchmark's hand-written programs are right on separate devices too, not only on slices.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
ln -s "$build/lib/gridsplit/libgridsplit-emulator.so" "$scratch/libcuda.so.1"
export GRIDSPLIT_DEVICES=emu:1

# compare "SAMPLE ARGUMENTS..." BASELINE ARGUMENTS...
compare() {
  local sample baseline=$build/samples/${2}_by_hand expected run
  read -ra sample <<<"$1"
  expected=$(checksum_of "$build/samples/${sample[0]}" "${sample[@]:1}")
  for run in 1:0,1,2,5 2:0,1,2,5 3:0,1,2,5 4:0,1,2,5 5:0; do
    [[ $(GRIDSPLIT_EMULATOR=seed=${run%:*} LD_LIBRARY_PATH=$scratch checksum_of "$baseline" "${run#*:}" "${@:3}") == "$expected" ]] ||
      fail "$1 differs by hand on ${run#*:}"
  done
}

# An odd number of plain steps, and then a graph that is launched twice.
compare "stencil 5 37 41 81" diffusion 37 41 1 81
compare "diffusion 37 41 1 9" diffusion 37 41 1 9
compare "diffusion 9 11 13 80" diffusion 9 11 13 80
compare "nbody 700 3" nbody 700 3
compare "jacobi 77 91 5" jacobi 77 91 5
# Far enough for a second solve.
compare "cg 33 38" cg 33 38
compare "elimination 45 2" elimination 45 2
compare "histogram 20000 2" histogram 20000 2
compare "triad 5001" triad 5001
compare "matmul tiled 53" matmul 53
for way in constant changing waiting; do
  compare "ticks $way 700 5" ticks "$way" 700 5
done
