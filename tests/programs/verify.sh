#!/usr/bin/env bash
# GRIDSPLIT_VERIFY raises no false alarm, and leaves results and exchanges as they were.
# usage: verify.sh BUILD emulator|gpu
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_EMULATOR=check=1,seed=5 GRIDSPLIT_VERIFY=1
[[ $2 != gpu ]] || { require_gpu; GRIDSPLIT_DEVICES=slices:4x16; }
all_same="all(k['verify']['same'] == k['split_launches'] for k in kernels)"

for source in "$root"/tests/cases/{affine,host,irregular}_*.cu "$root"/tests/cuda/{indirect,seen}.cu; do
  expect_pass "$build/tests/$(basename "$source" .cu)"
  expect_report "$all_same"
done
for run in "bfs 9000" "cg 70 4" "histogram 40000" "jacobi 90 75 4" "kmeans 5000 3" "nbody 900 1" \
  "diffusion 35 19 21 4" "elimination 40 2" "matmul tiled 245 19 13" "triad 5001"; do
  read -ra words <<<"$run"
  expect_pass "$build/samples/${words[0]}" "${words[@]:1}"
  expect_report "split_launches > 0 and $all_same"
done

# The data stays where it was, in tiles too, so the same bytes move.
stencil=("$build/samples/stencil" 5 300 300 6)
plain=$(GRIDSPLIT_VERIFY=0 GRIDSPLIT_BATCH=off checksum_of "${stencil[@]}")
moved=$(report "bytes['device_to_device']")
[[ $(GRIDSPLIT_SPLIT=auto checksum_of "${stencil[@]}") == "$plain" ]] || fail "the result changed"
expect_report "bytes['device_to_device'] == $moved"
expect_said stderr "verify: of 6 launches, 6 were the same split and whole, 0 differed and 0 were skipped"

expect_pass "$build/tests/seen" unordered-alone
expect_report "not any(k['verify']['different'] for k in kernels)"
expect_said stderr "1 skipped: greet(): it uses"
[[ $(grep -c hello "$scratch/stdout") == 1 ]] || fail "a launch with a side effect ran twice"
expect_pass "$build/tests/runtime_api" fault-alone
expect_said stderr "a device had failed"
! GRIDSPLIT_VERIFY=yes "${stencil[@]}" &>"$scratch/stderr" || fail "a bad value was accepted"
expect_said stderr "GRIDSPLIT_VERIFY='yes' is not valid"

[[ $2 != gpu ]] || exit 0
expect_pass "$build/tests/seen" unordered-alone
expect_said stderr "1 skipped: lastWins(unsigned int*): its results differed where several blocks may store"
expect_said stderr "a block may read what another writes"
expect_pass "$build/tests/seen" long-sum-alone
expect_said stderr "1 skipped: addTenths(float*): its floating sums differed, by no more than"
GRIDSPLIT_SPLIT=never GRIDSPLIT_REPORT=0 expect_pass "$build/tests/seen" variable
expect_said stderr "1 skipped: count(unsigned int const*)"
expect_pass "$build/tests/seen" stuck-alone
expect_said stderr "a host function had not ended"
GRIDSPLIT_EMULATOR=granule=4K,memory=256K expect_pass "${stencil[@]}"
expect_said stderr "6 skipped: stencil5: the primary has no room"

python3 -B "$root/tests/generated/generate.py" 4 12 >"$scratch/kernels.cu"
"$build/bin/gridsplit-cc" --emulator -w -ptx -I "$root/tests/generated" "$scratch/kernels.cu" -o "$scratch/kernels.ptx"
for split in never always; do
  GRIDSPLIT_SPLIT=$split "$build/tests/sequence" "$scratch/kernels.ptx" 4 >"$scratch/$split" 2>"$scratch/stderr"
done
cmp -s "$scratch/never" "$scratch/always" || fail "the generated kernels' results changed"
expect_report "split_launches > 100 and $all_same"
