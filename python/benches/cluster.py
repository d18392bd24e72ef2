"""The eight ADL queries over Parquet files on a Dask cluster, beside mere decoding and Awkward.

    python python/benches/cluster.py --events 50000000 --workers 14

It writes its own files, about 100 bytes for each event, and reads them from the page cache. Every
line is one pass over all 17 columns, on warm workers. They share the first GPU,
or use the CPU if there is none. Awkward runs on the workers' cores.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "python/examples"), str(ROOT / "benches/peers")]

import adl
import adl_peers
import awkward as ak
import event_files
import numpy as np
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import serrate

GROUP_ROWS = 125_000
# One piece of `map_files`, so that every line has the same tasks.
FILE_ROWS = 4 * GROUP_ROWS
# What docs/cluster.md advises, in place of Dask's own setting.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "1073741824", "MALLOC_MMAP_THRESHOLD_": "33554432"}


def queries(events: serrate.Table) -> tuple[serrate.Histogram, ...]:
    found = [events.eval(query) for query in adl.QUERIES]
    return (*found[:5], *found[5], *found[6:])


def decode_in_pyarrow(path: str) -> int:
    return len(pq.ParquetFile(path).read(use_threads=False))


def decode_in_serrate(path: str) -> int:
    return len(serrate.read(path, device="cpu"))


def in_awkward(path: str) -> Any:
    columns = ak.from_arrow(pq.ParquetFile(path).read(use_threads=False))

    def particles(kind: str, tag: str) -> Any:
        names = {"pt": "pt", "eta": "eta", "phi": "phi", "mass": "mass", "tag": tag}
        return ak.zip({to: columns[f"{kind}_{of}"] for to, of in names.items()})

    events = adl_peers.Events(
        columns.MET_pt,
        columns.MET_phi,
        particles("Jet", "btag"),
        particles("Muon", "charge"),
        particles("Electron", "charge"),
    )
    q2, q3, q4, q5, q6, q7, q8 = (getattr(adl_peers, f"q{n}")(events) for n in range(2, 9))
    values = [events.met, q2, q3, q4, q5, q6.pt, q6.btag, q7, q8]
    tops = [200] * 6 + [1] + [200] * 2
    return np.array(
        [
            np.histogram(ak.to_numpy(it), 100, (0, top))[0]
            for it, top in zip(values, tops, strict=True)
        ]
    )


def stages(paths: list[str]) -> dict[str, float]:
    """Where one worker's time goes, in milliseconds for each file."""
    device, seconds = serrate.Device.best(), dict[str, float]()

    def timed(stage: str, work: Callable[[], Any]) -> Any:
        start = time.perf_counter()
        result = work()
        device.synchronize()
        seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - start
        return result

    for path in paths:
        timed("PyArrow's decoding", partial(decode_in_pyarrow, path))
        timed("read straight to the device", partial(serrate.read, path))
        on_host = timed("read to the host", partial(serrate.read, path, device="cpu"))
        events = timed("upload", partial(on_host.to_device, device))
        timed("the eight queries", partial(queries, events))
    return {stage: 1e3 * total / len(paths) for stage, total in seconds.items()}


def warm_up(path: str) -> str:
    in_awkward(path)
    queries(serrate.read(path))
    return serrate.Device.best().name


def compare(client: Any, files: dict[str, int], others_files: int, small: str) -> None:
    """The others get only the first so many files."""
    devices = Counter(client.run(warm_up, small).values())
    print("\nWorkers:", ", ".join(f"{count} on {name}" for name, count in devices.items()))
    everything, some = list(files), list(files)[:others_files]

    def rate(label: str, paths: list[str], work: Callable[[list[str]], Any]) -> tuple[float, Any]:
        start = time.perf_counter()
        result = work(paths)
        seconds, events = time.perf_counter() - start, sum(files[path] for path in paths)
        print(
            f"  {label:28} {events:11,} events {seconds:7.2f} s {events / seconds / 1e6:8.3f} M/s"
        )
        return events / seconds, result

    def each(task: Callable[[str], Any]) -> Callable[[list[str]], Any]:
        return lambda paths: sum(client.gather(client.map(task, paths, pure=False)))

    ours = partial(serrate.map_files, queries, client=client, progress=False)
    pyarrow_rate, _ = rate("decoding alone, in PyArrow", some, each(decode_in_pyarrow))
    decoding_rate, _ = rate("decoding alone, in serrate", some, each(decode_in_serrate))
    our_rate, histograms = rate("the queries, in serrate", everything, ours)
    awkward_rate, expected = rate("the queries, in Awkward", some, each(in_awkward))

    found = np.array([it.values() for it in (histograms if some == everything else ours(some))])
    # Rounding moves the odd value across an edge, or picks another of two near-equal triples.
    differing = np.abs(found - expected).sum(axis=1)
    if (differing > 2 + 1e-3 * expected.sum(axis=1)).any():
        sys.exit(f"the histograms differ from Awkward's by {differing} entries")
    print(
        f"  serrate has {our_rate / decoding_rate:.0%} of its own rate of decoding, "
        f"{our_rate / pyarrow_rate:.0%} of PyArrow's, and {our_rate / awkward_rate:.1f} times Awkward's speed"
    )
    profiles = list(client.run(stages, everything[:2]).values())
    print("  With all workers at it, milliseconds for a file:")
    for stage in profiles[0]:
        print(f"    {stage:28} {np.mean([profile[stage] for profile in profiles]):8.1f}")


def write_files(client: Any, folder: Path, events: int) -> dict[str, int]:
    files = {
        str(folder / f"{start:012}.parquet"): min(FILE_ROWS, events - start)
        for start in range(0, events, FILE_ROWS)
    }
    write = partial(event_files.write, group_rows=GROUP_ROWS)
    client.gather(client.map(write, list(files), list(files.values()), range(len(files))))
    gigabytes = sum(map(os.path.getsize, files)) / 1e9
    print(
        f"{events:,} events in {len(files)} files of {gigabytes:.2f} GB; Awkward {ak.__version__}"
    )
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=50_000_000)
    parser.add_argument("--workers", type=int, default=14, help="for the run with several")
    parser.add_argument("--threads", type=int, default=1, help="of each worker")
    parser.add_argument("--folder", help="where the files go for the time of the run")
    parser.add_argument("--dask-malloc", action="store_true", help="keep Dask's setting of malloc")
    flags = parser.parse_args()
    if not flags.dask_malloc:
        os.environ.update(KEEP_FREED_MEMORY)

    with (
        tempfile.TemporaryDirectory(dir=flags.folder) as folder,
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=flags.workers,
            threads_per_worker=flags.threads,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster) as client,  # type: ignore[no-untyped-call]
    ):
        small = Path(folder, "small.parquet")
        event_files.write(small, 2000, 0, GROUP_ROWS)
        files = write_files(client, Path(folder), flags.events)
        if flags.workers > 1:
            compare(client, files, len(files), str(small))
            cluster.scale(1)
            while len(client.nthreads()) > 1:
                time.sleep(0.1)
        # Alone, Awkward would need minutes for them all.
        compare(client, files, flags.threads * max(1, len(files) // 25), str(small))


if __name__ == "__main__":
    main()
