#!/usr/bin/env bash
# Leaving out any one transfer, or any one wait between the steps, makes the stencil fail.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:3
# Too small to be striped, so that the upload's own order hides no wait.
program=("$build/samples/stencil_mutant" 5 30 33 8)

is_caught() {
  for seed in {1..150}; do
    GRIDSPLIT_EMULATOR=seed=$seed MUTANT=$1 "${program[@]}" >"$scratch/output" || break
  done
  grep -q FAIL "$scratch/output"
}

for kind in transfer wait; do
  count=$(MUTANT=$kind:0 "${program[@]}" | sed -n 's/^candidates: //p')
  ((count >= 20)) || fail "only $count of kind $kind"
  survivors=()
  for ((index = 1; index <= count; index++)); do
    is_caught "$kind:$index" || survivors+=("$index")
  done
  echo "$kind: $count mutants, survivors: ${survivors[*]:-none}"
  ((${#survivors[@]} == 0)) || fail "leaving out a $kind went unnoticed"
done
