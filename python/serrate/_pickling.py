"""Pickles, which go through the host and come back on the receiver's device.

Users store them. So a pickle names only `serrate._pickling.load`, which must keep that name, and
the rest is plain data. A change takes a new version, and `load` goes on reading the old ones.

Version 1, in which each buffer is little-endian:

    load(1, "array", (levels, array))
    load(1, "table", (levels, [(name, array, structs), ...]))
    load(1, "bins", bins)
    load(1, "histogram", ([bins, ...], totals, squares or None))

    levels   a buffer of int64 for each distinct `Offsets`
    array    (the numbers of its levels from the outermost, dtype, shape within them, buffer)
    structs  `Table::structs_around`, as None or a list of pairs
    bins     ("uniform", count, low, high) or ("edges", buffer of float64)
    totals   `AnyHistogram::to_stored`, as (words for each cell, which of those are not zero in
             every cell, buffer of uint64 with only those)
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import prod
from pickle import PickleBuffer, UnpicklingError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from serrate._convert import CPU, asarray
from serrate._histogram import Axis, Histogram
from serrate._native import Array, Bins, Device, Offsets, Table, Tallies

VERSION = 1

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]

# Types that are stored as the bits of another.
_STORED_AS = {"bool": "uint8", "bfloat16": "uint16"}
_MOST_WORDS_PER_CELL = 92

_receiver: ContextVar[Device | None] = ContextVar("receiver", default=None)


@contextmanager
def receiving_on(device: Device | None) -> Iterator[None]:
    """Has this thread's pickles open on a device other than the best."""
    earlier = _receiver.set(device)
    try:
        yield
    finally:
        _receiver.reset(earlier)


def of_array(x: Array, protocol: int) -> Recipe:
    levels: list[Offsets] = []
    stored = _stored_array(x, levels, protocol)
    return load, (VERSION, "array", (_stored_levels(levels, protocol), stored))


def of_table(table: Table, protocol: int) -> Recipe:
    levels: list[Offsets] = []
    columns = [
        (name, _stored_array(table.column(name), levels, protocol), table._structs_around(name))
        for name in table.names
    ]
    return load, (VERSION, "table", (_stored_levels(levels, protocol), columns))


def of_bins(bins: Bins, protocol: int) -> Recipe:
    return load, (VERSION, "bins", _stored_bins(bins, protocol))


def of_histogram(histogram: Histogram, protocol: int) -> Recipe:
    axes = [axis.bins for axis in histogram.axes]
    totals, squares = (
        tallies and _stored_tallies(tallies, axes, protocol)
        for tallies in (histogram._totals, histogram._squares)
    )
    stored_axes = [_stored_bins(bins, protocol) for bins in axes]
    return load, (VERSION, "histogram", (stored_axes, totals, squares))


def load(version: int, kind: str, stored: Any) -> Any:
    if version != VERSION:
        raise UnpicklingError(
            f"this pickle is in serrate's format {version!r}, and this release reads up to "
            f"{VERSION}: upgrade serrate"
        )
    try:
        return _LOADERS[kind](stored)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise UnpicklingError(f"this pickle of a serrate {kind} is damaged: {error}") from error


def _buffer(values: NDArray[Any], protocol: int) -> PickleBuffer | bytes:
    ordered = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).reshape(-1)
    return PickleBuffer(ordered.view(np.uint8)) if protocol >= 5 else ordered.tobytes()


def _values(buffer: Any, dtype: str) -> NDArray[Any]:
    """They may be misaligned, and `asarray` copies those that are."""
    return np.frombuffer(buffer, np.dtype(dtype).newbyteorder("<"))


def _device() -> Device:
    return _receiver.get() or Device.best()


def _stored_array(x: Array, levels: list[Offsets], protocol: int) -> Any:
    """Adds to the levels those that they lack."""
    numbers = []
    while x.shape[1:2] == (None,):
        number = next((at for at, it in enumerate(levels) if it.same_as(x.offsets)), len(levels))
        if number == len(levels):
            levels.append(x.offsets)
        numbers.append(number)
        x = x.inner()
    dtype = str(x.dtype)
    bits = x.view(_STORED_AS.get(dtype, dtype))
    return numbers, dtype, x.shape, _buffer(bits.to_numpy(), protocol)


def _stored_levels(levels: list[Offsets], protocol: int) -> Any:
    return [_buffer(level.to_array().to_numpy(), protocol) for level in levels]


def _loaded_array(stored: Any, levels: list[Offsets]) -> Array:
    numbers, dtype, shape, buffer = stored
    values = _values(buffer, _STORED_AS.get(dtype, dtype))
    if len(shape) not in (1, 2) or prod(shape) != len(values):
        raise ValueError(f"it has {len(values)} values for the shape {shape}")
    if dtype == "bool" and values.max(initial=0) > 1:
        raise ValueError("a boolean is neither 0 nor 1")
    x = asarray(values, device=_device())
    x = x.cast(dtype) if dtype == "bool" else x.view(dtype)
    if len(shape) == 2:
        x = x.as_pitched(*shape)
    for number in reversed(numbers):
        x = x.with_lengths(levels[number])
    return x


def _loaded_levels(buffers: Any) -> list[Offsets]:
    return [Offsets(asarray(_values(buffer, "int64")), _device()) for buffer in buffers]


def _load_array(stored: Any) -> Array:
    levels, array = stored
    return _loaded_array(array, _loaded_levels(levels))


def _load_table(stored: Any) -> Table:
    buffers, columns = stored
    table, levels = Table(_device()), _loaded_levels(buffers)
    for name, column, structs in columns:
        table[name] = _loaded_array(column, levels)
        if structs is not None:
            table._set_structs_around(name, structs)
    return table


def _stored_bins(bins: Bins, protocol: int) -> Any:
    if bins.uniform_range:
        return "uniform", len(bins), *bins.uniform_range
    return "edges", _buffer(np.array(bins.edges), protocol)


def _load_bins(stored: Any) -> Bins:
    match stored:
        case "uniform", count, low, high:
            return Bins.uniform(count, low, high)
        case "edges", buffer:
            return Bins.from_edges(asarray(_values(buffer, "float64")))
    raise ValueError("its bins are of no known kind")


def _cells(axes: list[Bins]) -> int:
    return prod(len(bins) + 3 for bins in axes)


def _stored_tallies(tallies: Tallies, axes: list[Bins], protocol: int) -> Any:
    """An exact sum has room for any float, and most use a few of its words."""
    words = tallies.to_stored().to_numpy().reshape(-1, _cells(axes))
    used = np.flatnonzero(words.any(axis=1))
    return len(words), used.tolist(), _buffer(words[used], protocol)


def _loaded_tallies(stored: Any, axes: list[Bins], is_weighted: bool) -> Tallies:
    words_per_cell, used, buffer = stored
    values = _values(buffer, "uint64").reshape(len(used), _cells(axes))
    if words_per_cell > _MOST_WORDS_PER_CELL:
        raise ValueError(f"it has {words_per_cell} words for each bin")
    if not is_weighted and values.max(initial=0) >= 2**63:
        raise ValueError("a count is negative")
    words = np.zeros((words_per_cell, _cells(axes)), np.uint64)
    words[used] = values
    return Tallies.from_stored(axes, is_weighted, asarray(words.reshape(-1), device=CPU), _device())


def _load_histogram(stored: Any) -> Histogram:
    stored_axes, totals, squares = stored
    axes, is_weighted = [_load_bins(bins) for bins in stored_axes], squares is not None
    return Histogram(
        tuple(map(Axis, axes)),
        _loaded_tallies(totals, axes, is_weighted),
        _loaded_tallies(squares, axes, is_weighted) if is_weighted else None,
    )


_LOADERS: dict[str, Callable[[Any], Any]] = {
    "array": _load_array,
    "table": _load_table,
    "bins": _load_bins,
    "histogram": _load_histogram,
}
