"""Histograms, which follow the plotting protocol of `uhi`."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from serrate._native import Bins, Device, Tallies
from serrate._tokens import token_of


class Traits(NamedTuple):
    circular: bool = False
    discrete: bool = False
    underflow: bool = True
    overflow: bool = True


class Axis:
    """The bins along one axis of a histogram, as a sequence of their lower and upper edges."""

    traits = Traits()

    def __init__(self, bins: Bins) -> None:
        self.bins = bins

    @cached_property
    def edges(self) -> NDArray[np.float64]:
        return np.array(self.bins.edges)

    def __len__(self) -> int:
        return len(self.bins)

    def __getitem__(self, index: int) -> tuple[float, float]:
        number = range(len(self))[index]
        return float(self.edges[number]), float(self.edges[number + 1])

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return pairwise(self.bins.edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Axis) and self.bins == other.bins

    def __repr__(self) -> str:
        return repr(self.bins)


class Histogram:
    """Counts, or sums of weights, along one or two axes. It stays on its device until it is read.

    `+` adds two that have the same bins, exactly, and so does `sum`.
    """

    kind = "COUNT"

    def __init__(self, axes: tuple[Axis, ...], totals: Tallies, squares: Tallies | None) -> None:
        self.axes = axes
        self._totals = totals
        self._squares = squares

    @property
    def device(self) -> Device:
        """The device that holds it."""
        return self._totals.device

    def values(self, flow: bool = False) -> NDArray[Any]:
        """What each bin has. With `flow`, each axis starts and ends with what fell outside it."""
        return self._binned(self._cells, flow)

    def variances(self, flow: bool = False) -> NDArray[Any]:
        """The sums of the squared weights, which without weights are the counts."""
        return self._binned(self._squared_cells, flow)

    def counts(self, flow: bool = False) -> NDArray[Any]:
        """The number of entries, or with weights the number that would be as precise."""
        values, variances = self.values(flow), self.variances(flow)
        if self._squares is None:
            return values
        return np.divide(values**2, variances, out=np.zeros_like(values), where=variances != 0)  # type: ignore[no-any-return]

    @property
    def nan(self) -> float:
        """The total of the entries that had a NaN, which are in no bin and in no flow."""
        has_nan = np.ones(self._cells.shape, bool)
        has_nan[(slice(-1),) * len(self.axes)] = False
        return self._cells[has_nan].sum().item()  # type: ignore[no-any-return]

    def to_numpy(self) -> tuple[NDArray[Any], ...]:
        """The values and then each axis's edges, as `numpy.histogram` gives them."""
        return self.values(), *(axis.edges for axis in self.axes)

    def __add__(self, other: Self) -> "Histogram":
        if not isinstance(other, Histogram):
            return NotImplemented
        if (self._squares is None) != (other._squares is None):
            raise TypeError("only one of these histograms has weights: give the other `weight=1`")
        totals = self._totals + other._totals
        squares = self._squares and other._squares and self._squares + other._squares
        return Histogram(self.axes, totals, squares)

    def __radd__(self, start: int) -> Self:
        return self if start == 0 else NotImplemented

    def __repr__(self) -> str:
        axes = " by ".join(map(repr, self.axes))
        return f"<serrate.Histogram of {self.values().sum()} in {axes}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        from serrate._pickling import of_histogram

        return of_histogram(self, int(protocol))

    # Through a pickle, a copy could change its device.
    def __copy__(self) -> "Histogram":
        return Histogram(self.axes, self._totals, self._squares)

    def __deepcopy__(self, memo: object) -> "Histogram":
        return self.__copy__()

    def __sizeof__(self) -> int:
        return sum(it.__sizeof__() for it in (self._totals, self._squares) if it)

    def __dask_tokenize__(self) -> str:
        return token_of(self)

    def _to_uhi_(self) -> dict[str, Any]:
        """The form from which `hist.Hist` and `boost_histogram.Histogram` make their own."""
        flows = {"underflow": True, "overflow": True, "circular": False}
        storage = {"type": "int", "values": self.values(flow=True)}
        if self._squares is not None:
            storage |= {"type": "weighted", "variances": self.variances(flow=True)}
        axes = [{"type": "variable", "edges": axis.edges, **flows} for axis in self.axes]
        return {"uhi_schema": 1, "axes": axes, "storage": storage}

    @cached_property
    def _cells(self) -> NDArray[Any]:
        return self._downloaded(self._totals)

    @cached_property
    def _squared_cells(self) -> NDArray[Any]:
        return self._cells if self._squares is None else self._downloaded(self._squares)

    def _downloaded(self, tallies: Tallies) -> NDArray[Any]:
        return tallies.cells().to_numpy().reshape([len(axis) + 3 for axis in self.axes])

    def _binned(self, cells: NDArray[Any], flow: bool) -> NDArray[Any]:
        return cells[(slice(0, -1) if flow else slice(1, -2),) * len(self.axes)].copy()
