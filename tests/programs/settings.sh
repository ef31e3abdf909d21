#!/usr/bin/env bash
# The settings and the report, as a user meets them.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
stencil=$build/samples/stencil
export GRIDSPLIT_DEVICES=emu:4

expect_error() {
  local words=$1
  shift
  ! env "$@" "$stencil" >"$scratch/out" 2>"$scratch/err" || fail "$* was accepted"
  grep -qF -- "$words" "$scratch/err" || fail "$* said: $(cat "$scratch/err")"
  [[ ! -s $scratch/out ]] || fail "$* wrote to stdout"
}

expect_error "GRIDSPLIT_DEVICES='emu:x'" GRIDSPLIT_DEVICES=emu:x
expect_error "GRIDSPLIT_EMULATOR='sead=1'" GRIDSPLIT_EMULATOR=sead=1
expect_error "GRIDSPLIT_REPORT: cannot write" GRIDSPLIT_REPORT="$scratch/missing/report.json"
expect_error CUDA_ERROR_OUT_OF_MEMORY GRIDSPLIT_EMULATOR=memory=6M
if (($("$root/scripts/count-gpus") == 0)); then
  # The emulator is never chosen silently.
  expect_error "cuInit(0) failed" GRIDSPLIT_DEVICES=
fi

GRIDSPLIT_PEER=off checksum_of "$stencil" 5 100 100 6 >/dev/null
expect_report "bytes['through_host'] == bytes['device_to_device'] > 0"
expect_report "version == 1 and bytes['host_to_device'] == 80000 and bytes['device_to_host'] == 40000"
expect_report "kernels == [dict(name='stencil5', source_name='stencil5', launches=6, split_launches=6, reason=None)]"
expect_report "sum(d['blocks'] for d in devices) == 6 * 4 * 13 and devices[3]['peak_bytes'] > 0"

GRIDSPLIT_SPLIT=never checksum_of "$stencil" 5 100 >/dev/null
expect_report "split_launches == 0 and kernels[0]['reason'] == 'GRIDSPLIT_SPLIT=never'"

GRIDSPLIT_SPLIT=auto checksum_of "$stencil" 5 100 >/dev/null
expect_report "split_launches == 0 and 'too small' in kernels[0]['reason'] and devices[1]['peak_bytes'] == 0"
GRIDSPLIT_SPLIT=auto checksum_of "$stencil" 5 1000 >/dev/null
expect_report "split_launches >= 18"

GRIDSPLIT_REPORT=1 checksum_of "$stencil" 5 100 >/dev/null
grep -q "20 of 20 launches were split" "$scratch/stderr" || fail "no table"

# With nothing executed the result is wrong, but all of the host's work is done.
! GRIDSPLIT_EMULATOR=execute=0 "$stencil" 5 100 >/dev/null || fail "execute=0 ran the kernels"
expect_report "split_launches == 20 and bytes['device_to_device'] > 0"
