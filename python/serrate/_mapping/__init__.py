"""One function over many files, in this process or on a Dask cluster."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from operator import index
from typing import TYPE_CHECKING, Any, Unpack

from serrate._convert import DeviceLike
from serrate._files import Decoding, Path
from serrate._mapping import _in_process
from serrate._mapping._job import Job
from serrate._mapping._merging import Tree
from serrate._mapping._places import empty_folder, files_matching
from serrate._mapping._progress import Progress, listener_for
from serrate._native import Table

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["Progress", "map_files"]


def map_files(
    function: Callable[[Table], Any],
    paths: Path | Iterable[Path],
    columns: str | Iterable[str] = (),
    *,
    client: "Client | None" = None,
    merge: Callable[[Any, Any], Any] | None = None,
    output: Path | None = None,
    piece_bytes: int = 64 << 20,
    device: DeviceLike | None = None,
    progress: bool | Callable[[Progress], object] = True,
    storage_options: Mapping[str, Any] | None = None,
    **options: Unpack[Decoding],
) -> Any:
    """Calls a function with a table of each piece of some files, and merges what it returns.

    `paths` are names, patterns or URLs. With a `client`, its workers read and run the pieces.
    Histograms and numbers are added, and arrays and tables joined in the files' order, also within
    dicts and tuples, unless `merge(earlier, later)` is given. With `output`, each piece's table
    becomes a Parquet file in that folder, and their names are returned. The options are `read`'s.

    The function may be called again for a piece, or for its halves after a `MemoryError`.
    """
    if not callable(function):
        raise TypeError(f"the first argument must be a function, not {type(function).__name__}")
    if merge is not None and not callable(merge):
        raise TypeError(f"`merge` must be a function, not {type(merge).__name__}")
    if merge is not None and output is not None:
        raise ValueError("pass `merge` or `output`: results that are written are not merged")
    if index(piece_bytes) < 1:
        raise ValueError(f"`piece_bytes` must be at least 1, not {piece_bytes}")
    if unknown := sorted(options.keys() - Decoding.__optional_keys__):
        raise TypeError(f"map_files() got an unexpected keyword argument {unknown[0]!r}")

    files = files_matching(paths, storage_options)
    names = [columns] if isinstance(columns, str) else list(columns)
    folder = None if output is None else empty_folder(output, storage_options)
    job = Job(function, names, options, merge, folder)
    if client is None:
        blocks = _in_process.merged_blocks(job, files, piece_bytes, device)
    else:
        from serrate._mapping import _on_dask

        blocks = _on_dask.merged_blocks(client, job, files, piece_bytes, device)

    tree, pieces_done, files_done = Tree(job.merged), 0, 0
    with closing(blocks), listener_for(progress) as listener:
        for pieces, result in blocks:
            tree.add(result)
            pieces_done += len(pieces)
            files_done += sum(span.ends_file for piece in pieces for span in piece.spans)
            listener(Progress(pieces_done, files_done, len(files)))
    return tree.total()
