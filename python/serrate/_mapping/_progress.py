"""Telling the user how far a run has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

_QUIET_SECONDS = 3.0
# Where a line cannot be redrawn, as in a log.
_SECONDS_BETWEEN_LINES = 15.0


class Progress(NamedTuple):
    """How far `map_files` has come. The number of pieces is known only at the end."""

    pieces_done: int
    files_done: int
    files: int


Listener = Callable[[Progress], object]


class _Printer:
    def __init__(self) -> None:
        self.redraws = sys.stderr.isatty()
        self.has_printed = False
        self._start = time.monotonic()
        self._next_line = _QUIET_SECONDS

    def __call__(self, progress: Progress) -> None:
        seconds = time.monotonic() - self._start
        is_last = progress.files_done == progress.files
        if not (self.has_printed if is_last else seconds >= self._next_line):
            return
        line = (
            f"serrate: {progress.files_done} of {progress.files} files, "
            f"{progress.pieces_done} pieces, {timedelta(seconds=round(seconds))}"
        )
        print(f"\r{line}" if self.redraws else f"{line}\n", end="", file=sys.stderr, flush=True)
        self.has_printed = True
        self._next_line = seconds + (0 if self.redraws else _SECONDS_BETWEEN_LINES)


@contextmanager
def listener_for(choice: bool | Listener) -> Iterator[Listener]:
    if callable(choice):
        yield choice
    elif not choice:
        yield lambda _: None
    else:
        printer = _Printer()
        try:
            yield printer
        finally:
            if printer.redraws and printer.has_printed:
                print(file=sys.stderr)
