"""The figures that are derived from a row's runs. One that was not measured is NaN."""

import math
from collections.abc import Callable, Iterable

from .results import RowResult
from .rows import HOST_DEVICES, SWEPT_PERCENTS

Column = Callable[[RowResult], float]

GRAPH = "microseconds a step by graph"
FLOORS = ("microseconds a step with no exchange", "microseconds a step by graph with no exchange")
WHOLE_RUN = "microseconds a step, whole run"


def least(values: Iterable[float]) -> float:
    """Unlike min, is NaN if any is: what is missing might have been the least."""
    known = list(values)
    return min(known) if known and not any(map(math.isnan, known)) else math.nan


def most(values: Iterable[float]) -> float:
    return -least(-value for value in values)


def of(run: str, figure: str = "") -> Column:
    return lambda row: row.best(run, figure)


def ratio(above: Column, below: Column) -> Column:
    return lambda row: above(row) / below(row)


def hand(row: RowResult) -> float:
    return least([row.best("hand-one"), row.best("hand-all")])


def graph(row: RowResult) -> float:
    return least([row.best("hand-one", GRAPH), row.best("hand-all", GRAPH)])


def floor(row: RowResult) -> float:
    return least(row.best("hand-all", figure) for figure in FLOORS)


def gridsplit(row: RowResult, figure: str = "") -> float:
    """The slower of the two APIs, where the row has both."""
    return most(row.best(name, figure) for name in row.runs if name.startswith("gridsplit"))


def whole_run(row: RowResult) -> float:
    return gridsplit(row, WHOLE_RUN)


def growth_in_devices(row: RowResult) -> float:
    """The time a device on more than eight devices, at worst, over that on eight."""
    times = (row.best(f"gridsplit-{count}") / count for count in HOST_DEVICES if count > 8)
    return most(times) / (row.best("gridsplit-8") / 8)


def efficiency(count: int, link: str) -> Column:
    def steps(row: RowResult, machine: str) -> float:
        return row.best(f"{machine} x2") - row.best(f"{machine} x1")

    return lambda row: steps(row, "one") / steps(row, f"{count} {link}") / count


def best_fixed(row: RowResult) -> float:
    return least(row.best(f"fixed-{percent}") for percent in SWEPT_PERCENTS)
