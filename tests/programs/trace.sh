#!/usr/bin/env bash
# The trace is well formed, agrees with the report, and lasts through what programs do.
# usage: trace.sh BUILD emulator|gpu
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_TRACE=$scratch/trace.json
[[ $2 != gpu ]] || { require_gpu; GRIDSPLIT_DEVICES=slices:4x16; }
seen=$build/tests/seen

# Checks the format, and then each Python expression over the report's fields and the slices.
expect_trace() {
  python3 -B "$root/tests/programs/check_trace.py" "$GRIDSPLIT_TRACE" "$GRIDSPLIT_REPORT" "$@"
}

has_all_kernels="[len(of('part', 'whole', device=i)) for i in range(4)] == [d['launches'] for d in devices]"

expect_pass "$build/samples/stencil" 5 200 200 300
expect_trace "$has_all_kernels" "{s['args']['launch'] for s in of('part')} == set(range(1, 301))" \
  "sum(s['args']['bytes'] for s in of('transfer')) == bytes['device_to_device']" \
  "abs(sum(s['dur'] for s in of('part')) / 1e6 / kernels[0]['device_seconds'] - 1) < 0.01" \
  "of('wait', device=1) and of('wait', device=HOST) and of('copy', device=3)"
# A step needs its neighbours' last one, so clocks that are in line show none of them far ahead.
[[ $2 == gpu ]] || expect_trace \
  "min(s['ts'] for s in of('part') if s['args']['launch'] == 200) >= max(end(s) for s in of('part') if s['args']['launch'] == 196)" \
  "abs(max(map(end, of('wait', device=HOST))) - max(map(end, of('copy')))) < 0.01"

GRIDSPLIT_PEER=off expect_pass "$build/tests/indirect"
expect_trace "$has_all_kernels" "'inspection' in {s['name'] for s in of('helper')}" "of('whole')"
expect_pass "$build/tests/host_graph_replay"
expect_trace "len(of('part')) == 4 * split_launches and not of('whole')"
GRIDSPLIT_SPLIT=never expect_pass "$seen"
expect_trace "$has_all_kernels"
expect_pass "$build/tests/runtime_api" reset-alone
expect_trace "$has_all_kernels"
expect_pass "$build/tests/runtime_api" fault-alone
expect_trace "of('wait', device=HOST)"
expect_pass "$build/tests/host_streams_callback"
[[ $2 == gpu ]] || expect_trace "$has_all_kernels"
for part in unfinished-alone fork-alone; do
  expect_pass "$seen" $part
  expect_trace "$has_all_kernels"
done

bad_path=$scratch/$'no\nfolder\xff'/trace.json
! GRIDSPLIT_TRACE=$bad_path "$seen" &>"$scratch/stderr" || fail "an unwritable path was accepted"
expect_said stderr "GRIDSPLIT_TRACE: cannot write '$scratch/no\\x0afolder\\xff/trace.json': No such file"
! GRIDSPLIT_TRACE=1 "$seen" &>"$scratch/stderr" || fail "a switch was taken for a path"
expect_said stderr "GRIDSPLIT_TRACE='1' is not valid"
GRIDSPLIT_TRACE=/dev/full expect_pass "$seen"
expect_said stderr "GRIDSPLIT_TRACE: cannot write the trace: No space left"

# A real driver holds the host back behind a host function, and does not exit while one runs.
[[ $2 != gpu ]] || exit 0
for part in held-alone stuck-alone; do
  GRIDSPLIT_DEVICES=emu:3 GRIDSPLIT_EMULATOR=execute=0 expect_pass "$seen" $part
  expect_said stderr "commands are missing"
  expect_trace "of('part')"
done
GRIDSPLIT_DEVICES=emu:2 GRIDSPLIT_EMULATOR=execute=0 GRIDSPLIT_TRACE=/dev/null expect_pass "$seen" flat-alone
! grep -q missing "$scratch/stderr" || fail "a long run lost commands: $(cat "$scratch/stderr")"
