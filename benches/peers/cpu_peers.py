"""Times row sum, max and argmax of 2^25 f32 on the CPU: serrate beside NumPy and Awkward.

    pip install numpy awkward
    python3 benches/peers/cpu_peers.py [SHAPE ...]

Prints a Markdown table of the best of several runs, in milliseconds. Peers get their best case:
what they need of the offsets is made before the clock starts, and NumPy is not charged for
mending the empty rows, which `reduceat` gets wrong.
"""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import awkward as ak
import numpy as np

import shapes

TOTAL = 2**25
RUNS = 5
# A shared machine slows down for seconds at a time, so the contestants take turns.
ROUNDS = 8
MOST_ROWS_TO_LOOP_OVER = 200_000
COLUMNS = ("1 thread", "2 threads", "NumPy", "Awkward", "Best peer / 1 thread", "1 / 2 threads")
Call = Callable[[], object]


def best_ms(call: Call) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        del result  # after the clock, as on our side
    return 1e3 * min(times)


def time_serrate(shape: str) -> dict[str, tuple[float, float]]:
    """Each operation's time on one thread and on two, from `benches/cpu.rs`."""
    command = ["cargo", "bench", "--quiet", "--package", "serrate", "--bench", "cpu", "--", shape]
    printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    lines = map(str.split, printed.splitlines()[1:])
    return {op: (float(one), float(two)) for _, op, one, two in lines}


def numpy_calls(values: np.ndarray, offsets: np.ndarray) -> dict[str, Call]:
    starts = offsets[:-1]
    calls: dict[str, Call] = {
        "sum": lambda: np.add.reduceat(values, starts),
        "max": lambda: np.maximum.reduceat(values, starts),
    }
    # There is no `argmax.reduceat`, but on long rows a loop is as good.
    if len(starts) <= MOST_ROWS_TO_LOOP_OVER:
        rows = np.split(values, starts[1:])
        calls["argmax"] = lambda: [row.argmax() for row in rows]
    return calls


def awkward_calls(values: np.ndarray, offsets: np.ndarray) -> dict[str, Call]:
    content = ak.contents.NumpyArray(values)
    rows = ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(offsets), content))
    return {
        "sum": lambda: ak.sum(rows, axis=1),
        "max": lambda: ak.max(rows, axis=1, mask_identity=False),
        "argmax": lambda: ak.argmax(rows, axis=1, mask_identity=False),
    }


def time_round(shape: str, peers: tuple[dict[str, Call], ...]) -> dict[str, list[float]]:
    """Each operation's times: ours, and then each peer's, which is infinite if it has no way."""
    return {
        op: [*ours, *(best_ms(calls[op]) if op in calls else math.inf for calls in peers)]
        for op, ours in time_serrate(shape).items()
    }


def print_line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    values = np.random.default_rng(0).random(TOTAL, np.float32) * 2 - 1
    print(f"NumPy {np.__version__}, Awkward {ak.__version__}\n")
    print_line("Shape", "Operation", *COLUMNS)
    print_line("---", "---", *["--:"] * len(COLUMNS))
    for shape in sys.argv[1:] or shapes.NAMES:
        offsets = shapes.offsets(shape, TOTAL)
        peers = numpy_calls(values, offsets), awkward_calls(values, offsets)
        rounds = [time_round(shape, peers) for _ in range(ROUNDS)]
        for op in rounds[0]:
            one, two, *theirs = np.min([times[op] for times in rounds], axis=0)
            cells = ["-" if ms == math.inf else f"{ms:.1f}" for ms in (one, two, *theirs)]
            print_line(shape, op, *cells, f"{min(theirs) / one:.2f}", f"{one / two:.2f}")


if __name__ == "__main__":
    main()
