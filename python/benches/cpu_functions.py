"""The CPU's elementwise functions on one thread, beside NumPy's: the best milliseconds for 2^24 values.

RAYON_NUM_THREADS=1 python python/benches/cpu_functions.py
"""

import timeit
from functools import partial
from typing import Any

import numpy as np

import serrate

COUNT, ROUNDS = 2**24, 7
FUNCTIONS = [
    "add",
    "divide",
    "less",
    "maximum",
    "sqrt",
    "floor",
    "exp",
    "log",
    "sin",
    "tan",
    "arcsin",
    "arctan2",
    "tanh",
    "power",
]


def best_milliseconds(function: Any, *contestants: list[Any]) -> list[float]:
    """They take turns, since a shared machine slows down for seconds at a time."""
    calls = [partial(function, *operands[: function.nin]) for operands in contestants]
    rounds = [[timeit.timeit(call, number=1) for call in calls] for _ in range(ROUNDS)]
    return [1e3 * min(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    print(f"NumPy {np.__version__}\ntype     function  serrate   NumPy  ratio")
    for dtype in ("float32", "float64"):
        theirs = list(np.random.default_rng(0).uniform(0.01, 1, (2, COUNT)).astype(dtype))
        ours = [serrate.array(values, device="cpu") for values in theirs]
        for name in FUNCTIONS:
            function = getattr(np, name)
            found, expected = (function(*it[: function.nin]) for it in (ours, theirs))
            np.testing.assert_allclose(found.to_numpy(), expected, rtol=1e-5, atol=1e-6)
            our_time, their_time = best_milliseconds(function, ours, theirs)
            print(
                f"{dtype:8} {name:8} {our_time:8.1f} {their_time:7.1f} {our_time / their_time:6.2f}"
            )


if __name__ == "__main__":
    main()
