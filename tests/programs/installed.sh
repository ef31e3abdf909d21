#!/usr/bin/env bash
# From an installed prefix that has been moved: gridsplit-cc, plain gcc, and the opt steps by hand.
# usage: installed.sh BUILD CUDA
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
cuda=$2
export GRIDSPLIT_DEVICES=emu:3 GRIDSPLIT_EMULATOR=check=1
arguments=(25 70 90 4)
expected=$(checksum_of "$build/samples/stencil" "${arguments[@]}")

expect_right() {
  [[ $(checksum_of "$1" "${arguments[@]}") == "$expected" ]] || fail "$1 gave other bits"
  expect_report "split_launches == $2"
}

cmake --install "$build" --prefix "$scratch/plain" >/dev/null
make -s -C "$root/samples/stencil" GRIDSPLIT="$scratch/plain" OUT="$scratch/by-hand" CUDA="$cuda" EMULATOR=1
expect_right "$scratch/by-hand/stencil" 4
grep -q '"relation": ".*lastThread\.y' "$scratch/by-hand/stencil.json" || fail "no isl relation in the database"

prefix="$scratch/a prefix"
mv "$scratch/plain" "$prefix"
mkdir "$scratch/my work" && cd "$scratch/my work"
sources=("$root/samples/stencil/stencil.c" "$root/samples/common/sample.c")
cp "$root/samples/stencil/stencil.cl" .
"$prefix/bin/gridsplit-cc" --emulator -ptx stencil.cl
"$prefix/bin/gridsplit-cc" "${sources[@]}" -lcuda -o "my stencil"
expect_right "./my stencil" 4

plain_gcc=(gcc -I"$cuda/include" "${sources[@]}" -L"$prefix/lib" "-Wl,-rpath,$prefix/lib" -lgridsplit -lm)
"${plain_gcc[@]}" -o by-gcc
expect_right ./by-gcc 4

"$prefix/bin/gridsplit-cc" -ptx stencil.cl
! "./my stencil" 2>"$scratch/err" || fail "ran without code for the emulator"
grep -q -- --emulator "$scratch/err" || fail "no advice: $(cat "$scratch/err")"
