"""What is done with each file and each piece, in whichever process."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, chain, groupby
from typing import Any

from serrate import _native
from serrate._convert import CPU, table
from serrate._files import Decoding, _in_our_words, _warn
from serrate._mapping._merging import combined
from serrate._mapping._pieces import Piece, Span, Survey
from serrate._mapping._places import Place
from serrate._native import Device, Table
from serrate._numbering import numbered_from

# Each piece has row numbers of its own, or all would draw the same random numbers. How many rows
# came before it is not known until the earlier pieces have been read.
_NUMBERS_PER_PIECE = 2**36


@dataclass(frozen=True)
class Job:
    function: Callable[[Table], Any]
    columns: list[str]
    options: Decoding
    merge: Callable[[Any, Any], Any] | None
    output: Place | None

    def survey(self, file: Place) -> Survey:
        with self._reader(file) as reader:
            groups = reader.group_sizes(self.columns)
        if groups is not None:
            return Survey(file, [size for _, size in groups], has_groups=True)
        size_of = os.path.getsize if file.file_system is None else file.file_system.size
        return Survey(file, [size_of(file.path)], has_groups=False)

    def read(self, piece: Piece) -> list[Table]:
        """One table, unless its files differ in their columns.

        It is on the host, so that reading takes neither the GPU's memory nor its stream.
        """
        tables = [self._read_span(span) for span in piece.spans]
        with_rows = [each for each in tables if len(each)] or tables[:1]
        runs = [list(run) for _, run in groupby(with_rows, _schema)]
        return [run[0] if len(run) == 1 else Table.concat(run) for run in runs]

    def run(self, piece: Piece, tables: list[Table], device: Device) -> Any:
        try:
            firsts = accumulate(map(len, tables), initial=piece.number * _NUMBERS_PER_PIECE)
            results = chain.from_iterable(
                self._results(each, first, device)
                for each, first in zip(tables, firsts, strict=False)
            )
            if self.output is None:
                return self.merged(list(results))
            return [self.output.write_part(piece.number, map(_as_table, results))]
        except Exception as error:
            error.add_note(f"while working on {piece}")
            raise

    def merged(self, results: list[Any]) -> Any:
        if self.output is not None:
            return list(chain.from_iterable(results))
        return combined(results) if self.merge is None else reduce(self.merge, results)

    @contextmanager
    def _reader(
        self, file: Place, row_groups: tuple[int, int] | None = None
    ) -> Iterator[_native.Reader]:
        with file.remote() as remote, _in_our_words(str(file)):
            yield _native.Reader(
                str(file), device=CPU, row_groups=row_groups, remote=remote, **self.options
            )

    def _read_span(self, span: Span) -> Table:
        with self._reader(span.file, span.row_groups) as reader:
            found, notes = reader.table(self.columns)
        _warn(str(span.file), notes)
        return found

    def _results(self, rows: Table, first: int, device: Device) -> Iterator[Any]:
        """One, or one for each part of a table that had to be halved."""
        try:
            with numbered_from(first):
                # The function may change its table, and a second try must not see that.
                result = self.function(
                    rows.to_device(device) if device.is_cuda else copy.copy(rows)
                )
        except MemoryError:
            if len(rows) < 2:
                raise
        else:
            yield result
            return
        # Only out here has the traceback let go of the failed try's arrays.
        middle = len(rows) // 2
        yield from self._results(rows.slice_rows(0, middle), first, device)
        yield from self._results(rows.slice_rows(middle, len(rows)), first + middle, device)


def _schema(rows: Table) -> list[tuple[object, ...]]:
    columns = map(rows.column, rows.names)
    return [(name, str(x.dtype), x.shape[1:]) for name, x in zip(rows.names, columns, strict=True)]


def _as_table(result: Any) -> Table:
    if isinstance(result, Table):
        return result
    if isinstance(result, Mapping):
        return table(result)
    raise TypeError(
        "with `output`, the function must return a table or a dict of arrays, "
        f"not {type(result).__name__}"
    )
