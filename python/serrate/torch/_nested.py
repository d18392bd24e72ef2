"""Jagged nested tensors. Their values are shared, and their offsets are copied."""

import torch
from torch import Tensor

from serrate._convert import from_dlpack, from_offsets
from serrate._native import Array


def from_nested(nested: Tensor) -> Array:
    """Ragged rows of a nested tensor's values, or of its vectors. It must not require a gradient."""
    if nested.layout != torch.jagged or isinstance(nested.shape[1], int):
        raise TypeError("expected a nested tensor with `layout=torch.jagged`, ragged on axis 1")
    packed = nested.contiguous()
    offsets = packed.offsets()
    first, last = int(offsets[0]), int(offsets[-1])
    return from_offsets(from_dlpack(packed.values()[first:last]), offsets - first)


def to_nested(rows: Array) -> Tensor:
    """A nested tensor of ragged rows, whose items are values or are all of one shape."""
    values, offsets = torch.from_dlpack(rows.inner()), torch.from_dlpack(rows.offsets.to_array())
    return torch.nested.nested_tensor_from_jagged(values, offsets, max_seqlen=rows.offsets.longest)
