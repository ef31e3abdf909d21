#!/usr/bin/env bash
# Tuning changes no result. Other tests compare a kernel with its parts, but both are tuned.
# usage: tuned.sh BUILD CUDA sums|kernels SEED COUNT
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
cuda=$2 seed=$4 count=$5 here=$root/tests/generated
export GRIDSPLIT_DEVICES=emu:2 GRIDSPLIT_EMULATOR=check=1

# Loops that accumulate in memory, against the host's unoptimised copy of them.
with_sums() {
  python3 -B "$here/sums.py" "$seed" "$count" >"$scratch/sums.cu"
  "$build/bin/gridsplit-cc" --emulator -w -O0 -I "$here" "$scratch/sums.cu" -o "$scratch/sums"
  expect_pass "$scratch/sums"
  expect_report "split_launches > launches / 2"
}

# The kernels of run.sh, against device code that no optimiser has seen.
with_kernels() {
  local code
  python3 -B "$here/generate.py" "$seed" "$count" >"$scratch/kernels.cu"
  "$build/bin/gridsplit-cc" --emulator --whole -w -ptx -I "$here" "$scratch/kernels.cu" -o "$scratch/tuned.ptx"
  clang-22 "--cuda-path=$cuda" --cuda-device-only --cuda-gpu-arch=sm_75 -w -O0 -I "$here" \
    -D__stcs=__stwt -emit-llvm -c "$scratch/kernels.cu" -o - |
    opt-22 -load-pass-plugin "$build/lib/gridsplit/gridsplit-llvm22.so" -passes=gridsplit-emulate |
    clang-22 -x ir -O0 -fPIC -shared - -lm -o "$scratch/plain.so"
  {
    grep -v '^// gridsplit-' "$scratch/tuned.ptx"
    base64 "$scratch/plain.so" | sed 's|^|// gridsplit-emulator: |'
  } >"$scratch/plain.ptx"
  "$build/bin/gridsplit-db" seal "$scratch/plain.ptx"
  for code in plain tuned; do
    GRIDSPLIT_SPLIT=never "$build/tests/sequence" "$scratch/$code.ptx" "$seed" >"$scratch/$code" ||
      fail "seed $seed stopped in $code code, after $(tail -n 1 "$scratch/$code")"
  done
  cmp -s "$scratch/plain" "$scratch/tuned" ||
    fail "seed $seed differs first at $(diff "$scratch/plain" "$scratch/tuned" | sed -n 2p)"
  expect_report "len(kernels) == $count"
}

"with_$3"
