"""The raw figures, as the JSON file holds them."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Outcome:
    """The `label: value` lines that a run printed, in each of its rounds that went well."""

    command: str
    environment: dict[str, str]
    rounds: list[dict[str, str]] = field(default_factory=list)
    error: str | None = None


@dataclass
class RowResult:
    group: str
    title: str
    figure: str
    runs: dict[str, Outcome] = field(default_factory=dict)
    disagreement: str | None = None

    def best(self, run: str, figure: str = "") -> float:
        """The least of the rounds, or NaN."""
        figure = figure or self.figure
        rounds = self.runs[run].rounds if run in self.runs else []
        return min((float(each[figure]) for each in rounds if figure in each), default=math.nan)

    def errors(self) -> list[str]:
        failed = [f"`{run.command}` {run.error}" for run in self.runs.values() if run.error]
        return failed + ([self.disagreement] if self.disagreement else [])


@dataclass
class Results:
    machine: str
    devices: str
    rounds: int
    rows: list[RowResult] = field(default_factory=list)

    def of_group(self, group: str) -> list[RowResult]:
        return [row for row in self.rows if row.group == group]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        for row in fields["rows"]:
            row["runs"] = {name: Outcome(**run) for name, run in row["runs"].items()}
        fields["rows"] = [RowResult(**row) for row in fields["rows"]]
        return Results(**fields)
