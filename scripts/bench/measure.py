"""Runs a row's programs, and compares their results."""

import math
import os
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from .results import Outcome, RowResult
from .rows import PROCESS, Row, Run


@dataclass(frozen=True)
class Runner:
    build: Path
    rounds: int
    timeout: float

    def environment(self, run: Run) -> dict[str, str]:
        """The caller's, less all that would take gridsplit from its default settings."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GRIDSPLIT_", "SAMPLE_"))
        }
        libraries = filter(None, [str(self.build / "lib"), kept.get("LD_LIBRARY_PATH")])
        return kept | {"LD_LIBRARY_PATH": ":".join(libraries)} | run.environment

    def run_once(self, run: Run, figure: str, outcome: Outcome) -> None:
        program, *arguments = run.command.split()
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                [str(self.build / "samples" / program), *arguments],
                env=self.environment(run),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
        except OSError as error:
            outcome.error = f"did not start: {error.strerror}"
            return
        # subprocess's own timeout polls for the exit, which can add 50 ms to a process's time.
        watchdog = threading.Timer(self.timeout, process.kill)
        watchdog.daemon = True
        watchdog.start()
        stdout, stderr = process.communicate()
        seconds = time.perf_counter() - start
        watchdog.cancel()

        lines = {PROCESS: f"{1e6 * seconds:.0f}"}
        lines.update(re.findall(r"^(.+): (.*)$", stdout + stderr, re.MULTILINE))
        if seconds >= self.timeout:
            outcome.error = f"took over {self.timeout:g} seconds"
        elif process.returncode != 0:
            last_words = stdout.splitlines()[-1:] + stderr.splitlines()[-2:]
            outcome.error = f"ended with status {process.returncode}: {' / '.join(last_words)}"
        elif figure not in lines:
            outcome.error = f"printed no '{figure}'"
        else:
            outcome.rounds.append(lines | ({"stderr": stderr} if stderr else {}))

    def measure(self, row: Row, runs: list[Run], earlier: RowResult | None) -> RowResult:
        """Runs `runs`, and takes the row's others from `earlier` if they have not changed."""
        result = RowResult(row.group, row.title, row.figure)
        for run in row.runs:
            old = earlier.runs.get(run.name) if earlier else None
            if run in runs:
                result.runs[run.name] = Outcome(run.command, run.environment)
            elif old and (old.command, old.environment) == (run.command, run.environment):
                result.runs[run.name] = old
        # The programs take turns, so that a slow spell of the machine falls on all alike.
        for turn in range(self.rounds * max(run.repeats for run in runs)):
            for run in runs:
                if turn < self.rounds * run.repeats and not result.runs[run.name].error:
                    self.run_once(run, row.figure, result.runs[run.name])
        if row.result:
            result.disagreement = disagreement(result, row.result)
        return result


def disagreement(row: RowResult, label: str) -> str | None:
    """A checksum must be the same in all runs, and a sum the same but for rounding."""
    seen = [(name, each.get(label, "")) for name, run in row.runs.items() for each in run.rounds]

    def agrees(value: str, first: str) -> bool:
        if not value or not first:
            return False
        if label == "checksum":
            return value == first
        return math.isclose(float(value), float(first), rel_tol=1e-5)

    if all(agrees(value, seen[0][1]) for _, value in seen):
        return None
    return f"the {label}s differ: " + ", ".join(" ".join(each) for each in dict.fromkeys(seen))
