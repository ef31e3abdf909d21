"""Writes results as Markdown."""

import math
import re
import statistics
from collections.abc import Iterable

from .groups import GROUPS, Target
from .results import Results, RowResult


def number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.{3 if value < 10 else 1 if value < 10000 else 0}f}"


def line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def heading(group: str) -> str:
    columns = GROUPS[group].columns
    names, rule = line(["Row", *columns]), "|---|" + "--:|" * len(columns)
    return f"\n## {group}\n\n{GROUPS[group].caption}\n\n{names}\n{rule}"


def row_line(row: RowResult) -> str:
    title = row.title + (" (FAILED)" if row.errors() else "")
    return line([title, *(number(column(row)) for column in GROUPS[row.group].columns.values())])


def verdict(target: Target, rows: list[RowResult], titles: list[str]) -> str | None:
    """`titles` are all that the group has. No target is met on only some of its rows."""
    wanted = [title for title in titles if re.search(target.rows, title)]
    values = {row.title: target.column(row) for row in rows if not row.errors()}
    known = {
        title: values[title] for title in wanted if not math.isnan(values.get(title, math.nan))
    }
    if not known:
        return None
    if target.is_mean:
        value, where = statistics.geometric_mean(known.values()), "geometric mean"
    else:
        worst = (max if target.at_most else min)(known, key=lambda title: known[title])
        value, where = known[worst], f"worst: {worst}" if len(wanted) > 1 else worst
    is_met = (target.at_least or 0) <= value <= (target.at_most or math.inf)
    word = "met" if is_met else "not met"
    if len(known) < len(wanted) and (is_met or target.is_mean):
        word = f"only {len(known)} of {len(wanted)} rows"
    bound = f"at most {target.at_most}" if target.at_most else f"at least {target.at_least}"
    return line([f"{target.measure}, {where}", number(value), bound, word])


def summary(group: str, rows: list[RowResult], titles: list[str]) -> str:
    verdicts = list(filter(None, (verdict(each, rows, titles) for each in GROUPS[group].targets)))
    lines = ["", "| Measure | Figure | Target | |", "|---|--:|---|---|"] if verdicts else []
    failures = [f"\n{row.title}: {error}" for row in rows for error in row.errors()]
    return "\n".join(lines + verdicts + failures)


def preface(results: Results) -> str:
    where = f"{results.machine}, `GRIDSPLIT_DEVICES={results.devices}`"
    return f"# Benchmark\n\n{where}. The best of {results.rounds} round(s)."


def document(results: Results, titles: dict[str, list[str]]) -> str:
    parts = [preface(results)]
    for group in GROUPS:
        if rows := results.of_group(group):
            parts += [heading(group), *map(row_line, rows), summary(group, rows, titles[group])]
    return "\n".join(parts) + "\n"
