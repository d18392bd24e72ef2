"""Making one result of many, in an order that depends only on how many there are."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import islice
from numbers import Number
from operator import add
from typing import Any, TypeVar

import numpy as np

from serrate._native import Array, Table, concat

# How many results each node of the tree merges. Another number would change users' bits.
FAN_IN = 8

T = TypeVar("T")


def blocks_of(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while block := list(islice(rest, FAN_IN)):
        yield block


class Tree:
    """Takes results in order, and holds fewer than `FAN_IN` for each of its levels."""

    def __init__(self, merged: Callable[[list[Any]], Any]) -> None:
        self._merged = merged
        self._levels: list[list[Any]] = []

    def add(self, result: Any) -> None:
        for level in self._levels:
            level.append(result)
            if len(level) < FAN_IN:
                return
            result = self._merged(level)
            level.clear()
        self._levels.append([result])

    def total(self) -> Any:
        later: list[Any] = []
        for level in self._levels:
            if level:
                later = [self._merged(level + later)]
        return later[0]


def combined(results: list[Any]) -> Any:
    """The merge for a user who gives none. It refuses a lone result that it could not merge."""
    present = [result for result in results if result is not None]
    if not present:
        return None
    ways = {_way_to_combine(result): type(result).__name__ for result in present}
    if len(ways) > 1:
        raise TypeError(f"the pieces gave {' and '.join(ways.values())}, which cannot be merged")
    return next(iter(ways))(present)


def _way_to_combine(result: Any) -> Callable[[list[Any]], Any]:
    if isinstance(result, Array):
        return _joined_arrays
    if isinstance(result, Table):
        return _joined_tables
    if type(result) is np.ndarray:
        return np.concatenate if result.ndim else _added_numbers
    if isinstance(result, (Number, np.bool)):
        return _added_numbers
    if isinstance(result, dict):
        return _by_key
    if isinstance(result, tuple):
        return _by_position
    # Ours, and any other that follows `uhi`.
    if hasattr(result, "axes") and hasattr(result, "variances"):
        return _added
    raise TypeError(
        f"results of type {type(result).__name__} have no merge of their own: return histograms, "
        "numbers, arrays or tables, or a dict or tuple of them, or pass `merge`"
    )


def _joined_arrays(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else concat(parts)


def _joined_tables(parts: list[Table]) -> Table:
    return parts[0] if len(parts) == 1 else Table.concat(parts)


def _added(parts: list[Any]) -> Any:
    return reduce(add, parts)


def _added_numbers(parts: list[Any]) -> Any:
    """As Python's own, since NumPy's narrow ones wrap. Not by `sum`, which differs by version."""
    return _added([it.item() if isinstance(it, (np.generic, np.ndarray)) else it for it in parts])


def _by_key(parts: list[dict[Any, Any]]) -> dict[Any, Any]:
    # The copy keeps a `Counter` a `Counter`.
    merged = copy.copy(parts[0])
    for key in dict.fromkeys(key for part in parts for key in part):
        merged[key] = combined([part[key] for part in parts if key in part])
    return merged


def _by_position(parts: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    if len(lengths := sorted(set(map(len, parts)))) > 1:
        raise ValueError(f"the pieces gave tuples of {lengths[0]} and of {lengths[-1]} items")
    make: Callable[[Iterable[Any]], tuple[Any, ...]] = getattr(parts[0], "_make", tuple)
    return make(combined(list(items)) for items in zip(*parts, strict=True))
