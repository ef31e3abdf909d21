#!/usr/bin/env bash
# scripts/benchmark judges figures rightly, and loses no row to a program that fails.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
mkdir "$scratch/samples" "$scratch/bin"

# stand_in PATH COMMANDS
stand_in() {
  printf '#!/bin/sh\n%s\n' "$2" >"$scratch/$1"
  chmod +x "$scratch/$1"
}

# one_shot PROGRAM MICROSECONDS CHECKSUM
one_shot() {
  stand_in "samples/$1" "echo microseconds one shot: $2; echo checksum: $3"
}

# expect_status STATUS OPTIONS...
expect_status() {
  local status=0
  PATH=$scratch/bin:$PATH "$root/scripts/benchmark" "$scratch" --rounds 1 --out "$scratch" "${@:2}" \
    >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
  ((status == $1)) || fail "status $status from ${*:2}: $(cat "$scratch/stdout" "$scratch/stderr")"
}

stand_in bin/nvidia-smi "echo A stand-in"
for sample in triad histogram matmul; do
  one_shot $sample 100 1
  # shellcheck disable=SC2016 # The stand-in expands it.
  one_shot ${sample}_by_hand '$([ "$1" = slices:1x16 ] && echo 400 || echo 800)' 1
done
expect_status 0 --rows one-shot
expect_said stdout "| triad 2^28 | 400.0 | 800.0 | 100.0 | 4.000 |"
expect_said stdout "geometric mean | 4.000 | at least 2 | met |"

# Only gridsplit's column is run again.
one_shot triad 2700 1
rm "$scratch/samples/triad_by_hand"
expect_status 0 --rows triad.2.28 --columns gridsplit --earlier "$scratch/benchmark.json"
expect_said stdout "geometric mean | 1.333 | at least 2 | not met |"

one_shot histogram 100 2
expect_status 1 --rows one-shot
expect_said stdout "did not start"
expect_said stdout "the checksums differ"
expect_said stdout "at least 2 | only 1 of 3 rows |"

stand_in samples/triad "exec sleep 60"
stand_in samples/histogram "echo FAIL; exit 1"
expect_status 1 --rows one-shot --timeout 2
expect_said stdout "took over 2 seconds"
expect_said stdout "ended with status 1: FAIL"
grep -qF "| matmul 4096 | 400.0 |" "$scratch/benchmark.md" || fail "a good row was lost"

expect_status 2 --rows "no such row"

# The real samples, with nothing executed.
"$root/scripts/benchmark" "$build" --rounds 1 --out "$scratch" --rows "host-time/.*scalar" \
  --columns 'gridsplit-2$' >"$scratch/stdout" 2>&1
grep -qE '^\| changing: a scalar \| [0-9.]+ \| - ' "$scratch/stdout" || fail "$(cat "$scratch/stdout")"
