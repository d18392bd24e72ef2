"""Files and folders, which are local, or else on a file system of fsspec's."""

import errno
import glob
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from serrate._files import Path, write
from serrate._native import Table

_PARTS = "part-*.parquet"


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    file_system: Any = None

    def __str__(self) -> str:
        if self.file_system is None:
            return self.path
        return str(self.file_system.unstrip_protocol(self.path))

    @contextmanager
    def remote(self) -> Iterator[tuple[int, Callable[[int, int], bytes]] | None]:
        """What the native reader needs to fetch it, unless it is local."""
        if self.file_system is None:
            yield None
            return
        failures: list[BaseException] = []

        def fetch(start: int, stop: int) -> bytes:
            try:
                found = bytes(self.file_system.cat_file(self.path, start=start, end=stop))
                if len(found) != stop - start:
                    raise OSError(f"asked for bytes {start} to {stop}, and got {len(found)} bytes")
            except BaseException as error:
                failures.append(error)
                raise
            return found

        try:
            size = self.file_system.size(self.path)
            if size is None:
                raise OSError("its file system does not tell its size")
        except Exception as error:
            error.add_note(f"while opening {self}")
            raise
        try:
            yield size, fetch
        finally:
            # The reader would call the file damaged, where only the network failed.
            if failures:
                failures[0].add_note(f"while fetching {self}")
                raise failures[0] from failures[0].__cause__

    def write_part(self, number: int, tables: Iterable[Table]) -> str:
        """Puts a whole file in this folder, or none."""
        part = Place(f"{self.path}/{_PARTS.replace('*', f'{number:08}')}", self.file_system)
        if self.file_system is None:
            write(tables, part.path)
            return str(part)
        draft = f"{self.path}/.serrate-{uuid4().hex}"
        with TemporaryDirectory() as folder:
            write(tables, local := os.path.join(folder, "part.parquet"))
            self.file_system.put_file(local, draft)
        self.file_system.mv(draft, part.path)
        return str(part)


def files_matching(paths: Path | Iterable[Path], options: Mapping[str, Any] | None) -> list[Place]:
    """In the order of the paths, and within a pattern by name."""
    files = []
    for path in [paths] if isinstance(paths, (str, os.PathLike)) else paths:
        pattern = os.fspath(path)
        found = _remote_files(pattern, options) if _is_url(pattern) else _local_files(pattern)
        if not found:
            raise FileNotFoundError(errno.ENOENT, "no file matches", pattern)
        files += found
    if not files:
        raise ValueError("there must be a file to read")
    return files


def empty_folder(path: Path, options: Mapping[str, Any] | None) -> Place:
    """Makes it if need be. An earlier run's parts would be lost, or be taken for this one's."""
    name = os.fspath(path)
    if _is_url(name):
        import fsspec

        file_system, inner = fsspec.url_to_fs(name, **options or {})
        folder = Place(inner.rstrip("/"), file_system)
        file_system.makedirs(folder.path, exist_ok=True)
        file_system.invalidate_cache(folder.path)
        parts = file_system.glob(f"{glob.escape(folder.path)}/{_PARTS}")
    else:
        folder = Place(_absolute(name))
        os.makedirs(folder.path, exist_ok=True)
        parts = glob.glob(_PARTS, root_dir=folder.path)
    if parts:
        raise FileExistsError(f"{folder} has {_PARTS} already: remove them, or name another folder")
    return folder


def _is_url(path: str) -> bool:
    return "://" in path


def _absolute(path: str) -> str:
    """A worker has another working folder."""
    return os.path.join(os.getcwd(), path)


def _local_files(pattern: str) -> list[Place]:
    if os.path.isdir(pattern):
        example = os.path.join(pattern, "*.parquet")
        raise IsADirectoryError(f"{pattern} is a folder: name its files, as in {example}")
    # With two `**`, glob finds a file more than once.
    found = {pattern} if os.path.exists(pattern) else set(glob.glob(pattern, recursive=True))
    return [Place(_absolute(path)) for path in sorted(found) if not os.path.isdir(path)]


def _remote_files(pattern: str, options: Mapping[str, Any] | None) -> list[Place]:
    import fsspec

    file_system, _, found = fsspec.get_fs_token_paths(pattern, storage_options=dict(options or {}))
    return [Place(path, file_system) for path in found]
