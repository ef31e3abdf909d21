#!/usr/bin/env bash
# Random kernels, or those of a file, stay inside their footprints and give the same bytes split as whole.
# usage: run.sh BUILD SEED COUNT [FILE]
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"

kernels=${4:-$scratch/kernels.cu}
(($# > 3)) || python3 "$root/tests/generated/generate.py" "$2" "$3" >"$kernels"
"$build/bin/gridsplit-cc" --emulator -w -ptx "$kernels" -o "$scratch/kernels.ptx"
GRIDSPLIT_DEVICES=emu:3 GRIDSPLIT_EMULATOR=check=1,seed=$2 "$build/tests/compare" "$scratch/kernels.ptx"
echo "seed $2: $(report "sum(k['split_launches'] > 0 for k in kernels)") of $3 kernels split"
expect_report "len(kernels) == $3 and sum(k['split_launches'] > 0 for k in kernels) >= $3 / 2"
