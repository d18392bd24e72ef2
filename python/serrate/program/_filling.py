"""Histograms that a program is to fill."""

from typing import Any, NamedTuple, TypeAlias

from serrate._histogram import Axis, Histogram
from serrate._native import Bins, Expr, Tallies, Term

# A term to work out, and the bins along each axis if it is for a histogram.
Wish: TypeAlias = tuple[Term | Expr, list[Bins]]


class Weighted(NamedTuple):
    """An entry, and the weight that it adds to its bin in place of one."""

    entry: Any
    weight: Expr | float


class Filling:
    """A histogram that `eval` is to fill."""

    def __init__(self, terms: list[Term], bins: tuple[Bins, ...]) -> None:
        self._wishes: list[Wish] = [(term, list(bins)) for term in terms]
        self._bins = bins

    def _filled(self, totals: Tallies, squares: Tallies | None = None) -> Histogram:
        return Histogram(tuple(map(Axis, self._bins)), totals, squares)


def entry_records(entry: Any, bins: tuple[Bins, ...], weight: Expr | float | None) -> list[Term]:
    """An entry's values. With a weight there are two, of which the second has its square."""
    if len(bins) not in (1, 2) or not all(isinstance(each, Bins) for each in bins):
        raise TypeError("a histogram takes one or two `Bins`, such as `Bins.uniform(100, 0, 200)`")
    if isinstance(entry, Weighted):
        entry, weight = entry.entry, entry.weight if weight is None else entry.weight * weight
    values = list(entry) if isinstance(entry, tuple) else [entry]
    if len(values) != len(bins):
        raise TypeError(f"an entry must have a value for each of {len(bins)} axes, not {entry!r}")
    values = [Term.of(value) for value in values]
    if weight is None:
        return [Term.record(values)]
    # The square of any float32 fits a float64, and one type lets any two histograms be added.
    wide = Term.of(weight).cast("float64")
    return [Term.record([*values, wide]), Term.record([*values, wide.square()])]
