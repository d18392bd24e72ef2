"""Cutting files into pieces. Where the cuts fall depends on the files alone, never on the workers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from serrate._mapping._places import Place

# Each costs a worker several requests, however small it is.
_MOST_FILES_JOINED = 32


class Survey(NamedTuple):
    """The bytes of each row group. A file that has no such thing is one part."""

    file: Place
    part_bytes: list[int]
    has_groups: bool


class Span(NamedTuple):
    file: Place
    # `None` is the whole file.
    row_groups: tuple[int, int] | None
    ends_file: bool

    def __str__(self) -> str:
        if self.row_groups is None:
            return str(self.file)
        return f"{self.file} (row_groups={self.row_groups})"


@dataclass(frozen=True)
class Piece:
    """Some neighbouring row groups of one file, or several whole files."""

    number: int
    spans: list[Span]

    def __str__(self) -> str:
        return ", ".join(map(str, self.spans))


def pieces_of(surveys: Iterable[Survey], piece_bytes: int) -> Iterator[Piece]:
    return (Piece(number, spans) for number, spans in enumerate(_grouped(surveys, piece_bytes)))


def _grouped(surveys: Iterable[Survey], piece_bytes: int) -> Iterator[list[Span]]:
    joined: list[Span] = []
    joined_bytes = 0
    for survey in surveys:
        size = sum(survey.part_bytes)
        if joined and (joined_bytes + size > piece_bytes or len(joined) == _MOST_FILES_JOINED):
            yield joined
            joined, joined_bytes = [], 0
        if size > piece_bytes and survey.has_groups:
            yield from ([span] for span in _cut(survey, piece_bytes))
        else:
            joined.append(Span(survey.file, None, ends_file=True))
            joined_bytes += size
    if joined:
        yield joined


def _cut(survey: Survey, piece_bytes: int) -> Iterator[Span]:
    start, taken = 0, 0
    for group, size in enumerate(survey.part_bytes):
        if taken and size and taken + size > piece_bytes:
            yield Span(survey.file, (start, group), ends_file=False)
            start, taken = group, 0
        taken += size
    yield Span(survey.file, (start, len(survey.part_bytes)), ends_file=True)
