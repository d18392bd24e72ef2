"""What is made of a pattern once, and how operators find and use it.

An operator takes only tensors and numbers. So it is given a handle: a tensor on the CPU that holds
a key, and that keeps what the key stands for alive for as long as any graph has saved it.
"""

import itertools
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from serrate import _native
from serrate._native import Array, CheckedIndices, Device, Offsets, TransposedPattern

_KEYS = itertools.count()
_PREPARED: dict[int, "Prepared"] = {}


class Prepared:
    """Checked offsets, and perhaps columns, on the stream that was current when they were made."""

    def __init__(self, offsets: Tensor, entries: int) -> None:
        self.place = offsets.device
        self._stream = torch.cuda.current_stream(self.place) if offsets.is_cuda else None
        self.device = _device_on(self._stream)
        self.offsets = Offsets(self.borrow(offsets))
        if self.offsets.elements != entries:
            raise ValueError(f"the offsets end at {self.offsets.elements}, not at {entries}")

    def borrow(self, tensor: Tensor) -> Array:
        """PyTorch frees in the order of its stream, so neither taking nor dropping this waits."""
        if tensor.device != self.place:
            raise ValueError(f"a tensor is on {tensor.device}, and its pattern on {self.place}")
        return _native.from_dlpack(to_dlpack(tensor.detach()), self.device)

    def fill(self, out: Tensor, result: Array) -> Tensor:
        """Results are copied to PyTorch's own memory, which has no padding and follows its rules."""
        _native.copy_into(result, to_dlpack(out.view(-1)))
        return out

    @contextmanager
    def in_order(self) -> Iterator[None]:
        """Our work inside takes its place in the current stream's order.

        PyTorch's own work on what we read or write must come before it or after it.
        """
        if self._stream is None:
            yield
            return
        if torch.cuda.is_current_stream_capturing():
            raise RuntimeError("serrate's operators cannot be captured in a CUDA graph")
        current = torch.cuda.current_stream(self.place)
        if current == self._stream:
            yield
            return
        self._stream.wait_stream(current)
        try:
            yield
        finally:
            current.wait_stream(self._stream)


class PreparedPattern(Prepared):
    """It is transposed at once, so that no backward pass has to wait."""

    def __init__(self, offsets: Tensor, columns: Tensor, width: int) -> None:
        super().__init__(offsets, len(columns))
        self.width = width
        self.columns: CheckedIndices = (
            self.borrow(columns).with_lengths(self.offsets).checked_below(width)
        )
        self.transposed = TransposedPattern(self.columns, width)
        self.entries_by_column = self.transposed.entries().checked_below(len(columns))

    def expect_width(self, dense: Tensor) -> None:
        if len(dense) != self.width:
            raise ValueError(f"the pattern has {self.width} columns, for {len(dense)} rows")


def handle_of(prepared: Prepared) -> Tensor:
    key = next(_KEYS)
    _PREPARED[key], memory = prepared, np.array([key])
    weakref.finalize(memory, _PREPARED.pop, key).atexit = False
    return torch.from_numpy(memory)


def runs_behind(handle: Tensor) -> Prepared:
    return _PREPARED[int(handle)]


def pattern_behind(handle: Tensor) -> PreparedPattern:
    prepared = runs_behind(handle)
    if not isinstance(prepared, PreparedPattern):
        raise TypeError("this takes a Pattern, which has columns, and not only Runs")
    return prepared


@cache
def _device_on(stream: torch.cuda.Stream | None) -> Device:
    if stream is None:
        return Device.cpu()
    return Device.cuda(stream.device.index)._on_stream(stream.cuda_stream)
