#!/usr/bin/env bash
# Plants one bug at a time in a copy of the analysis, and expects the generated kernels to show it.
# It rebuilds for each, so it is not one of the usual tests.
# usage: planted.sh BUILD
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"

# Each is a file, a text in it, and what replaces that.
bugs=(
  passes/values.cpp 'a.polynomial - !orEqual' 'a.polynomial - 1'
  passes/values.cpp 'extreme->isMin() ?' '!extreme->isMin() ?'
  passes/arithmetic.cpp 'roundsDown |= range.min >= 0' 'roundsDown = true'
  passes/bits.cpp 'either - common->polynomial' 'either'
  passes/merges.cpp 'start.polynomial + *distance' 'start.polynomial'
  passes/wrapping.cpp 'if (known.max > type.max)' 'if (false)'
  passes/query.cpp 'sum.exact = false;' ''
  passes/query.cpp 'at(iteration - 1)' 'at(iteration + 1)'
  passes/effects.cpp 'isFixed ? nullptr : call.getLength()' 'nullptr'
  passes/slices.cpp 'slice.insert(from->getTerminator());' '(void)from;'
  analysis-db/polytope.c 'llabs(multiple) <= gs_interval_count(polytope->bounds[a])' 'true'
  analysis-db/cover.c 'polytope->exact = false;' ''
  analysis-db/evaluate.c 'box->offset = (int64_t)moves.min;' 'box->offset += stride * cell->box.offset;'
)

copy=$scratch/source
mkdir "$copy"
git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$copy" -x
cmake -S "$copy" -B "$copy/build" -G Ninja >/dev/null

is_caught() {
  cmake --build "$copy/build" --target sequence gridsplit-emulator >"$scratch/log" || fail "$(cat "$scratch/log")"
  for seed in $(seq "$1"); do
    "$root/tests/generated/run.sh" "$copy/build" "$seed" 60 >"$scratch/log" 2>&1 || return 0
  done
  return 1
}

! is_caught 1 || fail "it fails with no bug: $(cat "$scratch/log")"
survivors=0
for ((i = 0; i < ${#bugs[@]}; i += 3)); do
  file=${bugs[i]} text=$(<"$root/${bugs[i]}")
  [[ $text == *"${bugs[i + 1]}"* ]] || fail "$file no longer has '${bugs[i + 1]}'"
  echo "${text/"${bugs[i + 1]}"/"${bugs[i + 2]}"}" >"$copy/$file"
  is_caught 8 || survivors=$((survivors + 1))
  echo "$file, '${bugs[i + 1]}': $(grep -m 1 -E 'check:|FAIL|rror' "$scratch/log" || echo "not caught")" | cut -c 1-160
  cp "$root/$file" "$copy/$file"
done
((survivors == 0)) || fail "$survivors bugs went unnoticed"
