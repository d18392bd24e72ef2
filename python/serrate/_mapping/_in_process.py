"""Running pieces here, with a thread that reads one ahead."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from serrate._convert import DeviceLike
from serrate._mapping._job import Job
from serrate._mapping._merging import FAN_IN
from serrate._mapping._pieces import Piece, pieces_of
from serrate._mapping._places import Place
from serrate._native import Device, Table


def merged_blocks(
    job: Job, files: list[Place], piece_bytes: int, device: DeviceLike | None
) -> Generator[tuple[list[Piece], Any], None, None]:
    """Each `FAN_IN` pieces in turn, with their merged result."""
    chosen = Device(device or Device.best())
    pieces = pieces_of(map(job.survey, files), piece_bytes)

    def read_next() -> tuple[Piece, list[Table]] | None:
        piece = next(pieces, None)
        return None if piece is None else (piece, job.read(piece))

    block, results = [], []
    with ThreadPoolExecutor(1, thread_name_prefix="serrate-reader") as reader:
        upcoming = reader.submit(read_next)
        while current := upcoming.result():
            upcoming = reader.submit(read_next)
            block.append(current[0])
            results.append(job.run(*current, chosen))
            if len(block) == FAN_IN:
                yield block, job.merged(results)
                block, results = [], []
    if block:
        yield block, job.merged(results)
