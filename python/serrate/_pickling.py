"""Pickles, which go through the host and come back on a device of the same name."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from serrate._convert import asarray, from_offsets, table
from serrate._native import Array, Device, Table

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]


def of_array(x: Array) -> Recipe:
    if x.shape[1:2] == (None,):
        return from_offsets, (x.inner(), x.offsets.to_array())
    return _dense, (x.to_numpy(), str(x.dtype), _name_of(x.device))


def of_table(columns: Table) -> Recipe:
    by_name = {name: columns.column(name) for name in columns.names}
    return table, (by_name, (), _name_of(columns.device))


def _dense(values: NDArray[Any], dtype: str, device: str) -> Array:
    return asarray(values, dtype, device)


def _name_of(device: Device) -> str:
    return f"cuda:{device.ordinal}" if device.is_cuda else "cpu"
