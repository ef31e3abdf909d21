#!/usr/bin/env bash
# A project that was written for nvcc builds unedited, in each of the usual ways, and splits.
# usage: builds.sh BUILD CUDA make|cmake|commands|by_hand
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
cuda=$2
export GRIDSPLIT_DEVICES=emu:3 GRIDSPLIT_EMULATOR=check=1 GRIDSPLIT_CC_FLAGS=--emulator
cmake --install "$build" --prefix "$scratch/a prefix" >/dev/null
PATH="$scratch/a prefix/bin:$PATH"
cp -r "$root/tests/builds/project" "$scratch/my project"
cd "$scratch/my project"

expect_split() {
  expect_pass "$1"
  expect_report "split_launches == launches == ${2:-2}"
}

with_make() {
  local make=(make -s NVCC=gridsplit-cc CUDA="$cuda")
  "${make[@]}"
  expect_split ./shared_runtime
  expect_split ./static_runtime
  "${make[@]}" -q || fail "not up to date"
  touch -d tomorrow src/launch.cuh
  ! "${make[@]}" -q 2>/dev/null || fail "the dependency file lacks a header"
}

with_cmake() {
  cmake -S . -B out -DCMAKE_CUDA_COMPILER=gridsplit-cc >"$scratch/stdout"
  cmake --build out >"$scratch/stdout"
  expect_split out/with_static
  expect_split out/with_shared
}

with_commands() {
  gridsplit-cc -DFACTOR=3 -rdc=true -gencode arch=compute_80,code=sm_80 \
    -gencode 'arch=compute_90,code=[sm_90,compute_90]' src/{main.c,scale.cu,place.cu} -o "at once"
  expect_split "./at once"

  gridsplit-cc -DFACTOR=3 -dc -Xcompiler -fPIC src/{scale,place}.cu
  gridsplit-cc -lib scale.o place.o -o libparts.a
  gridsplit-cc src/main.c -L. -lparts -o from_archive
  expect_split ./from_archive
  gcc -I"$cuda/include" -c src/main.c
  ! g++ main.o scale.o place.o -o unlinked 2>/dev/null || fail "linked without a device link"
  gridsplit-cc -dlink scale.o place.o -o linked.o
  g++ -no-pie main.o scale.o place.o linked.o -o by_gcc
  expect_split ./by_gcc
  gridsplit-cc main.o scale.o place.o linked.o -o linked_once
  expect_split ./linked_once

  # A library that is opened at run time could do anything, so the data is gathered first.
  gridsplit-cc -shared scale.o place.o -o plugin.so
  gridsplit-cc main.o "$root/tests/builds/open_plugin.c" -o opens_plugin
  expect_pass ./opens_plugin
  expect_said stderr "opens ./plugin.so at run time"
}

with_sanitizers() {
  for sanitizer in address thread; do
    gridsplit-cc -Xcompiler -fsanitize=$sanitizer "$root/samples/heat/heat.cu" -o heat
    # TSan leaves little room for address windows.
    GRIDSPLIT_MEMORY=64M GRIDSPLIT_SPILL=64M expect_split ./heat 20
  done
}

with_by_hand() {
  make -s -C "$root/samples/heat" GRIDSPLIT="$build" OUT="$scratch/heat" CUDA="$cuda" EMULATOR=1
  expect_split "$scratch/heat/heat" 20
}

"with_$3"
