# shellcheck shell=bash
# Sourced by the whole-program tests, whose first argument is the build folder.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset "${!GRIDSPLIT_@}"
export GRIDSPLIT_SPLIT=always GRIDSPLIT_REPORT=$scratch/report.json
export root build

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

require_gpu() {
  if (($("$root/scripts/count-gpus") == 0)); then
    echo "skipped: no GPU"
    exit 77
  fi
}

# Prints a Python expression over the fields of the latest report.
report() {
  python3 -c 'import json, sys; print(eval(sys.argv[2], json.load(open(sys.argv[1]))))' \
    "$GRIDSPLIT_REPORT" "$1"
}

expect_report() {
  [[ $(report "$1") == True ]] || fail "expected $1 in $(cat "$GRIDSPLIT_REPORT")"
}

# Runs a sample, and prints its checksum if it passed its own check.
checksum_of() {
  local output
  output=$("$@" 2>"$scratch/stderr") || fail "$* under $(env | grep GRIDSPLIT): $output $(cat "$scratch/stderr")"
  grep checksum <<<"$output"
}

# Runs a program that prints PASS. Leaves its output in $scratch/stdout and $scratch/stderr.
expect_pass() {
  if ! "$@" >"$scratch/stdout" 2>"$scratch/stderr" || ! grep -qx PASS "$scratch/stdout"; then
    fail "$* under $(env | grep GRIDSPLIT): $(cat "$scratch/stdout" "$scratch/stderr")"
  fi
}

# expect_said stdout|stderr WORDS
expect_said() {
  grep -qF -- "$2" "$scratch/$1" || fail "no '$2' in: $(cat "$scratch/$1")"
}
