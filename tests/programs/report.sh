#!/usr/bin/env bash
# What the report says of each kernel, and what it tells the user to change.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
export GRIDSPLIT_DEVICES=emu:4
seen=$build/tests/seen

line_of() {
  grep -nF -- "$1" "$root/tests/cuda/seen.cu" | cut -d: -f1
}

# On the virtual clock a part takes 2 µs, and 0.5 ns a thread.
expect_pass "$build/samples/stencil" 5 128 128 500
expect_report "abs(kernels[0]['device_seconds'] / (500 * (4 * 2e-6 + 128 * 128 * 0.5e-9)) - 1) < 0.01"
expect_report "kernels[0]['timing'] == 'sampled' and kernels[0]['timed_launches'] < 20"
expect_report "kernels[0]['file'].endswith('stencil.cl') and kernels[0]['line'] == 3"
expect_report "sorted(kernels[0]['split']['cut']) in ([1, 1, 4], [1, 2, 2])"
expect_report "kernels[0]['split']['devices'] == kernels[0]['devices'] == [0, 1, 2, 3]"
expect_report "kernels[0]['moved_bytes'] == bytes['device_to_device'] > 0"

expect_pass "$seen" gathers-alone
expect_report "kernels[0]['timing'] == 'measured' and kernels[1]['source_name'].startswith('gather(')"
expect_report "sum(k['moved_bytes'] for k in kernels) == bytes['device_to_device']"
expect_report "change_first['kernel'].startswith('gather(') and change_first['loss'] == 'moving data'"
expect_report "change_first['line'] == $(line_of 'in[i * i % n]') and \"array ('in')\" in change_first['reason']"

expect_pass "$build/tests/irregular_scatter_ptx"
expect_report "\"merged ('out')\" in change_first['reason'] and 'own range' in change_first['remedy']"
expect_pass "$build/tests/host_managed_mapped"
expect_report "change_first['loss'] == 'running whole' and 'cudaMalloc' in change_first['remedy']"
expect_pass "$build/tests/affine_transpose_tile"
expect_report "change_first is None"

# With no splitting at all, kernels still have their names and times.
GRIDSPLIT_SPLIT=never expect_pass "$seen" gathers-alone
expect_report "any(k['source_name'].startswith('gather(') and k['line'] == $(line_of 'void gather(') for k in kernels)"
expect_report "all(k['device_seconds'] > 0 and k['split'] is None and k['devices'] == [0] for k in kernels)"

# The path has quotes, an escape and a line end in it.
expect_pass "$seen" names-alone
expect_report "change_first['file'].endswith('a \"b\" \x1b[31m\nc é.cu') and change_first['line'] == 8"
expect_report "'its own counter' in change_first['remedy'] and kernels[0]['line'] == 7"
for setting in GRIDSPLIT_REPORT=0 GRIDSPLIT_VERIFY=1 GRIDSPLIT_REPORT=1; do
  expect_pass env "$setting" "$seen" names-alone
  expect_said stderr 'a "b" \x1b[31m\x0ac é.cu:8'
  ! grep -q $'\e' "$scratch/stderr" || fail "$setting sent an escape to the terminal"
done
expect_said stderr "change first: strange(unsigned int*) at "

# A report changes neither the parts nor the graphs, and so not the virtual time either.
for split in auto always; do
  for report in 0 1; do
    GRIDSPLIT_SPLIT=$split GRIDSPLIT_REPORT=$report GRIDSPLIT_EMULATOR=execute=0,clock=1 \
      expect_pass "$seen" flat-alone
    grep "virtual microseconds" "$scratch/stderr" >"$scratch/clock$report"
  done
  cmp -s "$scratch/clock0" "$scratch/clock1" || fail "a report changed $(cat "$scratch"/clock?)"
done

# Remedies are found by words of a reason, so a reason that is reworded must take its remedy along.
while read -r words; do
  grep -rqF --include='*.c' -- "$words" "$root/runtime" || fail "no reason says '$words'"
done < <(sed -n 's/^GS_REMEDY("\([^"]*\)".*/\1/p' "$root/runtime/output/remedies.def")

# A second process, or a second setting, gets a file of its own.
GRIDSPLIT_TRACE=$GRIDSPLIT_REPORT expect_pass "$build/tests/seen" parent-alone
expect_said stderr "is in use, so this process writes"
expect_report "launches == 300"
others=("$GRIDSPLIT_REPORT".*)
((${#others[@]} == 3)) || fail "wrote ${others[*]}"
for file in "${others[@]}"; do python3 -m json.tool "$file" >/dev/null; done

GRIDSPLIT_REPORT=1 expect_pass "$build/tests/thrust_and_cub"
expect_said stderr "Kernel<>("
