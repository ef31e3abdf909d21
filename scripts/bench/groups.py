"""How each group is judged: the columns of its table, and its targets."""

from dataclasses import dataclass

from .columns import (
    Column,
    best_fixed,
    efficiency,
    floor,
    graph,
    gridsplit,
    growth_in_devices,
    hand,
    of,
    ratio,
    whole_run,
)
from .results import RowResult
from .rows import CAP_BYTES, FIRST_PASS, HOST_DEVICES, LINKS, MODELLED_DEVICES, STREAMED_BYTES


@dataclass(frozen=True)
class Target:
    """A bound on a column, at its worst or as a geometric mean, over the rows that `rows` finds."""

    measure: str
    column: Column
    at_most: float | None = None
    at_least: float | None = None
    rows: str = ""
    is_mean: bool = False


@dataclass(frozen=True)
class Group:
    """`baseline` is what the plot compares gridsplit with."""

    caption: str
    columns: dict[str, Column]
    targets: list[Target]
    baseline: Column | None = None


nvcc, plain = of("nvcc"), of("plain")
gain, cost = ratio(hand, gridsplit), ratio(gridsplit, hand)
over_graph, over_nvcc = ratio(gridsplit, graph), ratio(gridsplit, nvcc)
under_nvcc = ratio(nvcc, gridsplit)
on_eight, tenfold = of("gridsplit-8"), of("gridsplit-tenfold")
few, many = of("gridsplit-few"), of("gridsplit-many")


def over_tiny_allowance(row: RowResult) -> float:
    return gridsplit(row) / max(1.05 * plain(row), plain(row) + 1)


def over_process_allowance(row: RowResult) -> float:
    return gridsplit(row) / (1.05 * nvcc(row) + 20000)


def least_streaming_time(row: RowResult) -> float:
    """What does not fit under the cap must cross the link, at the speed of a pinned upload."""
    return row.best("pinned") / 2**28 * (STREAMED_BYTES - CAP_BYTES)


BY_HAND = {"Hand, one device": of("hand-one"), "Hand, all": of("hand-all")}
STEPS = BY_HAND | {
    "Graph": graph,
    "Floor": floor,
    "gridsplit, driver API": of("gridsplit-driver"),
    "gridsplit, runtime API": of("gridsplit-runtime"),
    "gridsplit, whole run": whole_run,
    "Hand / gridsplit": gain,
}
SIMPLY = BY_HAND | {"gridsplit": gridsplit, "Hand / gridsplit": gain}
BY_NVCC = {"nvcc": nvcc, "gridsplit": gridsplit}
AGAINST_GRAPHS = Target("gridsplit / graph", over_graph, at_most=1.05, rows="Jacobi|stencil")
STEPS_CAPTION = (
    "Microseconds a step in the second half of a run, or of an elimination's second pass. "
    "Hand is the faster of its two columns, and gridsplit the slower of its two APIs."
)

GROUPS = {
    "small": Group(
        STEPS_CAPTION,
        STEPS,
        [
            Target("Hand / gridsplit", gain, at_least=2, is_mean=True),
            Target("Hand / gridsplit", gain, at_least=3, rows="Jacobi 2048"),
            Target("Hand / gridsplit", gain, at_least=1),
            AGAINST_GRAPHS,
            Target("Graph / gridsplit", ratio(graph, gridsplit), at_least=1.5, rows="Jacobi 1024"),
        ],
        hand,
    ),
    "large": Group(
        STEPS_CAPTION,
        STEPS,
        [
            Target("gridsplit / hand", cost, at_most=1.02),
            Target("gridsplit / floor", ratio(gridsplit, floor), at_most=1.01, rows="Jacobi"),
            AGAINST_GRAPHS,
        ],
        hand,
    ),
    "one-shot": Group(
        "Microseconds from pageable host arrays and back, once in a new process.",
        SIMPLY,
        [Target("Hand / gridsplit", gain, at_least=2, is_mean=True)],
        hand,
    ),
    "reductions": Group("Microseconds a step, each with a sum read back.", SIMPLY, [], hand),
    "tiny": Group(
        "Microseconds a launch, against the driver alone on one device.",
        {"Plain": plain, "gridsplit": gridsplit, "gridsplit, whole run": whole_run},
        [Target("gridsplit / (1.05 × plain, or plain + 1 µs)", over_tiny_allowance, at_most=1)],
        plain,
    ),
    "pageable": Group(
        "Microseconds a `cudaMemcpy` of pageable memory.",
        BY_NVCC | {"nvcc / gridsplit": under_nvcc},
        [
            Target("nvcc / gridsplit", under_nvcc, at_least=4, rows="upload"),
            Target("nvcc / gridsplit", under_nvcc, at_least=2.5, rows="download"),
        ],
        nvcc,
    ),
    "whole-gpu": Group(
        "Microseconds a step with all of one GPU as the only device.",
        BY_NVCC | {"gridsplit / nvcc": over_nvcc},
        [
            Target("gridsplit / nvcc", over_nvcc, at_most=1, is_mean=True),
            Target("gridsplit / nvcc", over_nvcc, at_most=1.08),
        ],
        nvcc,
    ),
    "process": Group(
        "Microseconds from start to exit of a program that is too small to split.",
        BY_NVCC | {"gridsplit / nvcc": over_nvcc},
        [Target("gridsplit / (1.05 × nvcc + 20 ms)", over_process_allowance, at_most=1)],
        nvcc,
    ),
    "streaming": Group(
        "Microseconds a step with 2 GiB of arrays, under a cap of 672 MiB in all.",
        {"The rest, at pinned speed": least_streaming_time, "gridsplit": gridsplit},
        [Target("gridsplit / that", ratio(gridsplit, least_streaming_time), at_most=1.25)],
    ),
    "allocation": Group(
        "Microseconds for a `cudaFree` and a `cudaMalloc` of up to 4 KiB.",
        {"100 live": few, "100,000 live": many},
        [Target("100,000 / 100", ratio(many, few), at_most=2)],
    ),
    "unequal": Group(
        "Microseconds a step on slices of 16 and 48 SMs.",
        {"Best fixed shares": best_fixed, "gridsplit": gridsplit},
        [Target("gridsplit / best fixed", ratio(gridsplit, best_fixed), at_most=1.1)],
    ),
    "uneven": Group(
        "Microseconds a frame in the second half of a run.",
        {"One device": of("one"), "Equal shares": of("equal"), "gridsplit": gridsplit},
        [Target("One device / gridsplit", ratio(of("one"), gridsplit), at_least=7.28)],
    ),
    "placed": Group(
        "Microseconds a launch or a frame. nvcc's build has the whole GPU.",
        BY_NVCC
        | {
            "gridsplit, first pass": lambda row: gridsplit(row, FIRST_PASS),
            "nvcc / gridsplit": under_nvcc,
        },
        [Target("nvcc / gridsplit", under_nvcc, at_least=5, rows="chains")],
    ),
    "host-time": Group(
        "Microseconds of host time a launch, on emulated devices that execute nothing.",
        {f"{count} devices": of(f"gridsplit-{count}") for count in HOST_DEVICES}
        | {"8, at 10 × the size": tenfold},
        [
            Target("On 8 devices", on_eight, at_most=10, rows="repeated"),
            Target("On 8 devices", on_eight, at_most=30, rows="changing"),
            Target("At 10 × the size", tenfold, at_most=10, rows="repeated"),
            Target("At 10 × the size", tenfold, at_most=30, rows="changing"),
            Target("Time a device, on up to 64 / on 8", growth_in_devices, at_most=1),
        ],
    ),
    "host-memory": Group(
        "Peak resident KiB, on 8 emulated devices that execute nothing.",
        {"100,000 launches": few, "A million": many},
        [Target("A million / 100,000", ratio(many, few), at_most=1.05)],
    ),
    "host-model": Group(
        "Modelled, not measured: parallel efficiency by the emulator's clock, with no host costs.",
        {
            f"{count} GPUs, {link}": efficiency(count, link)
            for link in LINKS
            for count in MODELLED_DEVICES
        },
        [],
    ),
}
