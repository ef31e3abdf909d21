#!/usr/bin/env python3
"""Fails a program's driver calls in turn. It must give the right result or a CUDA error, and
never a wrong result, a hang, a crash or a leak."""

import argparse
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

SHORT = "granule=4K,memory=32K"


class Case(NamedTuple):
    command: str
    options: str = "granule=4K"
    split: str = "always"
    devices: int = 3
    halo: str = "auto"


CASES = {
    "driver-api": Case("samples/stencil 5 40 48 3"),
    "runtime-api": Case("samples/jacobi 40 48 3"),
    "steps": Case("tests/persistent steps"),
    "auto": Case("tests/persistent growing", split="auto"),
    "graphs": Case("tests/persistent loop"),
    "graphs-no-peers": Case("tests/persistent loop", "granule=4K,peer=0"),
    "reduction": Case("tests/persistent reduction"),
    "reduction-no-peers": Case("tests/persistent reduction", "granule=4K,peer=0"),
    "inspector": Case("tests/persistent inspector"),
    "layouts": Case("tests/persistent layouts"),
    "layouts-no-peers": Case("tests/persistent layouts", "granule=4K,peer=0"),
    "streams": Case("tests/persistent streams"),
    "capture": Case("tests/persistent capture"),
    "short-memory": Case("tests/persistent large", SHORT, "auto", 2),
    "short-memory-alone": Case("tests/persistent large", SHORT, "auto", 1),
}

MORE_CASES = {
    "never": Case("samples/jacobi 40 48 3", split="never"),
    "deep-halos": Case("tests/leapfrog", devices=2, halo="16"),
    "one-device": Case("tests/persistent streams", devices=1),
    "streams-no-peers": Case("tests/persistent streams", "granule=4K,peer=0"),
    "corrupt-links": Case("tests/persistent steps", "granule=4K,peer=corrupt"),
    "ten-devices": Case("tests/persistent layouts", devices=10),
    "short-inspector": Case("tests/persistent inspector", "granule=4K,memory=8K", "auto", 2),
    "short-reduction": Case("tests/persistent reduction", "granule=4K,memory=8K", "auto", 2),
    "short-capture": Case("tests/persistent capture", "granule=4K,memory=12K", "auto", 2),
    "short-stencil": Case("samples/stencil 5 128 128 2", SHORT, "auto", 2),
    "matmul": Case("samples/matmul tiled 64 19 13"),
    "nbody-auto": Case("samples/nbody 800 4", split="auto"),
    "cg": Case("samples/cg 40 4"),
    "histogram": Case("samples/histogram 9000"),
    "ticks": Case("samples/ticks changing 2001 80"),
    "transfer": Case("samples/transfer up 70000004", "", devices=2),
}


class Outcome(NamedTuple):
    status: int | None  # None after a hang.
    stdout: str
    stderr: str

    def figures(self, label: str) -> dict[str, int]:
        line = re.search(f"{label}: (.*)", self.stderr)
        return {k: int(v) for k, v in re.findall(r"(\w+)=(-?\d+)", line[1])} if line else {}

    def results(self) -> list[str]:
        return re.findall(r"(?m)^(?:checksum: .*|PASS)$", self.stdout)


def run(given: argparse.Namespace, case: Case, failing: int) -> Outcome:
    program, *arguments = case.command.split()
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GRIDSPLIT_")}
    failure = f"fail={failing},seed={failing}" if failing else ""
    environment.update(
        LD_PRELOAD=" ".join([*given.preload, "libat-exit.so"]),
        LD_LIBRARY_PATH=f"{given.build}/tests",  # LD_PRELOAD takes no path that has a space.
        ASAN_OPTIONS="exitcode=2",
        GRIDSPLIT_DEVICES=f"emu:{case.devices}",
        GRIDSPLIT_SPLIT=case.split,
        GRIDSPLIT_HALO=case.halo,
        GRIDSPLIT_REPORT="0" if failing else "1",
        GRIDSPLIT_EMULATOR=f"check=1,leaks=1,{case.options},{failure}",
    )
    command = [f"{given.build}/{program}", *arguments]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    except subprocess.TimeoutExpired as hang:
        return Outcome(None, "", (hang.stderr or b"").decode())
    return Outcome(done.returncode, done.stdout, done.stderr)


def fault_in(outcome: Outcome, clean: Outcome, case: Case) -> str | None:
    if outcome.status not in (0, 1):
        return "a hang" if outcome.status is None else "a crash"
    is_right = outcome.status == 0 and outcome.results() == clean.results()
    was_told = outcome.status == 1 and " failed: " in outcome.stderr
    # That program may stop only if the driver's start-up failed, which no reset cures.
    may_stop = "persistent" not in case.command or "error 999" in outcome.stderr
    if not is_right and not (was_told and may_stop):
        return "a wrong result, or no recovery"
    if "accessed 0x" in outcome.stderr:
        return "an access without backing"
    left = outcome.figures("left at exit")
    if "capture" in case.command and "gave up" in outcome.stderr:
        left.pop("graphs")  # The program's own, from the attempt that it gave up.
    if not left or any(left.values()):
        return "a leak"
    usual = clean.figures("with a context")
    is_untidy = any(n > usual[kind] for kind, n in outcome.figures("with a context").items())
    # A ruined context refuses to free things, and a program that gives up does not try.
    gave_up = not is_right or re.search("gave up|ruined|error 999", outcome.stderr)
    return "a leak in a context" if is_untidy and not gave_up else None


def sweep(given: argparse.Namespace, name: str, case: Case) -> bool:
    clean = run(given, case, 0)
    if clean.status != 0 or fault_in(clean, clean, case):
        print(f"FAIL: {name}, with no failing call:\n{clean.stdout}{clean.stderr}")
        return False
    should_split = case.split != "never" and case.devices > 1
    if should_split and re.search(r"\b0 of [1-9]\d* launches were", clean.stderr):
        print(f"FAIL: {name} splits nothing:\n{clean.stderr}")
        return False
    total = int(re.findall(r"driver calls: (\d+)", clean.stderr)[0])
    calls = sorted(random.Random(name).sample(range(1, total + 1), min(given.calls, total)))
    with ThreadPoolExecutor(given.jobs) as pool:
        outcomes = list(pool.map(lambda call: run(given, case, call), calls))
    faults = [(fault_in(outcome, clean, case), outcome) for outcome in outcomes]
    for fault, outcome in faults:
        if fault:
            print(f"FAIL: {name}: {fault}:\n{outcome.stdout}{outcome.stderr}")
    injected = sum("fail: call" in outcome.stderr for outcome in outcomes)
    right = sum(outcome.status == 0 for outcome in outcomes)
    print(f"{name}: failed {injected} of {total} calls; {right} runs ended right", flush=True)
    return injected > len(calls) / 2 and not any(fault for fault, _ in faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=os.path.abspath)
    parser.add_argument("cases", nargs="*", help="by default, those that CTest runs")
    parser.add_argument("--wide", action="store_true", help="add more samples and settings")
    parser.add_argument("--calls", type=int, default=sys.maxsize, help="the most for one case")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--preload", action="append", default=[], help="a sanitized library")
    given = parser.parse_intermixed_args()
    known = CASES | MORE_CASES
    names = given.cases or (known if given.wide else CASES)
    if unknown := set(names) - set(known):
        parser.error(f"no such case: {', '.join(unknown)}")
    return not all([sweep(given, name, known[name]) for name in names])


if __name__ == "__main__":
    sys.exit(main())
