"""Awkward arrays, on the CPU and CUDA backends. Values are shared, and offsets are copied."""

from typing import Any

import awkward as ak
import numpy as np

from serrate._convert import Nulls, asarray, from_offsets, table
from serrate._native import Array, Offsets, Table

__all__ = ["from_awkward", "table_from_awkward", "to_awkward"]


def from_awkward(array: Any, *, nulls: Nulls = "error") -> Array:
    """An array of numbers or of lists of them, on the device of its backend.

    Values are copied only if they do not lie in order, as after a slice within rows.
    """
    array = ak.Array(array)
    if array.fields:
        raise TypeError("it holds records: use `serrate.awkward.table_from_awkward`")
    return _from_layout(ak.to_layout(_settled(array, nulls)))


def table_from_awkward(array: Any, *, nulls: Nulls = "error") -> Table:
    """A table with a column for each field of some records, which may lie in lists and records.

    A number fills the missing values. Dropping them would put the columns out of step.
    """
    if nulls == "drop":
        raise ValueError("drop the missing records with `ak.drop_none` first, or fill the values")
    if not array.fields:
        raise TypeError("it holds no records: use `serrate.awkward.from_awkward`")
    return table({name: from_awkward(field, nulls=nulls) for name, field in _leaves(array).items()})


def to_awkward(data: Array | Table) -> ak.Array:
    """An array, or records for a table's rows, on the backend of its device.

    Columns named `jets.pt` and `jets.eta` become records in `jets`, inside the lists that they share.
    """
    if isinstance(data, Array):
        return ak.Array(_to_layout(data))
    return ak.Array(_records({name: data.column(name) for name in data.names}, len(data)))


def _settled(array: ak.Array, nulls: Nulls) -> ak.Array:
    if nulls == "error":
        return array
    for axis in range(array.ndim - 1):
        array = ak.fill_none(array, [], axis=axis)
    if nulls == "drop":
        return ak.drop_none(array)
    return ak.fill_none(array, _typed_like(nulls, array), axis=-1)


def _typed_like(fill: float, array: ak.Array) -> Any:
    """Awkward takes a Python number as 64 bits, and would widen or round every value to match."""
    item = array.type
    while hasattr(item, "content"):
        item = item.content
    if not isinstance(item, ak.types.NumpyType):
        return fill
    dtype = np.dtype(item.primitive)
    with np.errstate(all="ignore"):
        typed = np.array(fill).astype(dtype)[()]
    return typed if dtype.kind == "f" or typed.item() == fill else fill


def _from_layout(layout: Any) -> Array:
    if layout.parameter("__array__") in ("string", "bytestring") or layout.is_union:
        raise TypeError(f"arrays hold numbers of one type, not {layout.form.type}")
    if layout.is_option:
        present = layout.project()
        if present.length != layout.length:
            raise ValueError('it has missing values: pass nulls="drop", or a number to fill them')
        return _from_layout(present)
    if layout.is_indexed:
        return _from_layout(layout.project())
    if layout.is_unknown:
        return _from_layout(layout.to_NumpyArray(np.float64))
    if layout.is_numpy:
        return asarray(layout.data)
    if layout.is_regular and layout.content.is_numpy and not layout.content.inner_shape:
        values = asarray(layout.content.data).slice_rows(0, layout.length * layout.size)
        return values.as_pitched(layout.length, layout.size)
    lists = layout.to_ListOffsetArray64(True)
    items = _from_layout(lists.content[: int(lists.offsets[-1])])
    return from_offsets(items, lists.offsets.data)


def _leaves(array: ak.Array, start: str = "") -> dict[str, ak.Array]:
    leaves: dict[str, ak.Array] = {}
    for name in array.fields:
        field = array[name]
        leaves |= _leaves(field, f"{start}{name}.") if field.fields else {start + name: field}
    return leaves


def _buffer(x: Array) -> Any:
    """Awkward takes no capsule, and on CUDA only CuPy's own type."""
    if not x.device.is_cuda:
        return x.to_numpy()
    import cupy

    with cupy.cuda.Device(x.device.ordinal):
        return cupy.from_dlpack(x)


def _lists(offsets: Offsets, content: Any) -> Any:
    return ak.contents.ListOffsetArray(ak.index.Index64(_buffer(offsets.to_array())), content)


def _is_ragged(x: Array) -> bool:
    return x.shape[1:2] == (None,)


def _to_layout(x: Array) -> Any:
    if _is_ragged(x):
        return _lists(x.offsets, _to_layout(x.inner()))
    values = ak.contents.NumpyArray(_buffer(x.flatten()))
    return values if x.ndim == 1 else ak.contents.RegularArray(values, x.shape[1], len(x))


def _records(columns: dict[str, Array], rows: int) -> Any:
    structs: dict[str, dict[str, Array]] = {}
    for name, column in columns.items():
        struct, _, field = name.partition(".")
        if field and struct not in columns:
            structs.setdefault(struct, {})[field] = column
        else:
            structs[name] = {"": column}
    contents = [_to_layout(it[""]) if "" in it else _struct(it) for it in structs.values()]
    return ak.contents.RecordArray(contents, list(structs), rows)


def _struct(fields: dict[str, Array]) -> Any:
    first, *others = fields.values()
    if _is_ragged(first) and all(
        _is_ragged(it) and it.offsets.same_as(first.offsets) for it in others
    ):
        return _lists(first.offsets, _struct({name: it.inner() for name, it in fields.items()}))
    return _records(fields, len(first))
