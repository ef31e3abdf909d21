#!/usr/bin/env bash
# gridsplit-cc --doctor says what is wrong, and its status says whether anything is.
# usage: doctor.sh BUILD emulator|gpu
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
doctor=("$build/bin/gridsplit-cc" --doctor)

# expect_doctor STATUS WORDS...
expect_doctor() {
  local status=0 words
  "${doctor[@]}" >"$scratch/stdout" 2>&1 || status=$?
  ((status == $1)) || fail "status $status: $(cat "$scratch/stdout")"
  for words in "${@:2}"; do expect_said stdout "$words"; done
}

if [[ $2 == gpu ]]; then
  require_gpu
  GRIDSPLIT_DEVICES=slices:4x16 expect_doctor 0 "slice 3 of" "within one GPU's memory" "2 of 2 launches were split"
  GRIDSPLIT_DEVICES=slices:64x128 expect_doctor 1 "cannot be cut"
  expect_doctor 0 "NVIDIA's, for CUDA" "right result"
  exit
fi

export GRIDSPLIT_DEVICES=emu:4
GRIDSPLIT_EMULATOR=link=2 expect_doctor 0 "LLVM           22." "GRIDSPLIT_DEVICES='emu:4'" \
  "3: emulated device: sm_90, 1 SMs, 16384 MiB, compute mode default, virtual memory yes" \
  "   3     2.0     2.0     2.0       -" "2 of 2 launches were split" "No problem was found"
[[ ! -e $GRIDSPLIT_REPORT ]] || fail "the trial wrote the user's report"
GRIDSPLIT_CC_LLVM=/none GRIDSPLIT_CUDA_SEARCH='' XDG_DATA_HOME=$scratch \
  expect_doctor 1 "PROBLEM: LLVM" "PROBLEM: CUDA toolkit" "Peer links"

# The rest needs no trial program.
doctor=("$build/lib/gridsplit/gridsplit-doctor")
GRIDSPLIT_EMULATOR=peer=0 expect_doctor 0 "12 links are not on offer"
GRIDSPLIT_DEVICES=emu:12 expect_doctor 0 "links are not on offer"
GRIDSPLIT_EMULATOR=peer=corrupt expect_doctor 1 "DAMAGES" "12 links damage data"
GRIDSPLIT_EMULATOR=peer=corrupt GRIDSPLIT_PEER=off expect_doctor 0 "Not tested"
GRIDSPLIT_EMULATOR=memory=1M expect_doctor 1 "FAILS" "OUT_OF_MEMORY"
GRIDSPLIT_DEVICES=emu:1 expect_doctor 0 "there is one device"
GRIDSPLIT_DEVICES=emu:65 expect_doctor 1 "at most 64"
if [[ $(PATH=$PATH:/sbin ldconfig -p) != *libcuda.so.1* && -z ${LD_LIBRARY_PATH:-} ]]; then
  GRIDSPLIT_DEVICES=all expect_doctor 1 "there is no CUDA driver"
fi
