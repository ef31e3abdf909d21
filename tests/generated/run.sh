#!/usr/bin/env bash
# Random kernels, or those of a file, stay inside their footprints and give the same bytes split as whole.
# The seed also picks the number of devices, whether they have links, the depth of halos, and a
# tight limit on memory.
# usage: run.sh BUILD SEED COUNT [FILE]
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
seed=$2 count=$3 kernels=${4:-$scratch/kernels.cu} devices=(2 3 4 6 8)

(($# > 3)) || python3 -B "$root/tests/generated/generate.py" "$seed" "$count" >"$kernels"
"$build/bin/gridsplit-cc" --emulator -w -ptx -I "$root/tests/generated" "$kernels" -o "$scratch/kernels.ptx"
export GRIDSPLIT_DEVICES=emu:${devices[seed % 5]} GRIDSPLIT_EMULATOR=check=1,seed=$seed,peer=$((seed % 3 > 0))
export GRIDSPLIT_HALO=$((1 + seed % 2 * 3))
for mode in never always; do
  GRIDSPLIT_SPLIT=$mode "$build/tests/sequence" "$scratch/kernels.ptx" "$seed" >"$scratch/$mode" ||
    fail "seed $seed stopped under $mode, after $(tail -n 1 "$scratch/$mode")"
done
cmp -s "$scratch/never" "$scratch/always" ||
  fail "seed $seed differs first at $(diff "$scratch/never" "$scratch/always" | sed -n 2p)"
split=$(report "sum(k['split_launches'] > 0 for k in kernels)")
echo "seed $seed: $split of $count kernels split, $(report split_launches) of $(report launches) launches"
expect_report "len(kernels) == $count and $split >= 0.8 * $count"

# expect_same_with OPTIONS [DEVICES]
expect_same_with() {
  local what="$GRIDSPLIT_DEVICES, $GRIDSPLIT_SPLIT and $*"
  GRIDSPLIT_EMULATOR+=,$1 "$build/tests/sequence" "$scratch/kernels.ptx" "$seed" "${@:2}" >"$scratch/again" ||
    fail "seed $seed stopped with $what, after $(tail -n 1 "$scratch/again")"
  cmp -s "$scratch/never" "$scratch/again" ||
    fail "seed $seed differs with $what, first at $(diff "$scratch/never" "$scratch/again" | sed -n 2p)"
}

# Devices so slow that every launch is worth balancing or placing, which come and go.
((seed % 2)) || GRIDSPLIT_SPLIT=auto
expect_same_with speeds=0.0001:0.0004:0.0002 "${devices[seed % 5]}"

# Far less memory than its 800 KiB.
RANDOM=$seed
count=$((1 + RANDOM % 5)) GRIDSPLIT_SPLIT=auto
GRIDSPLIT_DEVICES=emu:$count
changing=()
((seed % 2 == 0)) || changing=("$count")
expect_same_with "granule=4K,memory=$((8 + RANDOM % (8 << RANDOM % 6)))K" "${changing[@]}"
expect_report "host_peak_bytes > 0"
