"""Arrays and tables from other things, and back to lists and NumPy."""

from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from serrate import _native
from serrate._native import Array, CheckedIndices, Device, Offsets, Table

DeviceLike: TypeAlias = Device | str
Nulls: TypeAlias = Literal["error", "drop"] | float

CPU = Device.cpu()
_DLPACK_VERSION = (1, 3)
_DLPACK_HOST_MEMORY = (1, 3)
_DLPACK_CUDA = 2
_DEEPEST = 62
_ROW_TYPES = (list, tuple, range, np.ndarray, Array)
_ARROW = ("__arrow_c_array__", "__arrow_c_stream__")
_PROTOCOLS = ("__dlpack__", "__cuda_array_interface__", *_ARROW, "__array__")


def array(
    data: Any,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    *,
    nulls: Nulls = "error",
) -> Array:
    """A copy of nested lists, or of another library's array.

    Lists give ragged rows. It goes on the first GPU, or else the CPU, unless it is on a GPU
    already or a device is named. `nulls` says what becomes of those in Arrow data.
    """
    source = _shared(data, dtype, None if device is None else Device(device), nulls)
    if device is None:
        device = source.device if source.device.is_cuda else Device.best()
    result = asarray(source, dtype, device)
    may_be_shared = result.address == source.address and not isinstance(data, (list, tuple, range))
    return result.to_array() if may_be_shared else result


def asarray(
    data: Any,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    *,
    nulls: Nulls = "error",
) -> Array:
    """As `array`, but it stays on its own device, and shares its memory wherever it can."""
    wanted = None if device is None else Device(device)
    result = _shared(data, dtype, wanted, nulls)
    if wanted is None and isinstance(data, (list, tuple, range)):
        wanted = Device.best()
    if wanted is not None and wanted != result.device:
        result = result.to_device(wanted)
    return result if dtype is None else result.cast(dtype)


def from_dlpack(source: Any, /, *, device: DeviceLike | None = None) -> Array:
    """Shares the memory of anything that has `__dlpack__`. Booleans and odd strides are copied."""
    wanted = None if device is None else Device(device)
    return asarray(_through_dlpack(source, wanted), device=wanted)


def from_offsets(values: Any, offsets: Any, *, device: DeviceLike | None = None) -> Array:
    """Ragged rows of these values, whose memory it shares. The offsets are checked and copied."""
    if isinstance(offsets, Offsets):
        return asarray(values, device=device or offsets.device).with_lengths(offsets)
    items = asarray(values, device=device)
    return items.with_lengths(Offsets(offsets, items.device))


def from_lengths(values: Any, lengths: Any, *, device: DeviceLike | None = None) -> Array:
    """As `from_offsets`, given the length of each row."""
    if isinstance(lengths, Offsets):
        return from_offsets(values, lengths, device=device)
    return asarray(values, device=device).with_lengths(lengths)


def full(
    shape: int | tuple[int] | tuple[int, int] | Offsets,
    value: float,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """One value in a vector of some length, in `(rows, width)`, or in the rows of `Offsets`."""
    dtype = np.result_type(value) if dtype is None else dtype
    match shape:
        case Offsets():
            values = _native.full(shape.elements, value, dtype, device or shape.device)
            return values.with_lengths(shape)
        case (rows, width):
            return _native.full(rows * width, value, dtype, device).as_pitched(rows, width)
        case (length,):
            return _native.full(length, value, dtype, device)
    return _native.full(shape, value, dtype, device)


def zeros(
    shape: int | tuple[int] | tuple[int, int] | Offsets,
    dtype: DTypeLike = float,
    device: DeviceLike | None = None,
) -> Array:
    """As `full`, with zeros."""
    return full(shape, 0, dtype, device)


def table(
    data: Any,
    columns: str | Iterable[str] = (),
    device: DeviceLike | None = None,
    *,
    nulls: Nulls = "error",
) -> Table:
    """A table of a mapping from names to arrays, or of whatever has an Arrow capsule.

    It goes on the device of the first `Array` in it, or else the first GPU, or else the CPU, and
    shares whatever memory is there already. `columns` takes patterns, and by default is all.
    """
    if isinstance(data, Mapping):
        if nulls == "drop" and len(data) > 1:
            raise ValueError(
                "dropping each column's nulls would put them out of step: "
                "pass one Arrow table, or a number to fill them"
            )
        own = (column.device for column in data.values() if isinstance(column, Array))
        result = Table(device or next(own, None))
        for name, column in data.items():
            result[name] = asarray(column, device=result.device, nulls=nulls)
        return result.select_columns(columns) if columns else result
    if not _has_any(data, _ARROW):
        advice = ": use `serrate.awkward.table_from_awkward`" if _is_awkward(data) else ""
        found = type(data).__name__
        raise TypeError(f"a table is made of a mapping or of Arrow data, not {found}{advice}")
    return _native.from_arrow(data, columns, nulls, Device(device or Device.best()))


def is_numpy(thing: object) -> bool:
    return isinstance(thing, (np.generic, np.ndarray))


def is_array_like(thing: object) -> bool:
    return isinstance(thing, _ROW_TYPES) or _has_any(thing, _PROTOCOLS)


def to_numpy(x: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
    if copy is False and x.device.is_cuda:
        raise ValueError(f"an array on {x.device} reaches NumPy only as a copy")
    try:
        shared = np.from_dlpack(asarray(_without_bfloat16(x), device=CPU))
    except BufferError as error:
        raise ValueError(*error.args) from None
    return np.array(shared, dtype, copy=copy)


def to_list(x: Array) -> list[Any]:
    if x.shape[1:2] != (None,):
        return list(to_numpy(x).tolist())
    items = to_list(x.inner())
    return [items[start:stop] for start, stop in pairwise(x.offsets.tolist())]


def to_dict(columns: Table) -> dict[str, list[Any]]:
    return {name: columns.column(name).tolist() for name in columns.names}


def _without_bfloat16(x: Array) -> Array:
    """NumPy lacks it, and a float32 holds every one."""
    return x.cast("float32") if isinstance(x.dtype, str) else x


def _has_any(thing: object, names: tuple[str, ...]) -> bool:
    return any(hasattr(thing, name) for name in names)


def _is_awkward(thing: object) -> bool:
    return type(thing).__module__.partition(".")[0] == "awkward"


def _shared(data: Any, dtype: DTypeLike | None, wanted: Device | None, nulls: Nulls) -> Array:
    """Wherever the data is. Only lists take the type here, so that no number is rounded twice."""
    if isinstance(data, Array):
        return data
    if isinstance(data, (Offsets, CheckedIndices)):
        return data.to_array()
    if isinstance(data, (list, tuple, range)):
        return _from_lists(data, dtype)
    if isinstance(data, np.ndarray):
        return _from_numpy(data)
    if _is_awkward(data):
        from serrate.awkward import from_awkward

        return from_awkward(data, nulls=nulls)
    # PyArrow's arrays have DLPack too, but not for lists or nulls.
    if _has_any(data, _ARROW):
        return _from_arrow(data, wanted or CPU, nulls)
    if getattr(data, "is_nested", False):
        from serrate.torch import from_nested

        return from_nested(data)
    if hasattr(data, "__dlpack__"):
        return _through_dlpack(data, wanted)
    if hasattr(data, "__cuda_array_interface__"):
        return _native.from_cuda_array(data, wanted if wanted and wanted.is_cuda else Device.cuda())
    if hasattr(data, "__array__"):
        return _from_numpy(np.asanyarray(data))
    raise TypeError(f"an array cannot be made of {type(data).__name__}")


def _through_dlpack(source: Any, wanted: Device | None) -> Array:
    if hasattr(source, "resolve_neg"):
        # PyTorch may keep a tensor's sign as a flag, which its capsule leaves out.
        source = source.resolve_neg()
    kind, ordinal = source.__dlpack_device__()
    if kind in _DLPACK_HOST_MEMORY:
        device = CPU
    elif kind == _DLPACK_CUDA:
        device = wanted if wanted and wanted.ordinal == ordinal else Device.cuda(ordinal)
    else:
        raise BufferError(f"DLPack's device {int(kind)} is neither the host nor a CUDA GPU")
    try:
        capsule = source.__dlpack__(stream=device.raw_stream, max_version=_DLPACK_VERSION)
    except TypeError:
        # This is how the protocol says to find a producer from before its version 1.
        capsule = source.__dlpack__(stream=device.raw_stream)
    return _native.from_dlpack(capsule, device)


def _from_arrow(data: Any, device: Device, nulls: Nulls) -> Array:
    columns = _native.from_arrow(data, (), nulls, device)
    if len(columns.names) != 1:
        raise TypeError(f"it has {len(columns.names)} columns of numbers: use `serrate.table`")
    return columns.column(columns.names[0])


def _from_numpy(values: NDArray[Any]) -> Array:
    if np.ma.is_masked(values):
        raise ValueError("arrays hold no missing values: pass the masked array's `filled(value)`")
    if values.dtype == object and values.ndim == 1:
        return _from_lists(list(values), None)
    if values.dtype.kind not in "biuf" or values.dtype.itemsize > 8:
        raise TypeError(f"arrays hold booleans, integers and floats, not {values.dtype}")
    if not (values.dtype.isnative and values.flags.aligned):
        values = values.astype(values.dtype.newbyteorder("="))
    return _through_dlpack(values, None)


def _from_lists(items: Any, dtype: DTypeLike | None) -> Array:
    """On the CPU, with a ragged level for each level of lists."""
    numpy_type = np.float64 if isinstance(dtype, str) and dtype == "bfloat16" else dtype
    levels: list[list[int]] = []
    while isinstance(items, (list, tuple)) and (rows := _are_rows(items)):
        if not all(rows):
            raise ValueError(f"level {len(levels)} holds both rows and something else")
        if len(levels) == _DEEPEST:
            raise ValueError(f"the lists are more than {_DEEPEST} deep")
        levels.append([len(row) for row in items])
        if all(type(row) in (np.ndarray, Array) and row.ndim == 1 for row in items):
            items = _joined([np.asarray(row) for row in items])
        else:
            items = list(chain.from_iterable(items))
    result = _from_numpy(_numbers(items, numpy_type))
    for lengths in reversed(levels):
        result = result.with_lengths(np.array(lengths, np.int64))
    return result


def _joined(rows: list[NDArray[Any]]) -> NDArray[Any] | list[int]:
    rows = [row for row in rows if len(row)] or rows
    values = np.concatenate(rows)
    # NumPy joins `uint64` and signed rows as floats, which rounds them.
    if values.dtype.kind == "f" and all(row.dtype.kind != "f" for row in rows):
        return [value for row in rows for value in row.tolist()]
    return values


def _are_rows(items: Any) -> list[bool]:
    """An answer for each type among them, or none if they are all numbers."""
    answers = [issubclass(kind, _ROW_TYPES) for kind in set(map(type, items))]
    return answers if any(answers) else []


def _numbers(items: Any, dtype: DTypeLike | None) -> NDArray[Any]:
    if isinstance(items, np.ndarray):
        return items
    kinds = set(map(type, items))
    for kind in kinds:
        # NumPy would parse text, and take `None` as NaN.
        if not issubclass(kind, (int, float, np.number, np.bool)):
            raise TypeError(f"arrays hold booleans, integers and floats, not {kind.__name__}")
    values = np.array(items, dtype)
    if values.dtype == object:
        raise OverflowError("an integer does not fit 64 bits: pass `dtype=float` to round it")
    are_whole = kinds and not any(issubclass(kind, (float, np.floating)) for kind in kinds)
    if dtype is None and are_whole and values.dtype.kind == "f":
        # NumPy rounds integers on both sides of 2**63, such as hashes.
        whole = list(map(int, items))
        if max(whole) >= 2**63 and min(whole) < 0:
            raise OverflowError("no type holds all these integers: pass `dtype=float` to round")
        return np.array(whole, np.uint64 if max(whole) >= 2**63 else np.int64)
    return values
