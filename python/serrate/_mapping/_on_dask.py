"""Running pieces on a Dask cluster, a bounded number at a time.

Workers merge each block of pieces, and the client merges the blocks. So the scheduler can forget a
block once it has arrived, and a worker's death costs only blocks that are under way.

The job and the results travel as pickles of our own. The scheduler then opens no array, a waiting
result takes none of a GPU's memory, and a merge that changes its arguments can be run twice.
"""

import pickle
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, KilledWorker

from serrate._convert import CPU, DeviceLike
from serrate._mapping._job import Job
from serrate._mapping._merging import FAN_IN, blocks_of
from serrate._mapping._pieces import Piece, Survey, pieces_of
from serrate._mapping._places import Place
from serrate._native import Device
from serrate._pickling import receiving_on

# Results are taken in order, so this many keep the others busy behind a slow piece.
_PIECES_PER_THREAD = 4
_FEWEST_BLOCKS = 4
# Without it, Dask gives tasks that come within 100 ms no order among themselves.
_IN_ORDER = {"fifo_timeout": "0 ms"}


@dataclass(frozen=True)
class _SentJob:
    """Its methods run on workers."""

    pickled: bytes
    device_name: str | None

    def survey(self, files: list[Place]) -> list[Survey]:
        return list(map(_opened(self.pickled, CPU).survey, files))

    def run(self, piece: Piece) -> bytes:
        device = self._device()
        job: Job = _opened(self.pickled, device)
        return _pickled(job.run(piece, job.read(piece), device))

    def merge(self, results: list[bytes]) -> bytes:
        device = self._device()
        job: Job = _opened(self.pickled, device)
        # Our own merges give the same bits on the host, where they take no room from the pieces.
        place = CPU if job.merge is None else device
        return _pickled(job.merged([_opened(result, place) for result in results]))

    def _device(self) -> Device:
        return Device(self.device_name or Device.best())


def merged_blocks(
    client: Client, job: Job, files: list[Place], piece_bytes: int, device: DeviceLike | None
) -> Generator[tuple[list[Piece], Any], None, None]:
    """Each `FAN_IN` pieces in turn, with their merged result."""
    if not isinstance(client, Client) or client.asynchronous:
        raise TypeError(f"`client` must be a blocking `distributed.Client`, not {client!r}")
    name = None if device is None else str(device)
    run = _Run(client, _SentJob(_pickled(job), name))
    try:
        for block, result in run.blocks(pieces_of(run.surveys(files), piece_bytes)):
            yield block, _opened(result, CPU if name == "cpu" else None)
    finally:
        run.cancel()


class _Run:
    def __init__(self, client: Any, job: _SentJob) -> None:
        self._client = client
        self._job = job
        self._id = uuid4().hex
        self._surveying: deque[tuple[list[Place], Any]] = deque()
        self._merging: deque[tuple[list[Piece], Any]] = deque()

    def surveys(self, files: list[Place]) -> Iterator[Survey]:
        for number, some in enumerate(blocks_of(files)):
            key = self._key("survey", number)
            future = self._client.submit(self._job.survey, some, key=key, priority=1, **_IN_ORDER)
            self._surveying.append((some, future))
            while len(self._surveying) >= self._blocks_at_once():
                yield from _oldest(self._surveying)[1]
        while self._surveying:
            yield from _oldest(self._surveying)[1]

    def blocks(self, pieces: Iterator[Piece]) -> Iterator[tuple[list[Piece], bytes]]:
        for block in blocks_of(pieces):
            self._merging.append((block, self._submit(block)))
            while len(self._merging) >= self._blocks_at_once():
                yield _oldest(self._merging)
        while self._merging:
            yield _oldest(self._merging)

    def cancel(self) -> None:
        if futures := [future for _, future in (*self._surveying, *self._merging)]:
            self._client.cancel(futures)

    def _submit(self, block: list[Piece]) -> Any:
        keys = [self._key("piece", piece.number) for piece in block]
        results = self._client.map(self._job.run, block, key=keys, pure=False, **_IN_ORDER)
        key = self._key("merge", block[0].number)
        return self._client.submit(self._job.merge, results, key=key, priority=1, **_IN_ORDER)

    def _key(self, step: str, number: int) -> tuple[str, int]:
        return f"serrate-{step}-{self._id}", number

    def _blocks_at_once(self) -> int:
        """Asked anew each time, since workers come and go."""
        threads: int = sum(self._client.nthreads().values())
        return max(_FEWEST_BLOCKS, _PIECES_PER_THREAD * threads // FAN_IN)


def _oldest(tasks: deque[tuple[Any, Any]]) -> tuple[Any, Any]:
    """It stays in line until it has a result, so that an interrupt cancels it with the others."""
    inputs, future = tasks[0]
    try:
        result = future.result()
    except KilledWorker as error:
        error.add_note(f"while working on one of {'; '.join(map(str, inputs))}")
        raise
    tasks.popleft()
    return inputs, result


def _pickled(thing: object) -> bytes:
    return bytes(cloudpickle.dumps(thing, protocol=5))


def _opened(pickled: bytes, device: Device | None) -> Any:
    with receiving_on(device):
        return pickle.loads(pickled)
