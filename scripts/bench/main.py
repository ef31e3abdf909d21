"""The command line."""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from . import tables
from .groups import GROUPS
from .measure import Runner
from .results import Results
from .rows import Row, Run, all_rows

SKIPPED = 77

DESCRIPTION = f"""Times the samples under gridsplit beside hand-written multi-GPU code and nvcc,
checks their results, and writes benchmark.md, benchmark.json and, with matplotlib, benchmark.svg.
Uses GRIDSPLIT_DEVICES if it is set; else all GPUs if there are several, else slices:8x16.
The groups are {", ".join(GROUPS)}. Those named host need the emulator, and the others a GPU.
The exit status is 1 if a program failed or results differed; a missed target does not change it."""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmark", description=DESCRIPTION)
    add = parser.add_argument
    build = Path(__file__).resolve().parents[2] / "build"
    add("build", nargs="?", type=Path, default=build, help="the folder with lib/ and samples/")
    add("--rows", type=re.compile, default="", help="a pattern to find in 'group/title'")
    add("--columns", type=re.compile, default="", help="a pattern to find in the names of runs")
    add("--earlier", type=Path, metavar="JSON", help="results to keep for what is not run")
    add("--rounds", type=int, default=3, help="the best of these counts (default 3)")
    add("--timeout", type=float, help="seconds for a program (default 30, or 600 on the emulator)")
    add("--out", type=Path, help="the folder for the results (default BUILD/benchmark)")
    add("--list", action="store_true", help="print the chosen runs, and do not run them")
    add("--render", type=Path, metavar="JSON", help="only write the tables and plot of a result")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def gpu_names() -> list[str]:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        return subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []


def titles_of_groups(rows: list[Row]) -> dict[str, list[str]]:
    return {group: [row.title for row in rows if row.group == group] for group in GROUPS}


def choose(rows: list[Row], options: argparse.Namespace) -> list[tuple[Row, list[Run]]]:
    chosen = [
        (row, runs)
        for row in rows
        if options.rows.search(f"{row.group}/{row.title}")
        and (runs := [run for run in row.runs if options.columns.search(run.name)])
    ]
    if not chosen:
        raise ValueError("no run fits --rows and --columns; --list shows them all")
    return chosen


def is_emulated(row: Row) -> bool:
    return row.group.startswith("host")


def write(results: Results, out: Path) -> None:
    titles = titles_of_groups(all_rows(results.devices))
    (out / "benchmark.md").write_text(tables.document(results, titles), encoding="utf-8")
    results.save(out / "benchmark.json")


def draw(results: Results, out: Path) -> bool:
    try:
        from . import plot

        plot.draw(results, out / "benchmark.svg")
    except ImportError:
        print("benchmark: no plot, for lack of matplotlib; --render draws it", file=sys.stderr)
    except ValueError as error:
        print(f"benchmark: no plot: {error}", file=sys.stderr)
    else:
        return True
    return False


def run_all(
    chosen: list[tuple[Row, list[Run]]], results: Results, options: argparse.Namespace, out: Path
) -> bool:
    """Prints and saves each row as it ends, so that a run that is cut short keeps its figures."""
    rows = all_rows(results.devices)
    done = {(row.group, row.title): row for row in results.rows}
    print(tables.preface(results))
    for group in dict.fromkeys(row.group for row, _ in chosen):
        print(tables.heading(group), flush=True)
        for row, runs in (each for each in chosen if each[0].group == group):
            timeout = options.timeout or (600 if is_emulated(row) else 30)
            runner = Runner(options.build.resolve(), options.rounds, timeout)
            key = group, row.title
            done[key] = runner.measure(row, runs, done.get(key))
            results.rows = [done[r.group, r.title] for r in rows if (r.group, r.title) in done]
            write(results, out)
            print(tables.row_line(done[key]), flush=True)
        print(tables.summary(group, results.of_group(group), titles_of_groups(rows)[group]))
    return not any(done[row.group, row.title].errors() for row, _ in chosen)


def benchmark(options: argparse.Namespace) -> int:
    gpus = gpu_names()
    devices = os.environ.get("GRIDSPLIT_DEVICES") or ("all" if len(gpus) > 1 else "slices:8x16")
    chosen = choose(all_rows(devices), options)
    if options.list:
        for row, runs in chosen:
            for run in runs:
                words = [*(f"{k}={v}" for k, v in run.environment.items()), run.command]
                print(f"{row.group}/{row.title}\t{run.name}\t{' '.join(words)}")
        return 0

    has_emulator = (options.build / "lib/gridsplit/libgridsplit-emulator.so").exists()
    possible = [each for each in chosen if (has_emulator if is_emulated(each[0]) else gpus)]
    if left_out := dict.fromkeys(each[0].group for each in chosen if each not in possible):
        lack = "emulator" if gpus else "GPU" if has_emulator else "GPU or emulator"
        print(f"benchmark: no {lack} here, so no {', '.join(left_out)}", file=sys.stderr)
    if not possible:
        return SKIPPED

    out = options.out or options.build / "benchmark"
    out.mkdir(parents=True, exist_ok=True)
    results = Results(gpus[0] if gpus else "No GPU", devices, options.rounds)
    if options.earlier:
        earlier = Results.load(options.earlier)
        if gpus and (earlier.machine, earlier.devices) != (results.machine, devices):
            where = f"{earlier.machine}, {earlier.devices}"
            print(f"benchmark: the earlier figures are from {where}", file=sys.stderr)
            earlier.machine = f"{results.machine}, with earlier figures from {where}"
        results.machine, results.rows = earlier.machine, earlier.rows
    start = time.monotonic()
    went_well = run_all(possible, results, options, out)
    draw(results, out)
    print(f"\nThat took {time.monotonic() - start:.0f} seconds. The results are in {out}.")
    return 0 if went_well else 1


def render(options: argparse.Namespace) -> int:
    results, out = Results.load(options.render), options.out or options.render.parent
    out.mkdir(parents=True, exist_ok=True)
    write(results, out)
    return 0 if draw(results, out) else 1


def main() -> int:
    options = parse_options()
    try:
        return render(options) if options.render else benchmark(options)
    except (OSError, ValueError) as error:
        print(f"benchmark: {error}", file=sys.stderr)
        return 2
