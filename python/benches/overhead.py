"""What Python adds to a small call and to the ADL queries, beside the Rust benchmarks.

    python python/benches/overhead.py ADL [SMALL]

`ADL` and `SMALL` are the programs that `cargo bench --features nvrtc --no-run` builds for
`benches/adl` and `benches/small.rs`. The second needs a GPU.
"""

import re
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import serrate

QUERIES = runpy.run_path(str(Path(__file__).parents[1] / "examples/adl.py"))["QUERIES"]
DEVICE = serrate.Device.best()
PARTICLES = [("Jet", "btag", "f4"), ("Muon", "charge", "i4"), ("Electron", "charge", "i4")]


def printed_by(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def load(folder: Path) -> serrate.Table:
    events = serrate.Table(DEVICE)
    events["MET_pt"], events["MET_phi"] = (
        np.fromfile(folder / it, "f4") for it in ("met", "met_phi")
    )
    for kind, tag, tag_type in PARTICLES:
        stem = folder / f"{kind.lower()}s"
        offsets = serrate.Offsets(np.fromfile(f"{stem}.offsets", "i8"), DEVICE)
        for field in ("pt", "eta", "phi", "mass"):
            events[f"{kind}_{field}"] = serrate.from_offsets(
                np.fromfile(f"{stem}.{field}", "f4"), offsets
            )
        events[f"{kind}_{tag}"] = serrate.from_offsets(
            np.fromfile(f"{stem}.tag", tag_type), offsets
        )
    return events


def seconds(work: Callable[[], object], runs: int) -> tuple[float, float]:
    """The medians until the call returns, and until the device is done."""
    returned, done = [], []
    for _ in range(runs):
        DEVICE.synchronize()
        start = time.perf_counter()
        result = work()
        returned.append(time.perf_counter() - start)
        DEVICE.synchronize()
        done.append(time.perf_counter() - start)
        del result
    return median(returned), median(done)


def compare_queries(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = re.findall(r"(?m)^Q\d.*", printed_by(program, "--save", folder))
        events = load(Path(folder))
    print(f"{len(events)} events on {DEVICE.name}, in milliseconds, traced anew at each run")
    print("       Rust  +10%+0.2   Python  on host  entries")
    for query, line in zip(QUERIES, map(str.split, lines), strict=False):
        first = events.eval(query)
        entries = (first[0] if isinstance(first, tuple) else first).values(flow=True).sum()
        if entries != int(line[-2]):
            sys.exit(f"{line[0]} has {entries} entries, where Rust has {line[-2]}")
        rust, (on_host, whole) = float(line[3]), seconds(partial(events.eval, query), 15)
        print(
            f"{line[0]} {rust:8.3f} {1.1 * rust + 0.2:9.3f} {1e3 * whole:8.3f} {1e3 * on_host:8.3f}  {entries}"
        )


def compare_small_calls(program: str | None) -> None:
    ones, calls = serrate.full(serrate.Offsets.from_lengths([25] * 400, DEVICE), 1, "float32"), 200

    def sums() -> None:
        for _ in range(calls):
            ones.row_sum()

    sums()
    print(
        f"Python: a warm sum of 10,000 elements: {1e6 * seconds(sums, 15)[0] / calls:.1f}µs of host time"
    )
    if program:
        print("Rust:  ", *re.findall(r"A warm sum of 10,000.*", printed_by(program)))


def main(adl: str, small: str | None = None) -> None:
    compare_small_calls(small)
    compare_queries(adl)


if __name__ == "__main__":
    main(*sys.argv[1:])
