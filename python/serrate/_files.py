"""Reading and writing files."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Literal, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

from serrate import _native
from serrate._convert import DeviceLike, Nulls
from serrate._native import SparseMatrix, Table

Path: TypeAlias = str | PathLike[str]


class Decoding(TypedDict, total=False):
    """Each is the option of that name of the Rust `Reader`."""

    dtype: DTypeLike
    nulls: Nulls
    padding: float
    skip_lines: int
    skip_columns: int
    decimal: Literal["point", "comma"]
    thousands: Literal["space", "none"]
    max_expansion: int


class Options(Decoding, total=False):
    """Those, and which rows go where."""

    device: DeviceLike | None
    row_groups: tuple[int, int]
    batch_bytes: int


class Outline(NamedTuple):
    """The columns of a Parquet or Arrow file that a table can hold, and each row group's rows."""

    columns: list[str]
    row_groups: list[int]


def read(path: Path, columns: str | Iterable[str] = (), **options: Unpack[Options]) -> Table:
    """Reads the columns that some patterns match, or by default all that a table can hold.

    Whatever the reader had to decide, such as that a line is a header, comes as a warning.
    """
    with _in_our_words(path):
        table, notes = _native.Reader(path, **options).table(columns)
    _warn(path, notes)
    return table


def read_batches(
    path: Path, columns: str | Iterable[str] = (), **options: Unpack[Options]
) -> Iterator[Table]:
    """As `read`, about 32 MiB at a time. There is always a last batch, which may have no rows."""
    with _in_our_words(path):
        batches, notes = _native.Reader(path, **options).batches(columns)
    _warn(path, notes)

    def each() -> Iterator[Table]:
        with _in_our_words(path):
            yield from batches

    return each()


def read_sparse(
    path: Path,
    name: str | None = None,
    dtype: DTypeLike = np.float64,
    device: DeviceLike | None = None,
    *,
    max_expansion: int | None = None,
) -> SparseMatrix:
    """Reads a Matrix Market file, or the matrix of that name or the only one in a `.npz`."""
    with _in_our_words(path, column="name"):
        reader = _native.Reader(path, device=device, max_expansion=max_expansion)
        return SparseMatrix(*reader.sparse(name, dtype))


def outline(path: Path) -> Outline | None:
    """What a Parquet or Arrow file holds, without decoding any of it. Other formats give `None`."""
    with _in_our_words(path):
        found = _native.Reader(path, device="cpu").outline()
    return None if found is None else Outline(*found)


def write(tables: Table | Iterable[Table], path: Path) -> None:
    """Writes a table, or batches of one, as Parquet or Arrow, by the name's extension.

    Any earlier file is replaced only once the new one is whole.
    """
    _native.write([tables] if isinstance(tables, Table) else tables, path)


# What is in quotes is the file's own text.
_FLAG = re.compile(
    r"""("(?:[^"\\]|\\.)*"|`[^`]*`)"""
    r"|--(column|dtype|nulls|padding|skip-lines|skip-columns|decimal|thousands|max-expansion)\b"
    r"(?: (\d+|f64|drop|point|comma|space|none)\b)?"
)


def _respelled(message: str, path: Path, column: str = "columns") -> str:
    """The readers' advice names the command's flags, which are keywords here."""

    def keyword(found: re.Match[str]) -> str:
        quoted, flag, value = found.groups()
        if quoted:
            return quoted
        name = column if flag == "column" else flag.replace("-", "_")
        if value is None:
            return f"`{name}`"
        return f"{name}={value if value.isdigit() else repr(value.replace('f64', 'float64'))}"

    start = len(fspath(path)) if message.startswith(fspath(path)) else 0
    return message[:start] + _FLAG.sub(keyword, message[start:])


@contextmanager
def _in_our_words(path: Path, column: str = "columns") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(_respelled(str(error), path, column)) from None


def _warn(path: Path, notes: list[str]) -> None:
    for note in notes:
        warnings.warn(f"{fspath(path)}: {_respelled(note, path)}", stacklevel=3)
