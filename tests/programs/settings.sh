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
for option in speeds= speeds=0 speeds=1: speeds=1:x speeds=nan link=-1 link=2G clock=2; do
  expect_error "GRIDSPLIT_EMULATOR='$option'" GRIDSPLIT_EMULATOR=$option
done
expect_error "GRIDSPLIT_REPORT='True'" GRIDSPLIT_REPORT=True
expect_error "GRIDSPLIT_TRACE='off'" GRIDSPLIT_TRACE=off
GRIDSPLIT_DEVICE=0 GRIDSPLIT_CC_FLAGS=-w checksum_of "$stencil" 5 100 >/dev/null
[[ $(<"$scratch/stderr") == "gridsplit: ignoring GRIDSPLIT_DEVICE: there is no such setting" ]] || fail "$(<"$scratch/stderr")"
expect_error "GRIDSPLIT_HALO='17'" GRIDSPLIT_HALO=17
expect_error "GRIDSPLIT_BATCH='on'" GRIDSPLIT_BATCH=on
expect_error "GRIDSPLIT_REPORT: cannot write" GRIDSPLIT_REPORT="$scratch/missing/report.json"
expect_error "GRIDSPLIT_MEMORY='12 GB'" GRIDSPLIT_MEMORY="12 GB"
expect_error "GRIDSPLIT_MEMORY='100K'" GRIDSPLIT_MEMORY=100K
expect_error "GRIDSPLIT_SPILL='-1'" GRIDSPLIT_SPILL=-1
expect_error "GRIDSPLIT_EMULATOR='granule=12K'" GRIDSPLIT_EMULATOR=granule=12K
expect_error CUDA_ERROR_OUT_OF_MEMORY GRIDSPLIT_EMULATOR=memory=1M GRIDSPLIT_SPILL=0
if (($("$root/scripts/count-gpus") == 0)); then
  # The emulator is never chosen silently.
  expect_error "cuInit(0) failed" GRIDSPLIT_DEVICES=
fi

GRIDSPLIT_PEER=off checksum_of "$stencil" 5 100 100 6 >/dev/null
expect_report "bytes['through_host'] == bytes['device_to_device'] > 0"
expect_report "version == 1 and bytes['host_to_device'] == 80000 and bytes['device_to_host'] == 40000"
expect_report "len(kernels) == 1 and kernels[0].items() >= dict(name='stencil5', source_name='stencil5', launches=6, split_launches=6, streamed_launches=0, reason=None).items()"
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

# Deep halos run some blocks twice, and need batches.
plain=$(checksum_of "$stencil" 5 100 200 30)
blocks=$(report "sum(d['blocks'] for d in devices)")
[[ $(GRIDSPLIT_HALO=4 checksum_of "$stencil" 5 100 200 30) == "$plain" ]] || fail "deep halos changed the result"
expect_report "sum(d['blocks'] for d in devices) > $blocks and launches == split_launches == 30"
[[ $(GRIDSPLIT_HALO=4 GRIDSPLIT_BATCH=off checksum_of "$stencil" 5 100 200 30) == "$plain" ]] ||
  fail "GRIDSPLIT_BATCH=off changed the result"
expect_report "sum(d['blocks'] for d in devices) == $blocks"

virtual_microseconds() {
  GRIDSPLIT_BATCH=off GRIDSPLIT_EMULATOR=clock=1,$1 checksum_of "$stencil" 5 200 200 6 >/dev/null
  sed -n 's/^gridsplit: virtual microseconds: \([0-9]*\).*/\1/p' "$scratch/stderr"
}

usual=$(virtual_microseconds speeds=1)
((usual > 0 && usual == $(virtual_microseconds link=20))) || fail "the virtual clock is not repeatable"
for option in speeds=0.01 speeds=1:1:1:0.01 link=0.01; do
  (($(virtual_microseconds $option) > 2 * usual)) || fail "$option did not slow the virtual clock"
done

cd "$scratch"
GRIDSPLIT_DEVICES=emu:5 GRIDSPLIT_CONTROL=$' control\r' expect_pass "$build/tests/own_devices"
expect_report "[d['launches'] for d in devices] == [1, 1, 0, 1, 1]"
