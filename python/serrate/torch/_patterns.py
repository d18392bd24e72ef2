"""Offsets and columns that are checked once."""

from typing import Any

import torch
from torch import Tensor

from serrate.torch import _operators
from serrate.torch._prepared import pattern_behind


class Runs:
    """Runs of neighbouring rows: run `r` is rows `offsets[r]` up to `offsets[r + 1]`.

    Making it checks and copies the offsets, and waits. Inside `torch.compile`, pass `entries`,
    which is the last offset.
    """

    def __init__(self, offsets: Tensor, entries: int | None = None) -> None:
        self._measure(offsets, int(offsets[-1]) if entries is None else entries)
        self.handle: Tensor = _operators.prepare_runs(offsets, self.entries)

    def _measure(self, offsets: Tensor, entries: int) -> None:
        self.rows = offsets.shape[0] - 1
        self.entries = entries
        self.lengths = offsets.diff()

    def _offsets(self) -> Tensor:
        return torch.cat([self.lengths.new_zeros(1), self.lengths.cumsum(0)])

    def __reduce__(self) -> tuple[Any, ...]:
        """A handle means nothing to another process."""
        return Runs, (self._offsets(),)


class Pattern(Runs):
    """A sparse matrix without its values: each run's entries name columns below `width`.

    It serves wherever `Runs` do. For a graph, row `i` lists the nodes that send to node `i`.
    """

    def __init__(self, offsets: Tensor, columns: Tensor, width: int) -> None:
        self._measure(offsets, columns.shape[0])
        self.width = width
        self.handle = _operators.prepare_pattern(offsets, columns, width)

    def __reduce__(self) -> tuple[Any, ...]:
        columns = pattern_behind(self.handle).columns.to_array().flatten()
        return Pattern, (self._offsets(), torch.from_dlpack(columns).clone(), self.width)
