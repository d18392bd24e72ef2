"""What square brackets mean."""

import operator
from collections.abc import Iterator
from typing import Any, TypeVar

from serrate._convert import CPU, asarray, is_array_like
from serrate._native import Array, CheckedIndices, Selection, Table, arange

Rows = TypeVar("Rows", Array, Table)
_LONGEST = 2**62


def of_array(x: Array, key: Any) -> Any:
    keys = _one_for_each_axis(key, x.ndim) if isinstance(key, tuple) else (key,)
    if keys and keys[-1] is None:
        return of_array(x, keys[:-1]).per_row()
    return _along_axes(x, keys)


def of_table(table: Table, key: Any) -> Any:
    if isinstance(key, str):
        is_pattern = key.endswith("*") or any(name.startswith(f"{key}.") for name in table.names)
        return table.select_columns(key) if is_pattern and key not in table else table.column(key)
    if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
        return table.select_columns(key)
    if _is_integer(key):
        row = _counted(key, len(table), "row")
        return {name: _item(table.column(name), row) for name in table.names}
    if isinstance(key, slice):
        return _sliced(table, key)
    chosen = _as_key(key, table)
    if chosen.ndim > 1:
        raise IndexError("to choose within rows, pass a `Selection` to `select_within`")
    return _chosen(table, chosen)


def items(x: Array) -> Iterator[Any]:
    """A vector's numbers take one download, where each row is a view."""
    return iter(x.tolist()) if x.ndim == 1 else (_item(x, row) for row in range(len(x)))


def _one_for_each_axis(keys: tuple[Any, ...], axes: int) -> tuple[Any, ...]:
    ellipses = [at for at, key in enumerate(keys) if key is ...]
    given = sum(key is not None and key is not ... for key in keys)
    if len(ellipses) > 1 or given > axes:
        raise IndexError(f"these are too many indices for an array of {axes} axes")
    if sum(not (_is_plain(key) or key is None or key is ...) for key in keys) > 1:
        raise IndexError("only one index may be an array: see `row_take` and `row_pick_or`")
    for at in ellipses:
        keys = (*keys[:at], *[slice(None)] * (axes - given), *keys[at + 1 :])
    if any(key is None for key in keys[:-1]) or (keys and keys[-1] is None and len(keys) <= axes):
        raise IndexError("a new axis can only be the last")
    return keys


def _along_axes(x: Array, keys: tuple[Any, ...]) -> Any:
    if not keys:
        return x
    first, rest = keys[0], keys[1:]
    if _is_integer(first):
        return _along_axes(_item(x, _counted(first, len(x), "row")), rest)
    if isinstance(first, slice):
        return _within_rows(_sliced(x, first), rest)
    chosen = _as_key(first, x)
    if chosen.ndim == 1:
        return _within_rows(_chosen(x, chosen), rest)
    if rest:
        raise IndexError("an index that has rows must be the only one")
    return _by_rows(x, chosen)


def _item(x: Array, row: int) -> Any:
    one = x.slice_rows(row, row + 1)
    if x.ndim == 1:
        return asarray(one, device=CPU).tolist()[0]
    return one.inner() if x.shape[1] is None else one.flatten()


def _sliced(rows: Rows, key: slice) -> Rows:
    start, stop, step = key.indices(len(rows))
    count = len(range(start, stop, step))
    if step == 1 or count <= 1:
        return rows.slice_rows(start, start + count) if count else rows.slice_rows(0, 0)
    return rows.select_rows(arange(count, device=rows.device) * step + start)


def _chosen(rows: Rows, key: Array) -> Rows:
    if key.dtype == bool:
        if len(key) != len(rows):
            raise IndexError(f"a mask of {len(key)} cannot choose among {len(rows)} rows")
        return rows.filter_rows(key)
    return rows.select_rows(_from_either_end(key, len(rows)))


def _by_rows(x: Array, key: Array) -> Array:
    """The key has a mask or some positions for each row."""
    if x.ndim == 1 and key.dtype != bool:
        return x.gather(_from_either_end(key, len(x)))
    if key.ndim > x.ndim:
        raise IndexError(f"an index of {key.ndim} axes does not suit an array of {x.ndim}")
    if key.ndim == x.ndim:
        if key.dtype == bool:
            return x.filter(key)
        return x.row_take(_from_either_end(key, x.row_lengths().per_row()))
    if key.ndim > 2:
        if not x.offsets.same_as(key.offsets):
            raise IndexError("the index has other row lengths than the array")
        return _by_rows(x.inner(), key.inner()).with_lengths(x.offsets)
    if key.dtype == bool:
        return x.select_within(Selection.filter(key.to_ragged() if key.shape[1] else key))
    positions = _from_either_end(key, _outer_lengths(x).per_row())
    return x.select_within(Selection.take(x.offsets, positions))


def _within_rows(x: Array, keys: tuple[Any, ...]) -> Array:
    """Applies the first key to the second axis, and so on."""
    if not keys:
        return x
    key, rest = keys[0], keys[1:]
    if _is_integer(key):
        return _within_rows(_column(x, operator.index(key)), rest)
    if not isinstance(key, slice):
        x = _at_positions(x, _as_key(key, x))
    elif key != slice(None):
        x = _sliced_within(x, key)
    return _within_rows(x.inner(), rest).with_lengths(x.offsets) if rest else x


def _column(x: Array, position: int) -> Array:
    if (width := x.shape[1]) is not None:
        column = _counted(position, width, "column")
        return x.slice_columns(column, column + 1).flatten()
    return _at_positions(x, asarray([position], device=x.device)).inner()


def _at_positions(x: Array, positions: Array) -> Array:
    """The same positions of every row."""
    if positions.ndim > 1 or positions.dtype == bool:
        raise IndexError("an array that indexes within rows must be a vector of positions")
    count = len(positions)
    numbers = arange(len(x) * count, device=x.device) % max(count, 1)
    each = positions.gather(numbers).as_pitched(len(x), count)
    return _by_rows(x, each.to_ragged() if x.shape[1] is None else each)


def _sliced_within(x: Array, key: slice) -> Array:
    if (width := x.shape[1]) is not None:
        columns = range(width)[key]
        if columns.step == 1:
            return x.slice_columns(columns.start, columns.start + len(columns))
        return _at_positions(x, asarray(list(columns), "int64", x.device))
    start, stop, step = (_bound(bound) for bound in (key.start, key.stop, key.step))
    if x.ndim == 2:
        if step == -1 and start is None and stop is None:
            return x.row_reverse()
        if step in (None, 1) and (start or 0) >= 0 and (stop is None or stop < 0):
            return x.trim_rows(start or 0, -(stop or 0))
        if step in (None, 1) and not start and stop is not None:
            return x.truncate_rows(stop)
    return _by_rows(x, _positions_in(_outer_lengths(x), start, stop, 1 if step is None else step))


def _positions_in(lengths: Array, start: int | None, stop: int | None, step: int) -> Array:
    """What a slice takes from rows of these lengths, by Python's rules."""
    if step == 0:
        raise ValueError("slice step cannot be zero")
    least, most = lengths.full_like(0 if step > 0 else -1), lengths - int(step < 0)

    def place(bound: int | None, default: Array) -> Array:
        if bound is None:
            return default
        return (lengths + bound).maximum(least) if bound < 0 else most.minimum(bound)

    first = place(start, least if step > 0 else most)
    counts = (-((first - place(stop, most if step > 0 else least)) // step)).maximum(0)
    turns = arange(counts.row_sum()[0], device=lengths.device).with_lengths(counts).row_positions()
    return turns * step + first


def _outer_lengths(x: Array) -> Array:
    offsets = x.offsets.to_array()
    return offsets.slice_rows(1, len(x) + 1) - offsets.slice_rows(0, len(x))


def _from_either_end(indices: Array, length: int | Array) -> Array:
    """One that is out of range either way stays as it is, for the error to name."""
    if isinstance(indices.dtype, str) or indices.dtype.kind != "i":
        if indices.size and (isinstance(indices.dtype, str) or indices.dtype.kind == "f"):
            raise IndexError(f"indices must be integers or booleans, not {indices.dtype}")
        return indices
    indices = indices.cast("int64")
    wrapped = indices + length
    return ((indices < 0) & (wrapped >= 0)).select(wrapped, indices)


def _counted(key: Any, length: int, what: str) -> int:
    index = operator.index(key)
    if not -length <= index < length:
        raise IndexError(f"there is no {what} {index}: there are {length}")
    return index % length


def _bound(bound: Any) -> int | None:
    """No row is so long that a greater one would mean anything else."""
    return None if bound is None else max(-_LONGEST, min(operator.index(bound), _LONGEST))


def _is_integer(key: Any) -> bool:
    return hasattr(key, "__index__") and getattr(key, "ndim", 0) == 0 and not isinstance(key, bool)


def _is_plain(key: Any) -> bool:
    return isinstance(key, slice) or _is_integer(key)


def _as_key(key: Any, of: Array | Table) -> Array:
    if isinstance(key, CheckedIndices):
        return key.to_array()
    if not is_array_like(key) or getattr(key, "ndim", 1) == 0:
        raise IndexError(f"an index is an integer, a slice or an array, not {type(key).__name__}")
    return key if isinstance(key, Array) else asarray(key, device=of.device)
