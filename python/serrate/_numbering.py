"""Where a program's row numbers start, unless it is told."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

FIRST_ROW = ContextVar("first_row", default=0)


@contextmanager
def numbered_from(first_row: int) -> Iterator[None]:
    token = FIRST_ROW.set(first_row)
    try:
        yield
    finally:
        FIRST_ROW.reset(token)
