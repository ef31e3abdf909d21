"""What is run: the rows of each group, and the programs of each row."""

from collections.abc import Iterator
from dataclasses import dataclass, field

STEP = "microseconds a step"
FIRST_PASS = "microseconds a step, first pass"
ONE_SHOT = "microseconds one shot"
PROCESS = "microseconds of process"
PEAK = "peak kibibytes"
CLOCK = "gridsplit: virtual microseconds"

DRIVER_API = {"matmul", "nbody", "stencil", "ticks"}


@dataclass(frozen=True)
class Run:
    """One process. `command` starts with the name of a program in the samples folder."""

    name: str
    command: str
    environment: dict[str, str] = field(default_factory=dict)
    repeats: int = 1


@dataclass(frozen=True)
class Row:
    """Runs that are compared by `figure`, and whose results must have the same `result` line."""

    group: str
    title: str
    runs: list[Run]
    figure: str = STEP
    result: str | None = "checksum"


def first_of(devices: str) -> str:
    if devices.startswith("slices:"):
        return "slices:1x" + devices.partition("x")[2]
    return "0" if devices == "all" else devices.split(",")[0]


def split(devices: str, command: str, repeats: int = 1) -> Run:
    api = "driver" if command.split()[0] in DRIVER_API else "runtime"
    return Run(f"gridsplit-{api}", command, {"GRIDSPLIT_DEVICES": devices}, repeats)


def by_hand(name: str, devices: str, command: str) -> Run:
    sample, _, sizes = command.partition(" ")
    return Run(name, f"{sample}_by_hand {devices} {sizes}")


def by_nvcc(command: str, repeats: int = 1) -> Run:
    return Run("nvcc", command.replace(" ", "_by_nvcc ", 1), repeats=repeats)


def against_hand(devices: str) -> Iterator[Row]:
    def runs(command: str, *, hand: str = "", alone: str = "") -> list[Run]:
        return [
            by_hand("hand-one", first_of(devices), alone or hand or command),
            by_hand("hand-all", devices, hand or command),
            split(devices, command),
        ]

    def jacobi(group: str, side: int, steps: int) -> Row:
        through_driver = split(devices, f"stencil 5 {side} {side} {steps}")
        both = [*runs(f"diffusion {side} {side} 1 {steps}"), through_driver]
        return Row(group, f"Jacobi {side}²", both)

    def cube(group: str, side: int, steps: int) -> Row:
        return Row(group, f"3D stencil {side}³", runs(f"diffusion {side} {side} {side} {steps}"))

    yield jacobi("small", 1024, 40000)
    yield jacobi("small", 2048, 20000)
    yield jacobi("small", 4096, 6000)
    yield cube("small", 128, 24000)
    yield cube("small", 256, 5000)
    yield Row("small", "elimination 2048", runs("elimination 2048 2"))
    yield Row("small", "CG 2^20", runs("cg 1024 4000"), result="weighted sum")

    yield jacobi("large", 16384, 320)
    yield cube("large", 512, 480)
    yield Row("large", "n-body 262,144", runs("nbody 262144 6"))
    # One slice takes seconds for a pass, and has nothing to warm up.
    yield Row("large", "elimination 8192", runs("elimination 8192 2", alone="elimination 8192 1"))
    yield Row("large", "CG 2^24", runs("cg 4096 400"), result="weighted sum")

    yield Row("one-shot", "triad 2^28", runs(f"triad {2**28} 1"), ONE_SHOT)
    yield Row("one-shot", "histogram 2^28", runs(f"histogram {2**28} 1"), ONE_SHOT)
    yield Row("one-shot", "matmul 4096", runs("matmul tiled 4096", hand="matmul 4096"), ONE_SHOT)

    yield Row("reductions", "Jacobi with a norm 4096²", runs("jacobi 4096 4096 1000"))


def against_plain(devices: str) -> Iterator[Row]:
    for title, sizes in {
        "constant arguments": "constant 1024 100000",
        "changing arguments": "changing 1024 100000",
        "a wait at each launch": "waiting 1024 40000",
        "a wait at each launch, 2^20 threads": f"waiting {2**20} 20000",
    }.items():
        command = f"ticks {sizes}"
        plain = by_hand("plain", first_of(devices), command)
        yield Row("tiny", title, [plain, split(devices, command)])


def against_nvcc(devices: str) -> Iterator[Row]:
    for direction in ("up", "down"):
        command = f"transfer {direction} {2**30} 4"
        yield Row("pageable", f"1 GiB {direction}load", [by_nvcc(command), split(devices, command)])

    # The compilers fuse different multiply-adds, so each program's own check must do.
    for title, command in {
        "Jacobi 8192²": "diffusion 8192 8192 1 600",
        "3D stencil 384³": "diffusion 384 384 384 600",
        "elimination 4096": "elimination 4096 2",
        "CG 2^22": "cg 2048 1000",
        "Jacobi with a norm 4096²": "jacobi 4096 4096 1000",
        "histogram 2^26": f"histogram {2**26} 1000",
        "triad 2^26": f"triad {2**26} 600",
    }.items():
        yield Row("whole-gpu", title, [by_nvcc(command), split("0", command)], result=None)

    # Starting a process varies by more than the allowance, so each round takes several.
    command = "diffusion 64 64 1 100"
    runs = [by_nvcc(command, repeats=3), split(devices, command, repeats=3)]
    yield Row("process", "Jacobi 64², 100 steps", runs, PROCESS)


STREAMED_BYTES, CAP_BYTES = 2**31, 672 * 2**20


def short_of_memory(devices: str) -> Iterator[Row]:
    pinned = Run("pinned", f"transfer_by_nvcc up {2**28} 8 pinned")
    count = int(devices.removeprefix("slices:").partition("x")[0]) if "x" in devices else 0
    for title, which, share in [("one GPU", "0", 1)] + [("slices", devices, count)] * (count > 0):
        capped = {"GRIDSPLIT_DEVICES": which, "GRIDSPLIT_MEMORY": str(CAP_BYTES // share)}
        streamed = Run("gridsplit-runtime", "diffusion 16384 16384 1 12", capped)
        yield Row("streaming", f"Jacobi 16384², {title}", [pinned, streamed], result=None)

    for title, which in ("one GPU", "0"), ("all devices", devices):
        runs = [
            Run(f"gridsplit-{name}", f"allocation {live} 100000", {"GRIDSPLIT_DEVICES": which})
            for name, live in (("few", 100), ("many", 100000))
        ]
        yield Row("allocation", title, runs, result=None)


SWEPT_PERCENTS = (20, 23, 25, 27, 30, 34)


def fixed(name: str, devices: str, shares: str, command: str) -> Run:
    return Run(name, command, {"GRIDSPLIT_DEVICES": devices, "GRIDSPLIT_SHARES": shares})


def scheduled(devices: str) -> Iterator[Row]:
    unequal = "slices:16+48"
    for title, command in {
        "Jacobi 8192²": "stencil 5 8192 8192 200",
        "n-body 131,072": "nbody 131072 12",
    }.items():
        sweep = [
            fixed(f"fixed-{percent}", unequal, f"{percent}:{100 - percent}", command)
            for percent in SWEPT_PERCENTS
        ]
        yield Row("unequal", title, [*sweep, split(unequal, command)])

    command = "raycast 4096 80 192"
    alone = fixed("one", first_of(devices), "auto", "raycast 4096 4 192")
    runs = [alone, fixed("equal", devices, "1", command), split(devices, command)]
    yield Row("uneven", "ray caster 4096²", runs)

    for title, command in {
        "8 chains, interleaved": "chains interleaved 8 50 50000",
        "8 chains, one after another": "chains sequential 8 50 50000",
        "8 chains of short kernels, interleaved": "chains interleaved 8 400 4000",
        "image pipeline 1024²": "pipeline 1024 40",
    }.items():
        yield Row("placed", title, [by_nvcc(command), split(devices, command)])


def dry(name: str, command: str, devices: int = 8) -> Run:
    environment = {
        "GRIDSPLIT_DEVICES": f"emu:{devices}",
        "GRIDSPLIT_SPLIT": "always",
        "GRIDSPLIT_EMULATOR": "execute=0",
        "SAMPLE_DRY_RUN": "1",
    }
    return Run(f"gridsplit-{name}", command, environment)


HOST_DEVICES = (2, 4, 8, 16, 32, 64)


def on_host() -> Iterator[Row]:
    # The second command has ten times the elements. An elimination is timed in its first pass,
    # where no launch has been seen before.
    for title, figure, command, tenfold in (
        ("repeated: Jacobi", STEP, "stencil 5 4096 4096 4000", "stencil 5 12953 12953 4000"),
        ("changing: elimination", FIRST_PASS, "elimination 2048 1", "elimination 6476 1"),
        (
            "changing: a scalar",
            STEP,
            "ticks changing 1000000 4000",
            "ticks changing 10000000 4000",
        ),
    ):
        runs = [dry(str(count), command, count) for count in HOST_DEVICES]
        yield Row("host-time", title, [*runs, dry("tenfold", tenfold)], figure, None)

    # Larger arrays get slots for staging, which count only if they are ready before the upload.
    for title, command, few in (
        ("repeated: Jacobi", "stencil 5 2048 2048", 100000),
        ("changing: elimination", "elimination 2001", 50),
        ("changing: a scalar", "ticks changing 1000000", 100000),
    ):
        runs = [dry("few", f"{command} {few}"), dry("many", f"{command} {10 * few}")]
        yield Row("host-memory", title, runs, PEAK, None)


LINKS = {"NVLink": 450, "PCIe": 25}
MODELLED_DEVICES = (8, 16)


def modelled() -> Iterator[Row]:
    """Each program runs for some steps and for twice as many, so that its set-up cancels out."""
    machines = {"one": (1, 1)} | {
        f"{count} {link}": (count, rate)
        for link, rate in LINKS.items()
        for count in MODELLED_DEVICES
    }
    # A speed makes one emulated device take what an H100 took for a step.
    for title, command, steps, speed in (
        ("Jacobi 16384²", "stencil 5 16384 16384", 1000, 110),
        ("3D stencil 512³", "diffusion 512 512 512", 1000, 99),
        ("n-body 262,144", "nbody 262144", 10, 0.0028),
    ):
        runs = [
            Run(
                f"{machine} x{times}",
                f"{command} {times * steps}",
                {
                    "GRIDSPLIT_DEVICES": f"emu:{count}",
                    "GRIDSPLIT_SPLIT": "auto",
                    # The clock charges a link for copies, and not for a graph's copying kernels.
                    "GRIDSPLIT_BATCH": "off",
                    "GRIDSPLIT_EMULATOR": f"execute=0,clock=1,speeds={speed},link={rate}",
                    "SAMPLE_DRY_RUN": "1",
                },
            )
            for machine, (count, rate) in machines.items()
            for times in (1, 2)
        ]
        yield Row("host-model", title, runs, CLOCK, None)


def all_rows(devices: str) -> list[Row]:
    on_gpu = [*against_hand(devices), *against_plain(devices), *against_nvcc(devices)]
    return [*on_gpu, *short_of_memory(devices), *scheduled(devices), *on_host(), *modelled()]
