#!/usr/bin/env bash
# Runs a fuzzer from seeds that the build and the sources give. An input that fails is left in the
# current folder.
# usage: run.sh BUILD database|settings [LIBFUZZER OPTIONS...]
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
corpus=$scratch/corpus
mkdir "$corpus"

seed_database() {
  grep '^// gridsplit-[ds]' "$build/samples/ticks.ptx" >"$corpus/carried"
  python3 - "$corpus" "$build"/samples/*.ptx "$build/tests/kernels.ptx" <<'END'
import json, sys
for path in sys.argv[2:]:
    lines = [line.split(":", 1)[1] for line in open(path) if line.startswith("// gridsplit-db:")]
    for kernel in json.loads("".join(lines))["kernels"]:
        for shape in kernel["shapes"]:
            shape["relation"] = ""
        with open(f"{sys.argv[1]}/{kernel['fingerprint']}", "w") as seed:
            json.dump([kernel], seed, separators=(",", ":"))
END
}

# The parsers' own words, so that a new variable is fuzzed too.
seed_settings() {
  local name value parsers=("$root/runtime/settings.c" "$root/runtime/emulator/options.c")
  grep -ohE '"[A-Za-z_:=,]+"' "${parsers[@]}" >"$scratch/dictionary"
  while read -r name; do
    for value in 1 auto off 12G 0,2,3 emu:4 slices:8x16 seed=3,memory=48M,speeds=1:3; do
      echo "$name=$value" >"$corpus/$name-$value"
    done
  done < <(grep -ohE 'GRIDSPLIT_[A-Z_]+' "${parsers[@]}")
}

echo '"<="' >"$scratch/dictionary"
"seed_$2"
"$build/tests/fuzz_$2" -seed=1 -timeout=30 "-dict=$scratch/dictionary" "${@:3}" "$corpus"
