#!/usr/bin/env bash
# GRIDSPLIT_VERIFY finds errors that are planted in the runtime, and the program then passes.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:3

# expect_caught WORDS COMMAND...
expect_caught() {
  ! "${@:2}" &>"$scratch/stderr" || fail "${*:2} did no harm"
  GRIDSPLIT_VERIFY=1 expect_pass "${@:2}"
  expect_said stderr "$1"
  expect_report "any(k['verify']['different'] for k in kernels)"
}

damaged=(env "LD_PRELOAD=$build/tests/libgridsplit.so.0")
stencil=("$build/samples/stencil" 5 100 100 6)
seen=$build/tests/seen

for damage in reads writes; do
  expect_caught "verify: stencil5 differs in launch 1 (its own 1), argument 'out', offset " \
    "${damaged[@]}" DAMAGE=$damage "${stencil[@]}"
done
expect_caught "argument 'out'" "${damaged[@]}" DAMAGE=links GRIDSPLIT_EMULATOR=peer=corrupt "${stencil[@]}"
expect_caught "argument 'out', offset 0: " "${damaged[@]}" DAMAGE=merges "$seen" floats
expect_caught "(sums of " "${damaged[@]}" DAMAGE=merges "$seen" doubles
# The sums of 1 to 1664 and of 1 to 5003 end in these bytes.
expect_caught "launch 2 (its own 1), variable 'total', offset 0: 0x40 split, 0x82 whole" \
  "${damaged[@]}" DAMAGE=merges "$seen" variable

# Any one transfer that is left out, those to the primary too.
mutant=("$build/samples/stencil_mutant" 5 30 33 8)
count=$(GRIDSPLIT_VERIFY=1 MUTANT=transfer:0 "${mutant[@]}" 2>/dev/null | sed -n 's/^candidates: //p')
((count >= 20)) || fail "only $count transfers"
for ((index = 1; index <= count; index++)); do
  GRIDSPLIT_VERIFY=1 MUTANT=transfer:$index expect_pass "${mutant[@]}"
  expect_said stderr ", 1 differed and 0 were skipped"
done
echo "caught $count transfers that were left out"
